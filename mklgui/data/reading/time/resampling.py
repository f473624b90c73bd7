"""Values at uneven or too fine times, moved onto an even axis.

No row goes into two values. The first would give the second away, and noise would seem forecastable.
"""

import numpy as np

from mklgui.core.errors import Refusal
from mklgui.data.dataset import Column
from mklgui.data.reading.record import MOST_ROWS, Reading
from mklgui.data.reading.time.spacing import Axis, axis_from, calendar_from
from mklgui.data.reading.time.times import Times, asked_step
from mklgui.data.time_axis import DAY, SECONDS_IN

_FACTORS = (1, 1.5, 2, 2.5, 3, 4, 6)
"""Multiples of the median interval, of which the first that leaves few gaps becomes the step."""
_FEW_GAPS = 0.02


def resample(columns: list[Column], times: Times, reading: Reading) -> tuple[list[Column], Axis]:
    usual = float(np.median(np.diff(times.values)))
    for factor in _FACTORS:
        reading.monitor.report("Resampling")
        axis, step, averaging = _target(times, usual * factor, reading)
        if step < 0.9 * usual or (rows := np.ptp(times.values) / step) > MOST_ROWS:
            raise Refusal(f"A step of {axis.step_text} would make more values than were measured.", "step")
        reading.check_size(int(rows), len(columns))
        # Times that lie on the axis must not fall off it by a rounding error.
        grid, slack = axis.positions(np.arange(int(rows) + 4)) + 60 * (times.utc_offset or 0), 1e-6 * step
        grid = grid[grid <= times.values[-1] + slack]
        before = np.maximum(np.searchsorted(times.values, grid + slack, side="right") - 1, 0)
        after = np.searchsorted(times.values, grid - slack)
        shared = np.r_[False, before[1:] <= after[:-1]]
        bridged = times.values[after] - times.values[before] <= 2 * step
        is_enough = bridged.any() and shared[bridged].mean() <= _FEW_GAPS
        if is_enough or reading.options.step:
            break
    averaging |= not is_enough
    bins, resampled = np.searchsorted(grid, times.values + slack, side="right") - 1, []
    for column in columns:
        if column.categories:
            values = column.values[before]
        elif averaging:
            known = ~np.isnan(column.values)
            n = np.bincount(bins[known], minlength=len(grid))
            values = np.bincount(bins[known], column.values[known], len(grid)) / np.where(n, n, np.nan)
        else:
            values = np.interp(grid, times.values, column.values)
            values[before == after] = column.values[before[before == after]]
            values[shared | ~bridged] = np.nan
        resampled.append(column.replace(values=values))
    how = "is the mean from its time up to the next" if averaging else "lies between two rows of its own"
    reading.note(f"Resampled {len(times.values):,} rows to a step of {axis.step_text}: each value {how}.")
    return resampled, axis


def _target(times: Times, usual: float, reading: Reading) -> tuple[Axis, float, bool]:
    """The axis to resample to, its step in the units of the times, and whether to take means."""
    asked = asked_step(reading)
    if asked is None:
        sizes = [size for size in (60.0, 3600.0, DAY) if times.is_date and size <= usual]
        step = np.ceil(usual / sizes[-1] - 0.05) * sizes[-1] if sizes else float(f"{usual:.2g}")
        return axis_from(times, step), step, False
    if times.is_date and not asked.unit:
        raise Refusal("The times are dates, so the step needs a unit, as in 10 min or 1 day.", "step")
    if asked.unit and not times.unit:
        raise Refusal("The times have no unit, so give the step as a plain number.", "step")
    step = asked.step * (SECONDS_IN[asked.unit] / SECONDS_IN[times.unit] if asked.unit else 1)
    if not times.is_date or asked.unit not in ("month", "year"):
        is_round = (averaging := step >= 1.99 * usual) and times.is_date and DAY % step == 0
        return axis_from(times, step, times.values[0] // step * step if is_round else None), step, averaging
    months = asked.step * (12 if asked.unit == "year" else 1)
    if not months.is_integer() or months > 1200:
        raise Refusal("A step in months must be a whole number of them, up to a century.", "step")
    first = np.datetime64(int(times.values[0]), "s").astype("M8[Y]" if asked.unit == "year" else "M8[M]")
    return calendar_from(times, float(first.astype("M8[s]").astype(np.int64)), months, "month"), step, True
