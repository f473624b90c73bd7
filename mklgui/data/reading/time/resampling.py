"""Values at uneven or too fine times, moved onto an even axis."""

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.data.dataset import Column
from mklgui.data.reading.record import MOST_ROWS, Reading
from mklgui.data.reading.time.spacing import Axis, axis_from, calendar_from
from mklgui.data.reading.time.times import Times, asked_step
from mklgui.data.time_axis import DAY, SECONDS_IN

_LONGEST_BRIDGE = 5
"""An interval longer than this many steps stays a gap."""


def resample(columns: list[Column], times: Times, reading: Reading) -> tuple[list[Column], Axis]:
    usual = float(np.median(np.diff(times.values)))
    axis, step = _target(times, usual, reading)
    rows = (times.values[-1] - times.values[0]) / step
    if rows > MOST_ROWS:
        raise Refusal(f"A step of {axis.step_text} would make over {MOST_ROWS:,} rows. Lengthen it.", "step")
    reading.check_size(int(rows), len(columns))
    edges = axis.positions(np.arange(int(rows) + 4))
    edges += 60 * (times.utc_offset or 0)
    # Times that lie on the axis must not fall off it by a rounding error.
    slack = 1e-6 * step
    grid = edges[edges <= times.values[-1] + slack]
    averaging = step >= 1.99 * usual
    bins = np.searchsorted(grid, times.values + slack, side="right") - 1
    resampled = []
    for column in columns:
        reading.monitor.report("Resampling")
        if column.categories:
            values = column.values[
                np.maximum(np.searchsorted(times.values, grid + slack, side="right") - 1, 0)
            ]
        elif averaging:
            known = ~np.isnan(column.values)
            counts = np.bincount(bins[known], minlength=len(grid))
            values = np.bincount(bins[known], column.values[known], len(grid)) / np.where(
                counts, counts, np.nan
            )
        else:
            values = _interpolated(
                column.values, times.values, grid, _LONGEST_BRIDGE * max(step, usual), slack
            )
        resampled.append(column.replace(values=values))
    how = (
        "each value is the mean of the rows from its time up to the next"
        if averaging
        else f"values lie on straight lines between rows up to {_LONGEST_BRIDGE} steps apart"
    )
    reading.note(f"Resampled {len(times.values):,} rows to a step of {axis.step_text}: {how}.")
    return resampled, axis


def _target(times: Times, usual: float, reading: Reading) -> tuple[Axis, float]:
    """The axis to resample to, and its step in the units of the times."""
    asked = asked_step(reading)
    if asked is None:
        sizes = [size for size in (60.0, 3600.0, DAY) if times.is_date and size <= usual]
        step = round(usual / sizes[-1]) * sizes[-1] if sizes else float(f"{usual:.2g}")
        return axis_from(times, step), step
    if times.is_date and not asked.unit:
        raise Refusal("The times are dates, so the step needs a unit, as in 10 min or 1 day.", "step")
    if asked.unit and not times.unit:
        raise Refusal("The times have no unit, so give the step as a plain number.", "step")
    step = asked.step * (SECONDS_IN[asked.unit] / SECONDS_IN[times.unit] if asked.unit else 1)
    if not times.is_date:
        return axis_from(times, step), step
    if asked.unit not in ("month", "year"):
        return axis_from(times, step, times.values[0] // step * step if DAY % step == 0 else None), step
    months = asked.step * (12 if asked.unit == "year" else 1)
    if not months.is_integer() or months > 1200:
        raise Refusal("A step in months must be a whole number of them, up to a century.", "step")
    first = np.datetime64(int(times.values[0]), "s").astype("M8[Y]" if asked.unit == "year" else "M8[M]")
    return calendar_from(times, float(first.astype("M8[s]").astype(np.int64)), months, "month"), step


def _interpolated(values: Floats, times: Floats, grid: Floats, longest: float, slack: float) -> Floats:
    known = ~np.isnan(values)
    if not known.any():
        return np.full(len(grid), np.nan)
    bounds = np.r_[-np.inf, times[known], np.inf]
    after = np.searchsorted(bounds, grid + slack, side="right")
    bridged = (bounds[after] - bounds[after - 1] <= longest) | (grid - bounds[after - 1] <= slack)
    return np.where(bridged, np.interp(grid, times[known], values[known]), np.nan)
