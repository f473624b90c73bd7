"""A table of text and numbers, and the formats that it can be written in."""

import csv
import html
import io
import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from numbers import Integral
from pathlib import Path
from typing import Any, Self

from mklgui.core.errors import Refusal
from mklgui.core.files import write_atomically
from mklgui.core.monitor import Monitor
from mklgui.publishing.text import for_latex, for_markdown, for_spreadsheet, one_line

Cell = str | float | None
DIGITS = 4

_MOST_SHEET_ROWS, _MOST_SHEET_COLUMNS = 1_048_576, 16_384
_FIRST_SHEET_DATE = datetime(1900, 3, 1)


class Moment(str):
    """A time or date as its axis labels it. It is never rounded, and a workbook stores its value."""


class Estimate(float):
    """Formats for reading give it with its margin, or as a lower bound. The others give the number."""

    margin: float | None
    at_least: bool

    def __new__(cls, value: float, margin: float | None = None, at_least: bool = False) -> Self:
        made = super().__new__(cls, value)
        made.margin, made.at_least = margin, at_least
        return made

    def text(self, markup: Callable[[str], str] = str) -> str:
        """The margin has two digits, and the value stops at the same place."""
        if not self.margin:
            return "at least " * self.at_least + markup(f"{self:.0f}" if self.at_least else f"{self:.4g}")
        last = math.floor(math.log10(self.margin)) - 1
        if -5 <= last <= 4:
            texts = [f"{round(each, -last):.{max(-last, 0)}f}" for each in (float(self), self.margin)]
        else:
            digits = min(max(math.floor(math.log10(abs(self) or self.margin)) - last, 0), 6)
            texts = [f"{self:.{digits}e}", f"{self.margin:.1e}"]
        return markup(" ± ".join(texts))


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    minor: frozenset[str] = frozenset()
    """Columns that a table for a paper would leave out."""
    digits: int = DIGITS
    """The significant digits of the formats for reading. CSV and workbooks are not rounded."""
    note: str = ""
    """What its caption should say."""

    def only(self, columns: Sequence[int]) -> "Table":
        rows = [[row[column] for column in columns] for row in self.rows]
        return replace(self, header=[self.header[column] for column in columns], rows=rows)

    def for_paper(self) -> "Table":
        return self.only([place for place, title in enumerate(self.header) if title not in self.minor])

    def rounded(self, number: float) -> str:
        if isinstance(number, Estimate):
            return number.text()
        whole = isinstance(number, Integral) or 10**self.digits <= abs(number) < 1e7
        return f"{number:.0f}" if whole else f"{number:.{self.digits}g}"

    def numeric(self) -> list[bool]:
        """Which columns hold no text."""
        return [
            not any(isinstance(row[place], str) for row in self.rows) for place in range(len(self.header))
        ]

    def lines(self, monitor: Monitor | None = None) -> Iterator[list[Cell]]:
        """The header, then each row, with None for numbers that are not finite."""
        yield list(self.header)
        for number, row in enumerate(self.rows):
            if monitor is not None and number % 2000 == 0:
                monitor.report("Writing", number / len(self.rows))
            yield [
                cell if cell is None or isinstance(cell, str) or math.isfinite(cell) else None for cell in row
            ]


def _texts(
    table: Table, text: Callable[[str], str], number: Callable[[float], str], monitor: Monitor | None
) -> Iterator[list[str]]:
    for line in table.lines(monitor):
        yield ["" if cell is None else text(cell) if isinstance(cell, str) else number(cell) for cell in line]


def as_csv(table: Table, monitor: Monitor | None = None, separator: str = ",") -> str:
    def text(cell: str) -> str:
        return cell if isinstance(cell, Moment) else for_spreadsheet(cell)

    def exact(number: float) -> str:
        whole = isinstance(number, Integral) or (isinstance(number, Estimate) and number.at_least)
        return repr(int(number) if whole else float(number))

    output = io.StringIO()
    csv.writer(output, delimiter=separator).writerows(_texts(table, text, exact, monitor))
    return output.getvalue()


def as_markdown(table: Table, monitor: Monitor | None = None) -> str:
    header, *rows = _texts(table, for_markdown, table.rounded, monitor)
    rule = ["---:" if numeric else "---" for numeric in table.numeric()]
    return "".join(f"| {' | '.join(line)} |\n" for line in (header, rule, *rows))


def as_latex(table: Table, monitor: Monitor | None = None) -> str:
    def markup(text: str) -> str:
        powers = re.sub(r"e([+-]\d+)", lambda found: rf" \times 10^{{{int(found[1])}}}", text)
        return "$" + powers.replace("±", r"\pm") + "$"

    def mathematical(number: float) -> str:
        return number.text(markup) if isinstance(number, Estimate) else markup(table.rounded(number))

    header, *rows = (" & ".join(line) + r" \\" for line in _texts(table, for_latex, mathematical, monitor))
    columns = "".join("r" if numeric else "l" for numeric in table.numeric())
    start = [r"% Needs \usepackage{booktabs}", rf"\begin{{tabular}}{{{columns}}}", r"\toprule"]
    start[:0] = [f"% {one_line(table.note)}"] * bool(table.note)
    return "\n".join([*start, header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}", ""])


def as_html(table: Table) -> str:
    sides = ["right" if numeric else "left" for numeric in table.numeric()]
    lines = _texts(table, lambda text: html.escape(one_line(text)), table.rounded, None)
    rows = []
    for number, line in enumerate(lines):
        tag = "td" if number else "th"
        whole = [cell.replace(" ± ", "&nbsp;±&nbsp;") for cell in line]
        cells = (f'<{tag} align="{side}">{cell}</{tag}>' for cell, side in zip(whole, sides, strict=True))
        rows.append(f"<tr>{''.join(cells)}</tr>")
    return '<table cellspacing="0" width="100%">\n' + "\n".join(rows) + "\n</table>"


def as_workbook(table: Table, monitor: Monitor | None = None) -> bytes:
    import xlsxwriter

    if len(table.rows) >= _MOST_SHEET_ROWS or len(table.header) > _MOST_SHEET_COLUMNS:
        raise Refusal(f"This table is too large for a workbook's {_MOST_SHEET_ROWS:,} rows. Save it as CSV.")
    output = io.BytesIO()
    book = xlsxwriter.Workbook(output, {"in_memory": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"})
    sheet = book.add_worksheet()
    sheet.set_row(0, None, book.add_format({"bold": True}))
    sheet.set_column(0, len(table.header) - 1, 19)
    sheet.freeze_panes(1, 0)
    for row, line in enumerate(table.lines(monitor)):
        for column, cell in enumerate(line):
            _write_cell(sheet, row, column, _native(cell) if isinstance(cell, Moment) else cell)
    book.close()
    return output.getvalue()


def _native(moment: Moment) -> Cell | datetime:
    try:
        return float(moment)
    except ValueError:
        pass
    # Workbooks know neither time zones nor early dates.
    if len(moment.partition("-")[0]) == 4 and (date := datetime.fromisoformat(moment)).tzinfo is None:
        return date if date >= _FIRST_SHEET_DATE else moment
    return moment


def _write_cell(sheet: Any, row: int, column: int, cell: Cell | datetime) -> None:
    if isinstance(cell, str) and cell.startswith("<r>"):
        # XlsxWriter would copy such a string into the file as markup. In pieces, it is escaped.
        sheet.write_rich_string(row, column, cell[0], cell[1], cell[2:])
    elif isinstance(cell, str):
        sheet.write_string(row, column, cell)
    elif cell is not None:
        sheet.write(row, column, float(cell) if isinstance(cell, Estimate) else cell)


def _csv_file(table: Table, monitor: Monitor | None) -> bytes:
    text = as_csv(table, monitor)
    # Excel reads UTF-8 only after a byte order mark, which plain ASCII can do without.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


TABLE_FORMATS: dict[str, Callable[[Table, Monitor | None], str | bytes]] = {
    ".csv": _csv_file,
    ".xlsx": as_workbook,
    ".tex": as_latex,
    ".md": as_markdown,
}


def write_table(table: Table, path: str | Path, monitor: Monitor | None = None) -> None:
    """In the format that the file's name ends with."""
    write = TABLE_FORMATS.get(Path(path).suffix.lower())
    if write is None:
        raise Refusal(f"A table's file name must end in one of {', '.join(TABLE_FORMATS)}.")
    write_atomically(path, write(table, monitor))
