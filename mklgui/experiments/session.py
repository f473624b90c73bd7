"""The session file: data, settings, fitted models and results, in one JSON document."""

from pathlib import Path
from typing import Any, Final, Literal, Self

from pydantic import TypeAdapter, model_validator

from mklgui import __version__
from mklgui.core.documents import MOST_BYTES, read_document, refusing_damage
from mklgui.core.errors import Refusal
from mklgui.core.family import schema_of
from mklgui.core.files import write_atomically
from mklgui.core.spec import Spec
from mklgui.data import Dataset
from mklgui.experiments.consistency import check_experiment, check_result
from mklgui.experiments.data_pool import DataPool, without_unused_text
from mklgui.experiments.experiment import Experiment
from mklgui.experiments.exploring.settings import Exploration
from mklgui.experiments.result import StoredResult
from mklgui.experiments.upgrade import upgrade_datasets, upgrade_session
from mklgui.experiments.use import Use
from mklgui.experiments.wording import Wording

FORMAT: Final = "mklgui-session"
FORMAT_VERSION: Final = 3


class Run(Spec):
    name: str
    result: StoredResult
    colour: int = 0
    """A position in the palette, kept so that the run always looks the same."""
    use: Use | None = None
    """What its model was last applied to."""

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
    used = _used_columns(session)
    pool, stored = DataPool(used), tuple(map(without_unused_text, used, used.values()))
    document = _SessionFile(
        format=FORMAT,
        version=FORMAT_VERSION,
        written_by=f"mklgui {__version__}",
        datasets=stored,
        session=session,
    )
    content = document.model_dump_json(indent=1, context=pool).encode()
    if len(content) > MOST_BYTES:
        raise Refusal(
            f"The session is over the limit of {MOST_BYTES >> 30} GB. Delete some runs and save again."
        )
    write_atomically(path, content)


def _used_columns(session: Session) -> dict[Dataset, set[str]]:
    used = {session.experiment.data: set(session.experiment.used_columns)}
    for run in session.runs:
        experiment = run.result.experiment
        for data in experiment.data, *([run.use.data] if run.use and run.use.data else []):
            used.setdefault(data, set()).update(experiment.used_columns)
    return used


def load_session(path: str | Path) -> Session:
    return session_from(read_document(Path(path), {FORMAT: FORMAT_VERSION}), Path(path))


def session_from(document: dict[str, Any], path: Path) -> Session:
    is_old = document.get("version") in (1, 2)
    with refusing_damage(path, "datasets"):
        if is_old:
            upgrade_datasets(document["datasets"])
        datasets = TypeAdapter(tuple[Dataset, ...]).validate_python(document.get("datasets"))
        document["datasets"] = datasets
        if is_old:
            upgrade_session(document["session"], datasets, document["version"])
            document["version"] = FORMAT_VERSION
        session = _SessionFile.model_validate(document, context=DataPool(datasets)).session
    place = "the settings"
    try:
        check_experiment(session.experiment)
        for number, run in enumerate(session.runs, 1):
            place = f"run {number} ({run.name})"
            check_result(run.result, run.use)
    except ValueError as error:
        raise Refusal(f"{path.name} is damaged in {place}: {str(error).rstrip('.')}.") from error
    return session


def session_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema_of(_SessionFile)}
