"""Which columns, if any, hold the time."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.data.reading.cells import Kind
from mklgui.data.reading.record import Reading, quoted
from mklgui.data.reading.respelling import respelled
from mklgui.data.reading.table import Field, Table, rises_steadily, whole_numbers
from mklgui.data.reading.time.dates import ZONE_HOURS, read_moments
from mklgui.data.reading.time.packed_dates import packed_clock, packed_dates, says_clock
from mklgui.data.reading.time.parts import times_from_parts, with_hours
from mklgui.data.reading.time.times import Times, stated_unit
from mklgui.data.reading.words import BRACKETED, COUNTER_WORDS, names_time, time_unit, words_of
from mklgui.data.time_axis import DAY


def find_times(table: Table, series: Field | None, reading: Reading) -> Times | None:
    """`series` is the column that the user asked for, which is therefore not the time."""
    wanted = reading.options.time.strip()
    reading.offers["time"] = ("none", *(each.name for each in table.fields))
    if wanted.casefold() == "none":
        return None
    if wanted:
        names = [wanted] if any(each.name == wanted for each in table.fields) else wanted.split(",")
        fields = [table.find(name, "time") for name in names]
        times = next(dated_times(fields, reading), None)
        if times is None and not (len(fields) == 1 and fields[0].numeric):
            raise Refusal(f"{quoted(wanted)} does not hold times that can be read.", "time")
        return times or _from_numbers(fields[0], table)
    fields = [each for each in table.fields if each is not series]
    if series is None and sum(each.numeric for each in fields) == 1:
        fields = [each for each in fields if not each.numeric]
    best = None
    for times in chain(dated_times(fields, reading), _numbered(fields, table)):
        if best is None or times.distinct_share() > 1.1 * best.distinct_share():
            best = times
        if best.distinct_share() > 0.9:
            return best
    return best if best and np.nanmax(best.values) > np.nanmin(best.values) else None


def dated_times(fields: Sequence[Field], reading: Reading) -> Iterator[Times]:
    stamped = [_with_suffix(f, fields) for f in fields if f.kind is Kind.DATE and f.filled().any()]
    clocks = [each for each in stamped if re.match(r"-?\d+:", respelled(str(each.present()[0])))]
    for times, offsets in _days([each for each in stamped if each not in clocks][:3], fields, reading):
        if not np.nansum(times.values % DAY) and clocks:
            clock, offsets = read_moments(clocks[0].cells, reading)
            times = times.plus(clock, clocks[0].number)
        elif not np.nansum(times.values % DAY) and times.distinct_share() < 0.6:
            times = with_hours(times, fields)
        yield times if offsets is None else zoned(times, offsets, reading)
    for each in clocks:
        if not np.isnan(wall := read_moments(each.cells, reading)[0]).all():
            yield Times(_past_midnight(wall), each.name, (each.number,))
    for each in fields:
        if says_clock(each) and (packed := packed_clock(each, must_leap=True)) is not None:
            reading.note(f"The numbers in {quoted(each.name)} were read as times of day.")
            yield Times(_past_midnight(packed), each.name, (each.number,))


def _days(days: list[Field], fields: Sequence[Field], reading: Reading) -> Iterator[tuple[Times, Any]]:
    # A date that never changes, such as that of the download, is the last resort.
    for each in sorted(days, key=lambda each: each.cells[0] == each.cells[-1]):
        wall, offsets = read_moments(each.cells, reading)
        if not np.isnan(wall).all():
            yield Times(wall, each.name, (each.number,), True), offsets
    if parts := times_from_parts(fields):
        yield parts, None
    for each in fields:
        if each.numeric and (names_time(each.name) or each in fields[:3]) and (seconds := packed_dates(each)):
            reading.note(f"The numbers in {quoted(each.name)} were read as {seconds[1]}.")
            yield Times(seconds[0], each.name, (each.number,), True), None


def _with_suffix(stamps: Field, fields: Sequence[Field]) -> Field:
    """The half of the day, or the zone, may stand in the next column."""
    for after in (each for each in fields if each.number == stamps.number + 1 and each.kind is Kind.TEXT):
        if ":" in stamps.present()[0] and {*map(str.lower, after.cells[:1000])} <= {"am", "pm", *ZONE_HOURS}:
            return replace(stamps, cells=stamps.cells + after.cells)
    return stamps


def zoned(times: Times, offsets: Floats, reading: Reading) -> Times:
    """Local times, each so many seconds ahead of UTC, put on the clock of the latest."""
    known = ~np.isnan(times.values)
    if not known.any() or not np.all(np.abs(offsets[known]) < DAY):
        return times
    latest = offsets[np.nanargmax(times.values)]
    # Daily values and opening hours stay at their local hour when the clocks change.
    breaks = np.abs(np.diff(times.values[known]))[np.diff(offsets[known]) != 0]
    hours = (len(np.unique(each % DAY)) for each in (times.values, times.values - offsets))
    if len(breaks) and (breaks.min() < DAY / 6 or next(hours) >= next(hours)):
        reading.note("The offset from UTC changes. Times are given with the offset of the latest row.")
        times = replace(times, values=times.values + latest - offsets)
    return replace(times, utc_offset=round(latest / 60))


def _past_midnight(seconds: Floats) -> Floats:
    """Times of day with no date, counted on through each midnight, in whichever direction they run."""
    known = ~np.isnan(seconds)
    if np.nanmin(seconds) >= 0 and np.nanmax(seconds) <= DAY:
        seconds[known] = np.unwrap(seconds[known], period=DAY)
        seconds -= np.nanmin(seconds) // DAY * DAY
    return seconds


def _numbered(fields: Sequence[Field], table: Table) -> Iterator[Times]:
    numeric = [each for each in fields if each.numeric and 2 * each.filled().sum() > len(table)]
    for each in numeric:
        if (names_time(each.name) or each.unit in ("s", "ms", "us", "ns")) and _runs_one_way(each.cells):
            yield (times := _from_numbers(each, table))
            if times.unit == "day":
                hourly = with_hours(replace(times, values=times.values * DAY), fields)
                yield replace(hourly, values=hourly.values / 3600, unit="hour", name="time")
    # With no such name, only a column at the left can be time; an index may come before it.
    leading = [each for each in numeric[:2] if "id" not in words_of(each.name)]
    is_leading = bool(leading) and leading[0] is next(each for each in table.fields if each.numeric)
    if is_leading and _looks_like_time(leading[0], table):
        times = _from_numbers(leading[0], table)
        more_series = sum(each.numeric for each in table.fields) > 2
        if times.counts_rows and len(leading) > 1 and more_series and rises_steadily(leading[1].cells):
            times = _from_numbers(leading[1], table)
        yield times


def _looks_like_time(column: Field, table: Table) -> bool:
    # Interleaved series repeat each time once for each label in another column.
    count = int(np.argmax(column.cells != column.cells[0]))
    labels = (each.cells[: 50 * count] for each in table.fields)
    cycles = (len({*c[:count]}) == count and np.array_equal(c[count:], c[:-count]) for c in labels)
    if rises_steadily(column.cells) or (count > 1 and rises_steadily(column.cells[::count]) and any(cycles)):
        return True
    # Uneven times, as from a solver with a varying step, are the only column that always rises.
    ordered = [each for each in table.fields if each.numeric and each.is_monotonic()]
    return not column.named and len(table) >= 20 and ordered == [column]


def _from_numbers(column: Field, table: Table) -> Times:
    present = column.present()
    unit = time_unit(column.unit) or time_unit(column.name) or time_unit(stated_unit(table.remarks, "x"))
    if not unit and not names_time(column.name) and whole_numbers(present, 1500, 2100):
        unit = "year"
    is_index = set(words_of(column.name)) <= COUNTER_WORDS or not column.named or column.unit == "Sequence"
    is_count = len(present) > 1 and whole_numbers(present) and np.median(np.abs(np.diff(present))) == 1
    name = (BRACKETED.sub("", column.name).strip() if unit else column.name) if column.named else "time"
    counts_rows = bool(is_index and is_count and not unit)
    return Times(column.cells, name or "time", (column.number,), unit=unit, counts_rows=counts_rows)


def _runs_one_way(values: Floats) -> bool:
    """Whether a column with a name like "time" behaves like time, even if its rows have been shuffled."""
    start = values[~np.isnan(values)][:20_000]
    steps = np.diff(start)
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    is_shuffled = len(np.unique(start)) == len(start) and rises_steadily(np.sort(values))
    return bool(max(rises, falls) > 4 * min(rises, falls)) or is_shuffled
