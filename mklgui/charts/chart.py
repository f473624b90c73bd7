"""What a plot shows, as plain values. The window and every export draw from the same description."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import KW_ONLY, dataclass, replace

import numpy as np

from mklgui.charts.axis import Axis, Span, View
from mklgui.charts.marks import Mark

_PLAIN = Axis()


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    x: Axis = _PLAIN
    y: Axis = _PLAIN
    marks: tuple[Mark, ...] = ()
    """Drawn in order, so the last lies on top; but faint lines go under everything."""
    _: KW_ONLY
    message: str = ""
    """Why there is nothing to draw. It takes the place of the axes."""
    along_time: bool = False
    """Every mark's x rises. Long series are then thinned to the pixels, and y fits what is in sight."""
    square: bool = False
    """A unit is as long on one axis as on the other."""
    caption: str = ""
    """What a reader must be told of it, in whole sentences, when it stands in a report."""

    @property
    def empty(self) -> bool:
        return bool(self.message) or not self.marks

    def hidden(self, toggled: Collection[str] = ()) -> set[str]:
        """The legend's entries that are off, once the user has clicked those in `toggled`."""
        off = {mark.label for mark in self.marks if mark.optional and mark.listed}
        return (off ^ set(toggled)) & {mark.label for mark in self.marks}

    def showing(self, toggled: Collection[str] = ()) -> "Chart":
        """With just the marks that are drawn."""
        hidden = self.hidden(toggled)
        kept = (mark for mark in self.marks if not hidden & {mark.label, mark.kind})
        return replace(
            self, marks=tuple(replace(each, optional=False) if each.optional else each for each in kept)
        )

    def fit_x(self) -> Span:
        extents = (mark.x_extent(self.x, self.along_time) for mark in self.marks)
        return _fit(self.x, extents, 0.0 if self.along_time else 0.04)

    def fit_y(self, x_view: Span) -> Span:
        within = (self.x.backward(x_view[0]), self.x.backward(x_view[1])) if self.along_time else None
        return _fit(self.y, (mark.y_extent(self.y, within) for mark in self.marks), 0.07)

    def shows_data(self, x_view: Span) -> bool:
        return any(seen for _, seen in self._sightings(x_view))

    def out_of_sight(self, x_view: Span) -> set[str]:
        """The legend's entries whose marks all lie beyond the view."""
        named = [(name, seen) for mark, seen in self._sightings(x_view) for name in (mark.label, mark.kind)]
        return {name for name, _ in named} - {name for name, seen in named if seen}

    def _sightings(self, x_view: Span) -> Iterator[tuple[Mark, bool]]:
        for mark in self.marks:
            if span := mark.x_extent(self.x, self.along_time):
                low, high = self.x.forward(span)
                yield mark, not (high < x_view[0] or low > x_view[1])

    def first_view(self) -> View:
        x_view = self.fit_x()
        return x_view, self.fit_y(x_view)


def _fit(axis: Axis, extents: Iterable[Span | None], margin: float) -> Span:
    if axis.limits is not None:
        extents, margin = [axis.limits], 0.0
    elif axis.categories:
        return -0.5, len(axis.categories) - 0.5
    ends = axis.forward(list(filter(None, extents)))
    if not np.isfinite(ends).any():
        return 0.0, 1.0
    # Ranges near the ends of floating point would overflow once scaled to pixels.
    low, high = (min(max(float(end.reduce(ends, None)), -1e306), 1e306) for end in (np.fmin, np.fmax))
    if high - low <= 1e-14 * abs(high):
        room = 0.5 if axis.log else 0.05 * abs(high) or 1.0
    else:
        room = margin * (high - low)
    return low - room, high + room
