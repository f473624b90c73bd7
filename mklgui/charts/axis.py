"""An axis of a chart: its label, its scale and its first view."""

from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.typing import ArrayLike

from mklgui.core.arrays import Floats
from mklgui.data import TimeAxis

Span = tuple[float, float]
View = tuple[Span, Span]
"""The x and y ranges in sight, in axis coordinates: powers of ten on a logarithmic axis."""


@dataclass(frozen=True)
class Axis:
    label: str = ""
    _: KW_ONLY
    log: bool = False
    whole: bool = False
    """Ticks fall on whole numbers only."""
    categories: tuple[str, ...] = ()
    """Names for the positions 0, 1, 2 and so on, in place of numbers."""
    limits: Span | None = None
    """The first view, in the data's units. Without limits, the axis fits the marks."""
    time: TimeAxis | None = None
    hidden: bool = False

    @property
    def dates(self) -> bool:
        return self.time is not None and self.time.is_date

    def forward(self, values: ArrayLike) -> Floats:
        """From the data's units to axis coordinates."""
        array = np.asarray(values, np.float64)
        return np.log10(np.where(array > 0, array, np.nan)) if self.log else array

    def backward(self, coordinate: float) -> float:
        return 10.0 ** min(coordinate, 300.0) if self.log else coordinate

    def describe(self, value: float, view: Span) -> str:
        """A value as the cursor read-out gives it, with enough digits to place it within `view`."""
        if np.isnan(value):
            return "none"
        if self.time is not None:
            return self.time.labels([self.time.row_at(value)])[0]
        if 0 <= round(value) < len(self.categories):
            return self.categories[round(value)]
        if self.whole:
            return str(round(value))
        views = 1.0 if self.log else max(abs(value) / (view[1] - view[0]), 1.0)
        return f"{value:.{max(6, 4 + round(np.log10(views)))}g}"


def named(name: str, unit: str) -> str:
    """An axis label, such as "current (mA)"."""
    said = unit.casefold() == name.casefold() or f"({unit})" in name or f"[{unit}]" in name
    return f"{name} ({unit})" if unit and not said else name


def time_axis(time: TimeAxis, limits: Span | None = None) -> Axis:
    """The axis for positions that come from `time.positions`."""
    return Axis(named(time.name, time.unit), time=time, limits=limits, whole=time.step_text is None)
