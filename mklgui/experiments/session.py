"""The session file: data, settings, fitted models and results, in one JSON document."""

import codecs
from pathlib import Path
from typing import Any, Final, Literal, Self

import pydantic_core
from pydantic import TypeAdapter, ValidationError, model_validator

from mklgui import __version__
from mklgui.core.errors import Refusal
from mklgui.core.family import schema_of
from mklgui.core.files import write_atomically
from mklgui.core.spec import Spec
from mklgui.data import Dataset
from mklgui.experiments.data_pool import DataPool
from mklgui.experiments.experiment import Experiment
from mklgui.experiments.exploring.settings import Exploration
from mklgui.experiments.result import StoredResult
from mklgui.experiments.upgrade import upgrade_datasets, upgrade_session
from mklgui.experiments.wording import Wording

FORMAT: Final = "mklgui-session"
FORMAT_VERSION: Final = 3
MOST_BYTES = 2 * 2**30


class Run(Spec):
    name: str
    result: StoredResult
    colour: int = 0
    """A position in the palette, kept so that the run always looks the same."""

    def worded(self, wording: Wording) -> "Run":
        result = wording.result(self.result)
        return self if result is self.result else self.model_copy(update={"result": result})


class Session(Spec):
    experiment: Experiment
    """The settings in the editor."""
    runs: tuple[Run, ...] = ()
    selected: tuple[int, ...] = ()
    """Positions in `runs` of the ones that the plots show."""
    exploration: Exploration = Exploration()
    wording: Wording = Wording()

    @model_validator(mode="after")
    def _selects_its_own_runs(self) -> Self:
        if not set(self.selected) <= set(range(len(self.runs))):
            raise ValueError("a selected run does not exist")
        return self


class _SessionFile(Spec):
    """An mklgui session."""

    format: Literal["mklgui-session"]
    version: Literal[3]
    written_by: str
    datasets: tuple[Dataset, ...]
    session: Session


def save_session(session: Session, path: str | Path) -> None:
    pool = DataPool([session.experiment.data, *(run.result.experiment.data for run in session.runs)])
    document = _SessionFile(
        format=FORMAT,
        version=FORMAT_VERSION,
        written_by=f"mklgui {__version__}",
        datasets=pool.datasets,
        session=session,
    )
    content = document.model_dump_json(indent=1, context=pool).encode()
    if len(content) > MOST_BYTES:
        raise Refusal(
            f"The session is over the limit of {MOST_BYTES >> 30} GB. Delete some runs and save again."
        )
    write_atomically(path, content)


def load_session(path: str | Path) -> Session:
    path = Path(path)
    document = _read_document(path)
    is_old = document.get("version") in (1, 2)
    try:
        if is_old:
            upgrade_datasets(document["datasets"])
        datasets = TypeAdapter(tuple[Dataset, ...]).validate_python(document.get("datasets"))
        document["datasets"] = datasets
        if is_old:
            upgrade_session(document["session"], datasets, document["version"])
            document["version"] = FORMAT_VERSION
        return _SessionFile.model_validate(document, context=DataPool(datasets)).session
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"])) or "datasets"
        raise Refusal(
            f"{path.name} is damaged at {place}: {problem['msg'].removeprefix('Value error, ')}."
        ) from error
    except (LookupError, TypeError, AttributeError, ValueError, ArithmeticError) as error:
        # The upgrade reads an old document before anything has checked it.
        raise Refusal(f"{path.name} is damaged: a part is missing or of the wrong kind ({error}).") from error


def _read_document(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise Refusal(f"{path.name} is over the limit of {MOST_BYTES >> 30} GB for a session.")
        content = path.read_bytes()
    except OSError as error:
        raise Refusal(f"Could not open {path}: {error.strerror}.") from error
    try:
        document = pydantic_core.from_json(content.removeprefix(codecs.BOM_UTF8))
    except ValueError as error:
        raise Refusal(f"{path.name} is damaged or is not a session: its JSON is broken ({error}).") from error
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise Refusal(f"{path.name} is not an mklgui session.")
    version = document.get("version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise Refusal(
            f"{path.name} was saved by a newer mklgui, in format {version}. "
            f"This one reads formats up to {FORMAT_VERSION}: update mklgui to open it."
        )
    return document


def session_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema_of(_SessionFile)}
