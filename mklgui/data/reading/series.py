"""From a table to a dataset: the time, the series, and a place for every row."""

import numpy as np

from mklgui.core.errors import Refusal
from mklgui.data.dataset import Column, Dataset
from mklgui.data.options import FileOrigin
from mklgui.data.reading.layout.blank_lines import note_skipped, with_blank_lines_settled
from mklgui.data.reading.layout.grid import unrolled
from mklgui.data.reading.layout.groups import choose_group
from mklgui.data.reading.layout.separators import no_numbers
from mklgui.data.reading.record import Reading, listed, quoted
from mklgui.data.reading.selection import choose_series
from mklgui.data.reading.sentinels import check_cells, without_sentinels
from mklgui.data.reading.table import Field, Table
from mklgui.data.reading.time.columns import find_times
from mklgui.data.reading.time.ordering import in_order, with_known_times, without_repeats
from mklgui.data.reading.time.resampling import resample
from mklgui.data.reading.time.spacing import Axis, even_axis
from mklgui.data.reading.time.times import Times, asked_step, stated_step, stated_unit
from mklgui.data.reading.words import names_time
from mklgui.data.time_axis import StepAxis, quantity, rough_span

_MOST_CATEGORIES = 1000
_MOST_PLACES_PER_ROW = 20
_FINEST_DATE_STEP = 0.9e-6


def dataset_from(table: Table, reading: Reading) -> Dataset:
    options = reading.options
    if not len(table) or not any(each.numeric for each in table.fields):
        raise no_numbers(reading)
    reading.check_size(len(table), len(table.fields))
    reading.monitor.report("Finding the time")
    # Steps between absurdly large values overflow, and are then simply not even.
    with np.errstate(over="ignore", invalid="ignore"):
        table, times, number = _rows_of_one_series(table, reading)
        table, series = _with_series_chosen(table, times, number, reading)
        reading.monitor.report("Placing the rows")
        if times is not None:
            table, times = in_order(*with_known_times(table, times, reading), reading)
            reading.found["time"] = times.name
        elif options.layout != "table" and not options.time:
            _mention_possible_time(table, series, reading)
        if times is None and (options.layout != "table" or options.blank_lines == "gap"):
            table = with_blank_lines_settled(table, reading)
        else:
            note_skipped(np.unique(table.blank_lines), reading)
        if times is None or options.spacing == "rows" or options.group == "all" or len(table) < 2:
            columns, axis = _columns(table, times, series, reading), _row_axis(table, reading)
        else:
            table, times = without_repeats(table, times, series.number, reading)
            columns, axis = _on_even_axis(_columns(table, times, series, reading), table, times, reading)
    return Dataset(
        name=reading.name,
        columns=tuple(columns),
        preferred=series.name,
        time=axis,
        origin=FileOrigin(file_name=reading.name, options=options),
        notes=tuple(reading.notes),
    )


def _rows_of_one_series(table: Table, reading: Reading) -> tuple[Table, Times | None, int | None]:
    """The rows to read, their times, and the number of the column that the user asked for."""
    options = reading.options
    reading.offers["column"] = tuple(each.name for each in table.fields if each.numeric)
    if grid := unrolled(table, reading):
        reading.offers["column"] = ("value",)
        return *grid, 1
    series = table.find(options.column, "column") if options.column else None
    if series is not None and not series.numeric:
        raise Refusal(f"{quoted(series.name)} holds {series.kind.name.lower()}s, not numbers.", "column")
    number = series.number if series else None
    if options.layout == "table":
        return table, None, number
    times = find_times(table, series, reading)
    rows = choose_group(table, times, series, reading)
    return (table, times, number) if rows is None else (table.take(rows), times and times.take(rows), number)


def _with_series_chosen(
    table: Table, times: Times | None, number: int | None, reading: Reading
) -> tuple[Table, Field]:
    time_columns = times.columns if times else ()
    table, sentinel_notes = without_sentinels(table, reading, time_columns)
    if number is None:
        number = choose_series(table.without(time_columns).fields, reading).number
    series = next(each for each in table.fields if each.number == number)
    reading.found["column"] = series.name
    reading.notes += sentinel_notes.values()
    check_cells(series, table, reading)
    others = [each for each in table.without([number, *time_columns]).fields if each.unreadable]
    if others:
        names = listed([quoted(each.name) for each in others])
        reading.note(f"Cells that are not numbers count as missing in {names}.")
    return table, series


def _mention_possible_time(table: Table, series: Field, reading: Reading) -> None:
    first = table.fields[0]
    if unread := [each for each in table.fields if not each.numeric and names_time(each.name)]:
        reading.note(f"Each row is one step, since {quoted(unread[0].name)} holds no times that can be used.")
    elif first is not series and first.numeric and len(table) > 8 and first.is_monotonic():
        reading.note(
            f"Each row is one step. {quoted(first.name)} is in order but uneven; "
            "if it is the time, name it as such to resample by it."
        )


def _columns(table: Table, times: Times | None, series: Field, reading: Reading) -> list[Column]:
    """Dates become the axis. A time that is a plain number stays as well, for use as an input."""
    spent = times.columns if times and (times.is_date or times.counts_rows) else ()
    columns, left_out = [], []
    for each in table.fields:
        reading.monitor.check()
        if each.number != series.number and (each.number in spent or not each.filled().any()):
            continue
        if each.numeric:
            unit = each.unit or (stated_unit(table.remarks, "y") if each.number == series.number else "")
            columns.append(Column(name=each.name, values=each.cells, unit=unit))
        elif times is None or each.number not in times.columns:
            if categorical := _categorical(each):
                columns.append(categorical)
            else:
                left_out.append(quoted(each.name))
    if left_out:
        reading.note(f"Left out {listed(left_out)}, with over {_MOST_CATEGORIES:,} different texts.")
    return columns


def _categorical(column: Field) -> Column | None:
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
    reading.monitor.check()
    axis, places = even_axis(times, reading) or (None, None)
    if axis is None or places is None or places[-1] > _MOST_PLACES_PER_ROW * len(places):
        raise reading.ask(_unevenness(table, times, reading), "spacing", ["resample", "rows"])
    if absent := int(places[-1]) + 1 - len(places):
        reading.check_size(int(places[-1]) + 1, len(columns))
        first = axis.labels([np.argmax(places != np.arange(len(places)))])[0]
        reading.note(
            f"There is no row at {first}, which is a gap."
            if absent == 1
            else f"There are no rows for {absent:,} times, which are gaps. The first is {first}."
        )
        for index, column in enumerate(columns):
            reading.monitor.check()
            values = np.full(places[-1] + 1, np.nan)
            values[places] = column.values
            columns[index] = column.replace(values=values)
    return columns, _row_axis(table, reading) if times.counts_rows else axis


def _unevenness(table: Table, times: Times, reading: Reading) -> str:
    steps = np.diff(times.values)
    shortest, longest = (
        rough_span(step) if times.unit == "s" else quantity(step, times.unit, 3)
        for step in (steps.min(), steps.max())
    )
    where = reading.places([table.lines[steps.argmax() + 1]])
    return f"The times in {quoted(times.name)} are uneven, with steps from {shortest} to {longest} ({where})."
