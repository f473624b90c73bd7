"""Any method as a tree of parts, found from the fields that its specification declares."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, get_args

from mklgui.core.spec import Spec, settings_of
from mklgui.experiments import setting_text
from mklgui.forecasting import METHODS, Method
from mklgui.gui.state.edits import Place, part_at

EDITABLE_METHODS = tuple(kind for kind in METHODS.values() if not kind.keeps_best)
"""A search has a button of its own, and what it finds is one of these."""


@dataclass(frozen=True)
class Part:
    title: str
    place: Place
    sections: tuple[Place, ...]
    """What is edited with it: itself, then the named things that it holds, such as its kernel."""
    parts: tuple["Part", ...] = ()
    switched_on: bool | None = None
    """None unless the method can do without it."""

    def walk(self) -> Iterator["Part"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    @property
    def is_listed(self) -> bool:
        """Whether it is one of several, and so can be copied or removed."""
        return bool(self.place) and isinstance(self.place[-1], int)


def outline(root: Spec, place: Place = (), optional: bool = False) -> Part:
    if (spec := part_at(root, place)) is None:
        return Part(label_of(kinds_at(root, place)[0]), place, (), switched_on=False)
    sections = tuple(_sections(spec, place))
    parts = [part for section in sections for part in _parts(root, section) if part.place not in sections]
    parts.sort(key=lambda part: (not part.is_listed, part.switched_on is None))
    title = _title([part_at(root, section) for section in sections])
    if optional and len(sections) > 1:
        title = f"{label_of(type(spec))}: {title}"
    return Part(title, place, sections, tuple(parts), optional or None)


def kinds_at(root: Spec, place: Place) -> tuple[type[Spec], ...]:
    """The classes that may stand there."""
    *owner, name = place[:-1] if isinstance(place[-1], int) else place
    return tuple(_kinds(type(part_at(root, owner)).model_fields[name].annotation))


def as_kind(spec: Spec, kind: type[Spec]) -> Spec:
    """It keeps what the two kinds share by descent, such as a kernel's widths."""
    shared = next(base for base in type(spec).__mro__ if issubclass(base, Spec) and issubclass(kind, base))
    return kind().replace(**{name: getattr(spec, name) for name in shared.model_fields})


def blank_at(root: Spec, place: Place) -> Spec | None:
    """What a part starts as when it is switched on. None if only a fit can supply one."""
    kind = kinds_at(root, place)[0]
    return None if any(field.is_required() for field in kind.model_fields.values()) else kind()


def label_of(kind: type[Spec]) -> str:
    return getattr(kind, "label", None) or re.sub(r"\B(?=[A-Z])", " ", kind.__name__).capitalize()


def _kinds(annotation: Any) -> Iterator[type[Spec]]:
    if annotation is Method:
        yield from EDITABLE_METHODS
    elif inner := get_args(annotation):
        for each in inner:
            yield from _kinds(each)
    elif isinstance(annotation, type) and issubclass(annotation, Spec):
        yield annotation


def _sections(spec: Spec, place: Place) -> Iterator[Place]:
    yield place
    for name, value in spec:
        if isinstance(value, Spec) and hasattr(value, "label") and not _is_optional(spec, name):
            yield from _sections(value, (*place, name))


def _parts(root: Spec, place: Place) -> Iterator[Part]:
    for name, value in (spec := part_at(root, place)):
        if not kinds_at(root, (*place, name)):
            continue
        if isinstance(value, tuple):
            yield from (outline(root, (*place, name, position)) for position in range(len(value)))
        else:
            yield outline(root, (*place, name), _is_optional(spec, name))


def _is_optional(spec: Spec, name: str) -> bool:
    return type(None) in get_args(type(spec).model_fields[name].annotation)


def _title(sections: list[Spec]) -> str:
    """A named thing is told from its fellows by its first setting, and a group by what is unusual in it."""
    own, fields = sections[0], type(sections[0]).model_fields
    names = list(settings_of(type(own)))
    if hasattr(sections[-1], "label"):
        names = names[:1]
    else:
        names = [name for name in names if getattr(own, name) != fields[name].default]
    told = (f"{fields[name].title} {_brief(own, name)}".lower() for name in names)
    return ", ".join([label_of(type(sections[-1])), *told])


def _brief(spec: Spec, name: str) -> str:
    value = getattr(spec, name)
    if isinstance(value, float | tuple):
        return " ".join(f"{each:.3g}" for each in (value if isinstance(value, tuple) else [value]))
    return setting_text(spec, name)
