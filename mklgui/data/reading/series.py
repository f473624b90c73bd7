"""From a table to a dataset: the time, the series, and a place for every row."""

from dataclasses import replace

import numpy as np

from mklgui.core.arrays import Integers
from mklgui.core.errors import Refusal
from mklgui.data.dataset import Column, Dataset
from mklgui.data.reading.layout.blank_lines import note_skipped, with_blank_lines_settled
from mklgui.data.reading.layout.grid import unrolled
from mklgui.data.reading.layout.groups import Groups, choose_groups
from mklgui.data.reading.record import Reading, listed, quoted
from mklgui.data.reading.selection import check_first_value, choose_series
from mklgui.data.reading.sentinels import check_cells, without_sentinels
from mklgui.data.reading.table import Field, Table
from mklgui.data.reading.time.columns import find_times
from mklgui.data.reading.time.ordering import in_order, without_event_rows, without_repeats
from mklgui.data.reading.time.resampling import resample
from mklgui.data.reading.time.spacing import Axis, even_axis
from mklgui.data.reading.time.times import Times, asked_step, stated_step, stated_unit
from mklgui.data.reading.words import names_time
from mklgui.data.recordings import join_recordings
from mklgui.data.time_axis import StepAxis, quantity, rough_span

_MOST_CATEGORIES = 1000
_MOST_PLACES_PER_ROW = 20
_FINEST_DATE_STEP = 0.9e-6


def dataset_from(table: Table, reading: Reading) -> Dataset:
    if not len(table) or not any(each.numeric for each in table.fields):
        raise reading.no_numbers()
    reading.check_size(len(table), len(table.fields))
    reading.monitor.report("Finding the time")
    # Steps between absurdly large values overflow, and are then simply not even.
    with np.errstate(over="ignore", invalid="ignore"):
        table, times, number, groups = _rows_to_read(table, reading)
        if len(groups) == 1:
            table, times = table.take(rows := groups.popitem()[1]), times and times.take(rows)
        keys = {part.partition("=")[0] for label in groups for part in label.split(",")}
        table, series = _with_series_chosen(table, times, number, keys, reading)
        reading.monitor.report("Placing the rows")
        if not groups:
            return placed(table, times, series, reading)
        parts = []
        for label, rows in groups.items():
            blanks = table.blank_lines[table.blank_lines > table.lines[rows[0]]]
            own = replace(table.take(rows), blank_lines=blanks[blanks < table.lines[rows[-1]]])
            parts.append(placed(own, times and times.take(rows), series, reading.part(label)))
    joined = join_recordings(parts)
    reading.notes += joined.notes
    return joined


def placed(table: Table, times: Times | None, series: Field, reading: Reading) -> Dataset:
    """One recording, with its rows in order and on an even axis."""
    options = reading.options
    if times is not None:
        table, times = in_order(table, times, reading)
    elif options.layout != "table" and not options.time:
        _mention_possible_time(table, series, reading)
    if times is None and (options.layout != "table" or options.blank_lines == "gap"):
        table = with_blank_lines_settled(table, reading)
    else:
        note_skipped(np.unique(table.blank_lines), reading)
    if times is None or options.spacing == "rows" or len(table) < 2:
        columns, axis = _columns(table, times, series, reading), _row_axis(table, reading)
    else:
        table, times = without_repeats(table, times, series.number, reading)
        table, times = without_event_rows(table, times, series.number, reading)
        columns, axis = _on_even_axis(_columns(table, times, series, reading), table, times, reading)
    data = Dataset(name=reading.name, columns=tuple(columns), preferred=series.name, time=axis)
    inputs = dict.fromkeys(table.find(name, "input").name for name in reading.inputs)
    return data.replace(inputs=tuple(inputs), notes=tuple(reading.notes))


def _rows_to_read(table: Table, reading: Reading) -> tuple[Table, Times | None, int | None, Groups]:
    """The rows, their times, the number of the column that the user asked for, and any stacked series."""
    options = reading.options
    reading.offers["column"] = tuple(each.name for each in table.fields if each.numeric)
    if grid := unrolled(table, reading):
        reading.offers["column"] = ("value",)
        return *grid, 1, choose_groups(*grid, grid[0].fields[0], reading)
    series = table.find(options.column, "column") if options.column else None
    if series is not None and not series.numeric:
        cause = f"{quoted(series.name)} holds {series.kind.name.lower()}s, not numbers."
        raise Refusal(f"{cause} If a word there stands for a missing value, name it as a mark.", "missing")
    number = series.number if series else None
    if options.layout == "table":
        return table, None, number, {}
    if times := find_times(table, series, reading):
        reading.found["time"] = times.name
    return table, times, number, choose_groups(table, times, series, reading)


def _with_series_chosen(
    table: Table, times: Times | None, number: int | None, keys: set[str], reading: Reading
) -> tuple[Table, Field]:
    time_columns = times.columns if times else ()
    table = without_sentinels(table, reading, time_columns)
    if number is None:
        known = [table.find(name, "input").number for name in reading.inputs]
        known += [each.number for each in table.fields if each.name in keys]
        number = choose_series(table.without([*time_columns, *known]).fields, reading).number
    series = table.field(number)
    reading.found["column"] = series.name
    check_cells(series, table, reading)
    check_first_value(series, table, reading)
    if names := [quoted(f.name) for f in table.without([number, *time_columns]).fields if f.unreadable]:
        reading.note(f"Cells that are not numbers count as missing in {listed(names)}.")
    return table.without([each.number for each in table.fields if not each.filled().any()]), series


def _mention_possible_time(table: Table, series: Field, reading: Reading) -> None:
    first = table.fields[0]
    if unread := [each for each in table.fields if not each.numeric and names_time(each.name)]:
        reading.note(f"Each row is one step, since {quoted(unread[0].name)} holds no times that can be used.")
    elif first is not series and first.numeric and len(table) > 8 and first.is_monotonic():
        reading.note(f"Each row is one step. If {quoted(first.name)} is an uneven time, name it as the time.")


def _columns(table: Table, times: Times | None, series: Field, reading: Reading) -> list[Column]:
    """Dates become the axis. A time that is a plain number stays as well, for use as an input."""
    spent = times is not None and (times.is_date or times.counts_rows)
    columns, left_out, own = [], [], times.columns if times else ()
    for each in table.fields:
        reading.monitor.check()
        if each.number != series.number and each.number in own and (spent or not each.numeric):
            continue
        if column := as_column(each):
            is_bare = each.number == series.number and not each.unit
            columns.append(column.replace(unit=stated_unit(table.remarks, "y")) if is_bare else column)
        else:
            left_out.append(quoted(each.name))
    if left_out:
        reading.note(f"Left out {listed(left_out)}, with over {_MOST_CATEGORIES:,} different texts.")
    return columns


def as_column(column: Field) -> Column | None:
    """None for text with too many different values to be categories."""
    if column.numeric:
        return Column(name=column.name, values=column.cells, unit=column.unit)
    if len(set(column.cells[:50_000].tolist())) > _MOST_CATEGORIES:
        return None
    codes, labels = column.levels()
    categories = sorted(set(labels) - {""})
    if len(categories) > _MOST_CATEGORIES:
        return None
    positions = np.array([categories.index(label) if label else np.nan for label in labels], np.float64)
    return Column(name=column.name, values=positions[codes], categories=tuple(categories))


def _row_axis(table: Table, reading: Reading) -> Axis:
    if reading.options.spacing == "resample":
        raise Refusal("There are no times to resample by.", "time")
    return asked_step(reading) or stated_step(table, reading) or StepAxis()


def _on_even_axis(
    columns: list[Column], table: Table, times: Times, reading: Reading
) -> tuple[list[Column], Axis]:
    options = reading.options
    if len(table) < 2:
        return columns, StepAxis()
    if times.is_date and np.ptp(times.values) < _FINEST_DATE_STEP * (len(table) - 1):
        cause = f"The times in {quoted(times.name)} are under a microsecond apart, too fine to hold as dates."
        raise reading.ask(cause, "spacing", ["rows"])
    if options.spacing == "resample" or (options.step and not times.counts_rows):
        return resample(columns, times, reading)
    axis, places = even_axis(times, reading) or (None, None)
    if axis is None or places is None or places[-1] > _MOST_PLACES_PER_ROW * len(places):
        raise reading.ask(_unevenness(table, times, reading), "spacing", ["resample", "rows"])
    if absent := int(places[-1]) + 1 - len(places):
        first = axis.labels([np.argmax(places != np.arange(len(places)))])[0]
        how_many = "is no row for one time" if absent == 1 else f"are no rows for {absent:,} times"
        reading.note(f"There {how_many}. The first gap is at {first}.")
        columns = spread_out(columns, places, reading)
    return columns, _row_axis(table, reading) if times.counts_rows else axis


def spread_out(columns: list[Column], places: Integers, reading: Reading) -> list[Column]:
    """With each row at its place, and gaps between."""
    reading.check_size(rows := int(places.max()) + 1, len(columns))
    taken = np.full(rows, -1)
    taken[places] = np.arange(len(places))
    return [column.replace(values=np.r_[column.values, np.nan][taken]) for column in columns]


def _unevenness(table: Table, times: Times, reading: Reading) -> str:
    steps, unit = np.diff(times.values), times.unit
    low, high = (rough_span(s) if unit == "s" else quantity(s, unit, 3) for s in (steps.min(), steps.max()))
    where = reading.places([table.lines[steps.argmax() + 1]])
    return f"The times in {quoted(times.name)} are uneven, with steps from {low} to {high} ({where})."
