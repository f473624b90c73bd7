"""One series laid out across the rows, as in a year-by-month grid."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mklgui.data.reading.cells import Kind
from mklgui.data.reading.record import Reading
from mklgui.data.reading.table import Field, Table, whole_numbers
from mklgui.data.reading.time.calendar import from_parts
from mklgui.data.reading.time.times import Times
from mklgui.data.reading.words import MONTH_NUMBERS


def unrolled(table: Table, reading: Reading) -> tuple[Table, Times | None] | None:
    """The table as one column, if it is a grid."""
    layout = reading.options.layout
    numeric = [each for each in table.fields if each.numeric]
    if layout not in ("auto", "across") or len(numeric) < 2:
        return None
    years = next((each for each in numeric[:2] if _holds_years(each)), None)
    after = numeric[numeric.index(years) + 1 :] if years else []
    periods = _named_periods(after)
    if years and not periods and (len(after) in (12, 13) or (layout == "across" and len(after) == 4)):
        periods = after[:12] if layout == "across" or not any(each.named for each in after) else []
    if not years or not periods:
        return (_one_column(table, numeric, reading), None) if _is_wrapped(table, numeric, reading) else None
    named_one = reading.options.column and reading.options.column not in ("value", "1")
    if layout == "auto" and (named_one or not (periods[0].named or _runs_on(periods))):
        cause = "This may be one series, with a year to each row, or a separate series in each column."
        raise reading.ask(cause, "layout", ["across", "columns"])
    months = np.tile(np.arange(1.0, 13, 12 // len(periods)), len(table))
    seconds = from_parts(np.repeat(years.cells, len(periods)), months)
    return _one_column(table, periods, reading), Times(seconds, "date", (), is_date=True)


def _holds_years(column: Field) -> bool:
    years = column.present()
    return len(years) > 1 and whole_numbers(years, 1000, 2200) and np.median(np.abs(np.diff(years))) == 1


def _named_periods(fields: Sequence[Field]) -> list[Field]:
    """The columns headed by the twelve months or the four quarters, in order."""
    names = [re.sub(r"^(m|q|qtr)?0*(?=\d)|\.$", "", each.name.casefold()) for each in fields]
    numbers = [int(name) if name.isdecimal() else MONTH_NUMBERS.get(name, 0) for name in names]
    periods = [(n, fields[i]) for n, i in sorted((n, i) for i, n in enumerate(numbers) if n)]
    count = 4 if all(each.name[0] in "qQ" for _, each in periods) else 12
    return [each for _, each in periods] if [n for n, _ in periods] == [*range(1, count + 1)] else []


def _runs_on(columns: Sequence[Field]) -> bool:
    """Whether each row's last value leads into the next row's first, as the values within a row do."""
    grid = np.column_stack([each.cells for each in columns])
    changes = np.abs(np.diff(grid.ravel(), append=np.nan)).reshape(grid.shape)
    usual = np.array([np.median(c[~np.isnan(c)]) if np.isfinite(c).any() else np.inf for c in changes.T])
    return bool(np.isfinite(usual).all() and usual[-1] <= 2 * usual[:-1].max() <= 20 * usual.min())


def _is_wrapped(table: Table, numeric: Sequence[Field], reading: Reading) -> bool:
    """Whether values simply fill each line in turn, which shows in a last line that stops short."""
    if reading.options.layout == "across":
        return True
    stops_short = numeric[0].filled()[-1] and not numeric[-1].filled()[-1] and numeric[-1].filled()[:-1].all()
    is_plain = len(numeric) >= 4 and not any(each.named for each in table.fields)
    if is_plain and stops_short and _runs_on(numeric):
        cause = "The last line is short, so this may be one series that runs on from line to line."
        raise reading.ask(cause, "layout", ["across", "columns"])
    return False


def _one_column(table: Table, columns: Sequence[Field], reading: Reading) -> Table:
    values = np.column_stack([each.cells for each in columns]).ravel()
    unreadable = {line: cell for each in columns for line, cell in each.unreadable.items()}
    reading.found["layout"] = "across"
    reading.note(f"Columns {columns[0].number} to {columns[-1].number} were read as one series, row by row.")
    series = Field(1, "value", Kind.NUMBER, values, columns[0].units, unreadable)
    lines, blanks = (np.repeat(each, len(columns)) for each in (table.lines, table.blank_lines))
    return replace(table, fields=[series], lines=lines, blank_lines=blanks)
