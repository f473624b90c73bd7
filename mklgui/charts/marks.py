"""The things a chart is drawn with. Coordinates are in the data's units, and NaN leaves a gap."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from mklgui.charts.axis import Axis, Span
from mklgui.core.arrays import Floats


@dataclass(frozen=True)
class Shade:
    """A place from 0 to 1 on the scale that heat maps use."""

    share: float


Colour = int | Shade | Literal["ink", "muted", "observed"]
"""A position in the palette, or the colour of text, of faint text or of the data itself."""
Dash = Literal["solid", "dashed", "dotted"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Mark:
    """On its own, a remark in the legend."""

    label: str = ""
    """Its entry in the legend. Marks with one label share an entry."""
    kind: str = ""
    """A second legend entry that it belongs to, as "Free run" is for each run's own."""
    colour: Colour = "ink"
    opacity: float = 1.0
    listed: bool = True
    """Whether the legend shows it. An unlisted mark is still named in the read-out."""
    symbol: int | None = None
    """Which shape its points have, or stand at intervals along it, so that grey print tells runs apart."""
    optional: bool = False
    """It is drawn only once the user has asked for it, in the legend."""

    def x_extent(self, axis: Axis, rising: bool = False) -> Span | None:
        return None

    def y_extent(self, axis: Axis, within: Span | None) -> Span | None:
        """The lowest and highest y, among the points whose x lies `within` a range if one is given."""
        return None


@dataclass(frozen=True, eq=False)
class Trace(Mark):
    x: ArrayLike
    y: ArrayLike

    @property
    def xy(self) -> tuple[Floats, Floats]:
        return np.asarray(self.x, np.float64), np.asarray(self.y, np.float64)

    def x_extent(self, axis: Axis, rising: bool = False) -> Span | None:
        x = self.xy[0]
        return _extent(x[[0, -1]] if rising and len(x) else x, axis.log)

    def y_extent(self, axis: Axis, within: Span | None) -> Span | None:
        x, y = self.xy
        return _extent(y if within is None else y[in_sight(x, within)], axis.log)


@dataclass(frozen=True, eq=False)
class Line(Trace):
    _: KW_ONLY
    width: float = 1.5
    dash: Dash = "solid"
    sets_range: bool = True
    """Without this it may run off the top or the bottom, and so cannot squash the other marks."""

    def y_extent(self, axis: Axis, within: Span | None) -> Span | None:
        return super().y_extent(axis, within) if self.sets_range else None


@dataclass(frozen=True, eq=False)
class Points(Trace):
    _: KW_ONLY
    size: float = 5.0
    hollow: bool = False


@dataclass(frozen=True, eq=False)
class Band(Mark):
    """The area between two curves. Its x rises."""

    x: ArrayLike
    lower: ArrayLike
    upper: ArrayLike
    _: KW_ONLY
    opacity: float = 0.2
    name: str = ""
    """What the read-out calls it, where it shares its label with others."""

    def x_extent(self, axis: Axis, rising: bool = False) -> Span | None:
        return _extent(self.x, axis.log)

    def y_extent(self, axis: Axis, within: Span | None) -> Span | None:
        part = slice(None) if within is None else in_sight(np.asarray(self.x), within)
        return _extent([np.asarray(self.lower)[part], np.asarray(self.upper)[part]], axis.log)


@dataclass(frozen=True, eq=False)
class Bars(Mark):
    """Bars from zero, centred on `positions`."""

    positions: ArrayLike
    lengths: ArrayLike
    _: KW_ONLY
    width: float = 0.8
    horizontal: bool = False

    def corners(self) -> tuple[Floats, Floats]:
        """The x and the y of two opposite corners, each with shape (2, bars)."""
        positions, lengths = np.asarray(self.positions, np.float64), np.asarray(self.lengths, np.float64)
        across = np.array([positions - self.width / 2, positions + self.width / 2])
        along = np.array([np.zeros_like(lengths), lengths])
        return (along, across) if self.horizontal else (across, along)

    def x_extent(self, axis: Axis, rising: bool = False) -> Span | None:
        return _extent(self.corners()[0], axis.log)

    def y_extent(self, axis: Axis, within: Span | None) -> Span | None:
        return _extent(self.corners()[1], axis.log)


@dataclass(frozen=True, eq=False)
class Rule(Mark):
    """A line across the whole plot. Its label is written beside it."""

    position: float
    _: KW_ONLY
    vertical: bool = True
    colour: Colour = "muted"
    dash: Dash = "dashed"
    listed: bool = False
    label_before: str = ""
    """Written on the left of a vertical rule."""
    draggable: bool = False


@dataclass(frozen=True, eq=False)
class Text(Mark):
    x: float
    y: float
    text: str
    _: KW_ONLY
    anchor: tuple[float, float] = (0.5, 0.5)
    """The point of the text's box that lies at (x, y): (0, 0) is top left and (1, 1) bottom right."""


@dataclass(frozen=True, eq=False)
class HeatMap(Mark):
    """`values[j, i]` fills the cell at x = i, y = j. Name the cells with `Axis.categories`."""

    values: ArrayLike
    _: KW_ONLY
    log: bool = False

    @property
    def span(self) -> Span | None:
        return _extent(self.values, self.log)

    def x_extent(self, axis: Axis, rising: bool = False) -> Span | None:
        return -0.5, np.shape(self.values)[1] - 0.5

    def y_extent(self, axis: Axis, within: Span | None) -> Span | None:
        return -0.5, np.shape(self.values)[0] - 0.5


def in_sight(x: Floats, span: Span) -> slice:
    """The part of a rising `x` inside `span`, and one point beyond each end so that lines reach the edge."""
    first, last = np.searchsorted(x, span).tolist()
    if first == len(x) or (last == 0 and x[0] > span[1]):
        return slice(0, 0)
    return slice(max(first - 1, 0), last + 1)


def _extent(values: ArrayLike, log: bool) -> Span | None:
    array = np.asarray(values, np.float64).ravel()
    if log:
        array = array[array > 0]
    if not array.size:
        return None
    low, high = float(np.fmin.reduce(array)), float(np.fmax.reduce(array))
    if math.isfinite(low) and math.isfinite(high):
        return low, high
    return _extent(array[np.isfinite(array)], log)
