"""Pasted rows that carry on a dataset. They may be too few to speak for themselves, so it speaks for them."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.data.dataset import Dataset
from mklgui.data.options import Ambiguous, FileOrigin, ReadOptions
from mklgui.data.reading.record import Reading
from mklgui.data.sources import PASTED
from mklgui.data.time_axis import CalendarAxis, StepAxis

if TYPE_CHECKING:
    from mklgui.data.reading.table import Table


def read_more(text: str, earlier: Dataset) -> Dataset:
    """The rows, for `earlier.appended`. They need no headings, and no times."""
    from mklgui.data.reading.formats.text import table_from_string
    from mklgui.data.reading.layout.blank_lines import with_blank_lines_settled
    from mklgui.data.reading.sentinels import without_sentinels
    from mklgui.data.reading.series import as_column, spread_out

    marks = earlier.origin.options.missing if isinstance(earlier.origin, FileOrigin) else ""
    reading = Reading(PASTED, ReadOptions(layout="columns", missing=marks), Monitor())
    table = without_sentinels(table_from_string(text, reading), reading)
    table, rows = _dated(table, earlier, reading) if earlier.time.is_date else (table, None)
    fields = [each for each in table.fields if each.name in earlier.names or each.numeric]
    names = (
        [each.name for each in fields]
        if all(each.named for each in fields)
        else earlier.names_for(len(fields))
    )
    table = replace(
        table, fields=[replace(each, name=name) for each, name in zip(fields, names, strict=True)]
    )
    for each in table.fields:
        if earlier.is_clock(earlier.column(each.name)) and each.numeric and each.filled().all():
            rows = _rows_at(each.cells.tolist(), earlier)
    if rows is None:
        table = with_blank_lines_settled(table, reading)
    columns = [column for column in map(as_column, table.fields) if column]
    if rows is not None:
        columns = spread_out(columns, np.array(rows) - min(rows), reading)
    time = StepAxis() if rows is None else earlier.time.sliced(min(rows))
    return Dataset(name=reading.name, columns=tuple(columns), preferred=columns[0].name, time=time)


def _dated(table: "Table", earlier: Dataset, reading: Reading) -> tuple["Table", list[int] | None]:
    """The table without its dates, and their rows. Of two orders of day and month, the nearer is meant."""
    from mklgui.data.reading.time.columns import dated_times

    assert isinstance(earlier.time, CalendarAxis)
    try:
        readings = [next(dated_times(table.fields, reading), None)]
    except Ambiguous as question:
        parts = (reading.part(reading.name, date_order=order) for order in question.choices)
        readings = [next(dated_times(table.fields, part), None) for part in parts]
    end = earlier.time.positions(earlier.observed_rows())
    times = min(filter(None, readings), key=lambda each: np.abs(each.values - end).max(), default=None)
    if times is None:
        return table, None
    offset = earlier.time.utc_offset if times.utc_offset is None else times.utc_offset
    return table.without(times.columns), _rows_at((times.values - 60 * (offset or 0)).tolist(), earlier)


def _rows_at(positions: list[float], earlier: Dataset) -> list[int]:
    time = earlier.time
    rows = list(map(time.row_at, positions)) if np.isfinite(positions).all() else []
    slack = 0.3 * np.diff(time.positions(range(8))).min()
    if len(set(rows)) < len(positions) or np.abs(time.positions(rows) - positions).max() > slack:
        raise Refusal(f"The times of the new rows are not whole steps of {time.step_text} from the others.")
    return rows
