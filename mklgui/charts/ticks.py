"""Where an axis is marked, and with what words."""

import math

import numpy as np

from mklgui.charts.axis import Axis, Span
from mklgui.data import CalendarAxis
from mklgui.data.time_axis import DAY, YEAR

Ticks = list[tuple[float, str]]

_LETTER, _ROW = 7.0, 11.0
"""About how many pixels wide and high a character of a label is."""
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_SECONDS_IN = {"us": 1e-6, "ms": 1e-3, "s": 1.0, "m": 60.0, "h": 3600.0, "D": DAY, "M": YEAR / 12, "Y": YEAR}
_ROUND = (1, 2, 5, 10, 20, 50, 100, 200, 500)
_CLOCK = (1, 2, 5, 10, 15, 30)
_DATE_STEPS = {
    "us": _ROUND,
    "ms": _ROUND,
    "s": _CLOCK,
    "m": _CLOCK,
    "h": (1, 2, 3, 6, 12),
    "D": (1, 2, 7, 14),
    "M": (1, 2, 3, 6),
    "Y": _ROUND,
}


def ticks(axis: Axis, view: Span, pixels: float, upright: bool) -> Ticks:
    """As many ticks as `pixels` has room for, as (axis coordinate, label)."""
    low, high = view
    if axis.hidden or not high > low:
        return []
    if axis.categories and upright:
        return _names(axis, low, high, max(pixels / _ROW, 1))
    found: Ticks = []
    for most in range(max(min(int(pixels / (24 if upright else 28)), 12), 2), 0, -1):
        found = [tick for tick in _ticks(axis, low, high, most) if low <= tick[0] <= high]
        if upright or len(found) < 2:
            break
        apart = min(np.diff([position for position, _ in found])) / (high - low) * pixels
        if apart >= _LETTER * max(len(label) for _, label in found) + 10:
            break
    return found


def _ticks(axis: Axis, low: float, high: float, most: int) -> Ticks:
    if axis.categories:
        return _names(axis, low, high, 2 * most)
    if isinstance(axis.time, CalendarAxis) and low > -1900 * YEAR and high < 8000 * YEAR:
        return _dates(low, high, most, 60 * (axis.time.utc_offset or 0))
    if axis.log:
        return _powers(max(low, -300), min(high, 300), most)
    return _numbers(low, high, most, axis.whole)


def _names(axis: Axis, low: float, high: float, most: float) -> Ticks:
    every = math.ceil((high - low) / most)
    return [
        (float(at), name) for at, name in enumerate(axis.categories) if at % every == 0 and low <= at <= high
    ]


def _numbers(low: float, high: float, most: int, whole: bool = False) -> Ticks:
    least = max((high - low) / most, 1.0 if whole else 1e-300)
    power = math.floor(math.log10(least))
    factor = next((factor for factor in (1, 2, 5) if factor * 10.0**power >= least), None)
    factor, power = (factor, power) if factor else (1, power + 1)
    step = factor * 10.0**power
    values = [count * step for count in range(math.ceil(low / step), math.floor(high / step) + 1)]
    size = math.floor(math.log10(max([*map(abs, values), step]) * (1 + 1e-12)))
    if -4 <= size <= 6 or size - power > 4:
        labels = [f"{value:.{max(-power, 0)}f}" for value in values]
    else:
        labels = [
            f"{value / 10.0**size:.{size - power}f}×{_ten_to(size)}" if value else "0" for value in values
        ]
    return [(value, label.replace("-", "−")) for value, label in zip(values, labels, strict=True)]


def _powers(low: float, high: float, most: int) -> Ticks:
    if high - low < 1:
        return [(math.log10(v), label) for v, label in _numbers(10.0**low, 10.0**high, most) if v > 0]
    plain = low >= -3 and high < 5
    every = math.ceil((high - low) / most)
    factors = (1, 3) if plain and 2 * (high - low) < most else (1,)
    return [
        (power + math.log10(factor), f"{factor * 10.0**power:g}" if plain else _ten_to(power))
        for power in range(math.floor(low), math.floor(high) + 1)
        for factor in factors
        if power % every == 0
    ]


def _ten_to(power: int) -> str:
    return "10" + str(power).translate(_RAISED)


def _dates(low: float, high: float, most: int, ahead: int) -> Ticks:
    steps = ((unit, count) for unit, counts in _DATE_STEPS.items() for count in counts)
    least = (high - low) / most
    unit, count = next(((u, c) for u, c in steps if c * _SECONDS_IN[u] >= least), ("Y", 1000))
    ends = np.array([low + ahead, high + ahead]) * 1e6
    first, last = ends.astype("M8[us]").astype(f"M8[{unit}]").astype(np.int64).tolist()
    # Years are round when counted from year 0, and weeks start on the Monday 4 days after the epoch.
    origin = {"Y": -1970, "D": 4}.get(unit, 0)
    stamps = np.arange(first + (origin - first) % count, last + 1, count).astype(f"M8[{unit}]")
    positions = stamps.astype("M8[us]").astype(np.int64) / 1e6 - ahead
    texts = np.datetime_as_string(stamps.astype("M8[m]") if unit == "h" else stamps).tolist()
    found: Ticks = []
    named_day = ""
    for position, text in zip(positions.tolist(), texts, strict=True):
        day, _, clock = text.partition("T")
        if position >= low:
            found.append((position, clock if day == named_day else f"{day} {clock}".rstrip()))
            named_day = day
    return found
