"""The JSON files that mklgui keeps, each of which names its format and the version of that."""

import codecs
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pydantic_core
from pydantic import ValidationError

from mklgui.core.errors import Refusal

MOST_BYTES = 2 * 2**30


def read_document(path: Path, newest: Mapping[str, int]) -> dict[str, Any]:
    """`newest` gives the latest version of each format that is wanted, such as "mklgui-session"."""
    noun = " or ".join(name.removeprefix("mklgui-") for name in newest)
    try:
        if path.stat().st_size > MOST_BYTES:
            raise Refusal(f"{path.name} is over the limit of {MOST_BYTES >> 30} GB for a {noun}.")
        content = path.read_bytes()
    except OSError as error:
        raise Refusal(f"Could not open {path}: {error.strerror}.") from error
    try:
        document = pydantic_core.from_json(content.removeprefix(codecs.BOM_UTF8))
    except ValueError as error:
        raise Refusal(f"{path.name} is damaged or is not a {noun}: its JSON is broken ({error}).") from error
    if not isinstance(document, dict) or str(document.get("format")) not in newest:
        raise Refusal(f"{path.name} is not an mklgui {noun}.")
    version, known = document.get("version"), newest[document["format"]]
    if isinstance(version, int) and version > known:
        raise Refusal(
            f"{path.name} was saved by a newer mklgui, in format {version}. "
            f"This one reads formats up to {known}: update mklgui to open it."
        )
    return document


@contextmanager
def refusing_damage(path: Path, whole: str) -> Iterator[None]:
    """For making values of a document. `whole` is the place to name where validation names none."""
    try:
        yield
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"])) or whole
        cause = problem["msg"].removeprefix("Value error, ")
        raise Refusal(f"{path.name} is damaged at {place}: {cause}.") from error
    except (LookupError, TypeError, AttributeError, ValueError, ArithmeticError) as error:
        raise Refusal(f"{path.name} is damaged: a part is missing or of the wrong kind ({error}).") from error
