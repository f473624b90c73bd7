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


def in_order(table: Table, times: Times, reading: Reading) -> tuple[Table, Times]:
    if len(lost := table.lines[~(known := ~np.isnan(times.values))]):
        if len(lost) > max(2, 0.05 * len(table)) or known.sum() < 2:
            raise Refusal(f"{quoted(times.name)} has no readable time on {reading.places(lost)}.", "time")
        reading.skip(lost, "the time is missing or cannot be read")
        table, times = table.take(known), times.take(known)
    steps = np.diff(times.values)
    if np.count_nonzero(steps < 0) > 4 * np.count_nonzero(steps > 0):
        reading.note("The newest row comes first, so the order was reversed.")
        table, times = table.take(slice(None, None, -1)), times.take(slice(None, None, -1))
    if times.is_date and times.utc_offset is None:
        times = _without_clock_changes(table, times, reading)
    if len(early := np.flatnonzero((steps := np.diff(times.values)) < 0) + 1):
        where = reading.places(table.lines[early])
        # Stretches from far apart, as in a typical year, may be meant in the order of the file.
        is_scattered = np.ptp(times.values) > 3 * len(table) * np.quantile(steps, 0.9) > 0
        if is_scattered and len(early) < len(table) / 10:
            if reading.options.spacing == "auto":
                cause = f"The time jumps back at {where}, and sorting would leave mostly gaps."
                raise reading.ask(cause, "spacing", ["rows", "resample"])
            if reading.options.spacing == "rows":
                return table, times
        reading.note(f"The rows were sorted by time, which goes back at {where}.")
        order = np.argsort(times.values, kind="stable")
        table, times = table.take(order), times.take(order)
    return table, times


def _without_clock_changes(table: Table, times: Times, reading: Reading) -> Times:
    """Undo daylight saving, which skips or repeats an hour on a Sunday night in spring or autumn."""
    steps = np.diff(times.values)
    if not len(steps) or not 0 < (usual := np.median(steps)) <= _HOUR or np.ptp(steps) < _HOUR / 2:
        return times
    before = times.values[:-1]
    months = before.astype(np.int64).astype("M8[s]").astype("M8[M]").astype(np.int64) % 12 + 1
    is_time = (before // DAY % 7 == 3) & (before % DAY <= 3 * _HOUR) & np.isin(months, (3, 4, 9, 10, 11))
    back, forward = (is_time & (np.abs(steps - usual - jump) < usual / 2) for jump in (-_HOUR, _HOUR))
    changes, wanted = table.lines[1:][back | forward], reading.options.clock_change
    # Among many such jumps, one on the right night means nothing.
    jumps = steps <= 0 if back.any() else np.abs(steps - usual - _HOUR) < usual / 2
    is_rare = jumps.sum() <= 3 * len(changes) + 10
    if not len(changes) or wanted == "gap" or not (is_rare or wanted == "undo"):
        return times
    if not back.any() and wanted == "auto":
        cause = f"An hour is absent before {reading.places(changes)}, which may be daylight saving or a gap."
        raise reading.ask(cause, "clock_change", ["undo", "gap"])
    shifts = np.cumsum(np.r_[0.0, _HOUR * back - _HOUR * forward])
    reading.note(f"Undid daylight saving at {reading.places(changes)}. Times are by the last row's clock.")
    return replace(times, values=times.values + shifts - shifts[-1])


def without_repeats(table: Table, times: Times, series: int, reading: Reading) -> tuple[Table, Times]:
    """The rows are in order. `series` is the number of the chosen column."""
    is_new = np.r_[True, np.diff(times.values) > 0]
    if is_new.all():
        return table, times
    firsts, how = np.flatnonzero(is_new), reading.options.repeats
    if how == "auto" and (spread := _spread_evenly(times, firsts)) is not None:
        reading.note("The times are coarser than the sampling, so the rows were spaced evenly.")
        return table, replace(times, values=spread)
    repeated = table.lines[~is_new]
    if how == "auto":
        values = table.field(series).cells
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
        kept = replace(kept, fields=[_merged(each, firsts, average=how == "mean") for each in table.fields])
    return kept, times.take(firsts)


def without_event_rows(table: Table, times: Times, series: int, reading: Reading) -> tuple[Table, Times]:
    """Loggers note events on rows of their own, between the samples. Those rows are no gaps."""
    filled = table.field(series).filled()
    if filled.all() or filled.sum() < 3 or reading.options.step:
        return table, times
    step = np.quantile(np.diff(times.values[filled]), 0.1)
    close = np.diff(times.values, prepend=-np.inf, append=np.inf) < 0.6 * step
    between = ~filled & (close[:-1] | close[1:])
    reading.skip(table.lines[between], "between the samples, and with no value")
    return table.take(~between), times.take(~between)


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
