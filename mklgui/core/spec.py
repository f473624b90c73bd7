"""Frozen, validated, serialisable descriptions, and the one way to declare a user's setting.

Forms, tooltips, search spaces, sweeps and the session schema all derive from these declarations.
"""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any, Literal, Self, get_args, get_origin

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from mklgui.core.errors import Refusal


class Spec(BaseModel):
    """An immutable value. Scalars are finite: a number that does not exist is None."""

    # Building validators on first use keeps start-up quick.
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def replace(self, **changes: Any) -> Self:
        """A validated copy with some fields changed. A value out of range is a `Refusal`."""
        try:
            return type(self)(**(self._fields() | changes))
        except ValidationError as error:
            raise refusal_from(error, type(self)) from error

    def _fields(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in type(self).model_fields}

    def __iter__(self) -> Generator[tuple[str, Any], None, None]:
        """The fields alone. Pydantic's own would also give each property that has been cached."""
        yield from self._fields().items()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Spec) or type(other) is not type(self):
            return NotImplemented
        return all(map(_same, self._fields().values(), other._fields().values()))

    def __hash__(self) -> int:
        return hash(tuple(v.shape if isinstance(v, np.ndarray) else v for v in self._fields().values()))


def _same(left: Any, right: Any) -> bool:
    if left is right:
        return True
    if isinstance(left, np.ndarray) or isinstance(right, np.ndarray):
        return left is not None and right is not None and np.array_equal(left, right, equal_nan=True)
    return bool(left == right)


def refusal_from(error: ValidationError, spec: type[Spec]) -> Refusal:
    """The first problem that validation found, as a sentence that names the setting."""
    problem = error.errors()[0]
    message = problem["msg"].removeprefix("Value error, ").rstrip(".")
    name = str(problem["loc"][0]) if problem["loc"] else None
    if name in spec.model_fields:
        title = spec.model_fields[name].title or name
        message = f"{title} {message[6:]}" if message.startswith("Input ") else f"{title}: {message}"
    return Refusal(f"{message}.", name)


@dataclass(frozen=True)
class Hints:
    """How forms and searches treat a setting."""

    usual: tuple[float, float] | None = None
    """The range that sliders, sweeps and tuning cover. Without one, the setting is not tuned."""
    log: bool = False
    labels: tuple[str, ...] = ()
    """What to call each choice of a `Literal`, in order; or what to call None, for an optional number."""


def setting(
    default: Any,
    title: str,
    help: str,
    *,
    ge: float | None = None,
    gt: float | None = None,
    le: float | None = None,
    lt: float | None = None,
    usual: tuple[float, float] | None = None,
    log: bool = False,
    labels: tuple[str, ...] = (),
) -> Any:
    """Declare a field that users edit. `help` says what it does and which way to move it."""
    field: Any = Field(default, title=title, description=help, ge=ge, gt=gt, le=le, lt=lt)
    field.metadata.append(Hints(usual, log, labels))
    return field


def choices_of(spec: type[Spec], name: str) -> tuple[Any, ...]:
    """The values of a field that is a `Literal`, or that may be one."""
    kind = spec.model_fields[name].annotation
    return next((get_args(each) for each in (kind, *get_args(kind)) if get_origin(each) is Literal), ())


def settings_of(spec: type[Spec]) -> dict[str, Hints]:
    """The fields declared with `setting`, in order."""
    return {
        name: hints
        for name, field in spec.model_fields.items()
        for hints in field.metadata
        if isinstance(hints, Hints)
    }
