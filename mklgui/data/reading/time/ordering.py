"""Putting rows in order of time, one row to each time."""

from dataclasses import replace

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.core.errors import Refusal
from mklgui.data.reading.record import Reading, counted, quoted
from mklgui.data.reading.table import Field, Table
from mklgui.data.reading.time.times import Times
from mklgui.data.time_axis import DAY

_HOUR = 3600.0


def with_known_times(table: Table, times: Times, reading: Reading) -> tuple[Table, Times]:
    known = ~np.isnan(times.values)
    if known.all():
        return table, times
    lost = table.lines[~known]
    if len(lost) > max(2, 0.05 * len(table)) or known.sum() < 2:
        raise Refusal(f"The time in {quoted(times.name)} cannot be read on {reading.places(lost)}.", "time")
    reading.skip(lost, "the time is missing or cannot be read")
    return table.take(known), times.take(known)


def in_order(table: Table, times: Times, reading: Reading) -> tuple[Table, Times]:
    steps = np.diff(times.values)
    if np.count_nonzero(steps < 0) > 4 * np.count_nonzero(steps > 0):
        reading.note("The newest row comes first, so the order was reversed.")
        table, times = table.take(slice(None, None, -1)), times.take(slice(None, None, -1))
    if times.is_date and times.utc_offset is None:
        times = _without_clock_changes(table, times, reading)
    if len(early := np.flatnonzero(np.diff(times.values) < 0) + 1):
        reading.note(
            f"The rows were sorted by time, which goes back at {reading.places(table.lines[early])}."
        )
        order = np.argsort(times.values, kind="stable")
        table, times = table.take(order), times.take(order)
    return table, times


def _without_clock_changes(table: Table, times: Times, reading: Reading) -> Times:
    """Undo daylight saving, which shows as an hour that comes twice on a Sunday night in spring or autumn."""
    steps = np.diff(times.values)
    if not np.any(steps <= 0) or not 0 < (usual := np.median(steps)) <= _HOUR:
        return times
    before = times.values[:-1]
    months = before.astype(np.int64).astype("M8[s]").astype("M8[M]").astype(np.int64) % 12 + 1
    is_time = (before // DAY % 7 == 3) & (before % DAY <= 3 * _HOUR) & np.isin(months, (3, 4, 9, 10, 11))
    back, forward = (is_time & (np.abs(steps - usual - jump) < usual / 2) for jump in (-_HOUR, _HOUR))
    if not back.any() or np.count_nonzero(steps <= 0) > 3 * back.sum() + 10:
        return times
    shifts = np.cumsum(np.r_[0.0, _HOUR * back - _HOUR * forward])
    reading.note(
        f"The clocks change for daylight saving at {reading.places(table.lines[1:][back | forward])}. "
        "Times are given by the clock of the last row."
    )
    return replace(times, values=times.values + shifts - shifts[-1])


def without_repeats(table: Table, times: Times, series: int, reading: Reading) -> tuple[Table, Times]:
    """The rows are in order. `series` is the number of the chosen column."""
    is_new = np.r_[True, np.diff(times.values) > 0]
    if is_new.all():
        return table, times
    firsts, how = np.flatnonzero(is_new), reading.options.repeats
    if how == "auto" and (spread := _spread_evenly(times, firsts)) is not None:
        reading.note(
            "The times are written more coarsely than the rows were sampled, so rows were spaced evenly."
        )
        return table, replace(times, values=spread)
    repeated = table.lines[~is_new]
    if how == "auto":
        values = next(each.cells for each in table.fields if each.number == series)
        differs = np.fmax.reduceat(values, firsts) > np.fmin.reduceat(values, firsts)
        if differs.any():
            where = reading.places(table.lines[firsts[differs] + 1])
            cause = f"A time is repeated with a different value on {where}."
            raise reading.ask(cause, "repeats", ["mean", "first", "last"])
        reading.skip(repeated, "the time and the value repeat an earlier row's")
    else:
        reading.note(f"{counted(len(repeated), 'row')} repeated a time, and the {how} value was kept.")
    kept = table.take(np.r_[firsts[1:], len(table)] - 1 if how == "last" else firsts)
    if how in ("auto", "mean"):
        merged = [_merged(each, firsts, average=how == "mean") for each in table.fields]
        kept = replace(kept, fields=merged)
    return kept, times.take(firsts)


def _merged(column: Field, firsts: Integers, *, average: bool) -> Field:
    if not column.numeric:
        return replace(column, cells=column.cells[firsts])
    if not average:
        kept = column.cells[firsts]
        return replace(column, cells=np.where(np.isnan(kept), np.fmax.reduceat(column.cells, firsts), kept))
    counts = np.add.reduceat(column.filled().astype(np.int64), firsts)
    sums = np.add.reduceat(np.nan_to_num(column.cells), firsts)
    return replace(column, cells=sums / np.where(counts, counts, np.nan))


def _spread_evenly(times: Times, firsts: Integers) -> Floats | None:
    """Even times for rows whose stamps repeat only because they were rounded, as at 10 rows a second."""
    distinct, rows = times.values[firsts], len(times.values)
    if len(firsts) < 4 or rows - len(firsts) < max(3, 0.05 * rows):
        return None
    resolution = np.diff(distinct).min()
    # Whole days or whole numbers that repeat are more likely to be several readings at one time.
    if resolution > 60.5 if times.unit == "s" and resolution >= 1 else resolution >= 1:
        return None
    step = (distinct[-1] - distinct[1]) / (firsts[-1] - firsts[1])
    even = distinct[1] + step * (np.arange(rows) - firsts[1])
    return even if np.ptp(even - times.values) <= 1.5 * resolution else None
