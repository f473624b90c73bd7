"""Workbooks. The table in a sheet is found as in a text, but its numbers are taken as they are stored."""

import io
import re
import zipfile
from datetime import timedelta
from itertools import islice

from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum

from mklgui.core.errors import Refusal
from mklgui.data.reading.formats.base import Format, zip_members
from mklgui.data.reading.layout.delimited import table_from_text
from mklgui.data.reading.layout.lines import Text
from mklgui.data.reading.record import MOST_CELLS, Reading, Recordings, listed, quoted
from mklgui.data.reading.table import Table

_MANIFESTS = {"[Content_Types].xml", "mimetype"}
_HAS_A_NUMBER = re.compile(r"[^a-zA-Z]*\d|.*[,;]-?\d")
_FEW_ROWS = 15
_MOST_EMPTY_CELLS = 5_000_000


class Workbook(Format):
    label = "a workbook"
    suffixes = ("xlsx", "xlsm", "xls", "ods")
    signatures = (b"\xd0\xcf\x11\xe0",)

    def holds(self, raw: bytes, reading: Reading) -> bool:
        return super().holds(raw, reading) or not _MANIFESTS.isdisjoint(zip_members(raw, reading))

    def read(self, raw: bytes, reading: Reading) -> Table:
        parts = [name for name in zip_members(raw, reading) if name.startswith("xl/worksheets/")]
        unsaved = sum(_unsaved_formulas(zipfile.ZipFile(io.BytesIO(raw)).read(p), reading) for p in parts)
        cause = f"The formulas in {reading.name} have no saved values. Save it from a spreadsheet program."
        no_values = Refusal(f"{cause} Or name a column of plain numbers.", "column")
        sheet = _choose_sheet(CalamineWorkbook.from_filelike(io.BytesIO(raw)), reading)
        if sheet is None:
            raise no_values if unsaved else reading.no_numbers()
        rows = ([*map(_typed, row)] for row in sheet.iter_rows(preserve_errors=True))
        text, reading.place = Text.of_cells(rows, reading), "row"
        # A single column may hold whole lines of a text file that was opened without being split.
        if sheet.width == 1 and not any(isinstance(row[-1], float) for row in text.cells[:200]):
            return table_from_text(Text(text), reading)
        table = table_from_text(text, reading, "\t")
        lacks_a_column = len(table.fields) < len(reading.headings) and not reading.options.column
        if lacks_a_column and 2 * unsaved > len(table):
            raise no_values
        return table


def _unsaved_formulas(xml: bytes, reading: Reading) -> int:
    """Their number. A sheet is loaded whole, out to its furthest cell, so that is checked here too."""
    last = re.match(rb'<c [^>]*?r="[A-Z]+(\d+)', xml[xml.rfind(b"<c ", 0, xml.rfind(b"</c>")) :][:200])
    letters = set(re.findall(rb'<c r="([A-Z]{2,3})\d+"[^>/]*>', xml))
    columns = max((sum((c - 64) * 26**i for i, c in enumerate(each[::-1])) for each in letters), default=1)
    if last and columns * int(last[1]) > min(MOST_CELLS, _MOST_EMPTY_CELLS + 10 * xml.count(b"</c>")):
        cause = f"A sheet of {reading.name} reaches as far as row {int(last[1]):,} and column {columns:,}."
        raise Refusal(f"{cause} Delete any stray cell out there, or copy the table to a new workbook.")
    return len(re.findall(rb"(?:</f>|<f [^>]*/>)(?:<v ?/>|<v></v>)?</c>", xml)) if b"</f>" in xml else 0


def _choose_sheet(book: CalamineWorkbook, reading: Reading) -> CalamineSheet | None:
    names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    reading.offers["sheet"] = (*names, *["all"] * (len(names) > 1))
    known = {str(i): name for i, name in enumerate(names, 1)} | {name.casefold(): name for name in names}
    if (wanted := reading.options.sheet.casefold()) not in ("", "all", *known):
        raise Refusal(f"There is no sheet {quoted(wanted)}, only {listed(names)}.", "sheet")
    sheets, rows = {}, {}
    for name in [known[wanted]] if wanted in known else names:
        reading.monitor.report("Opening the workbook")
        sheets[name] = book.get_sheet_by_name(name, load_merged_cells=False)
        start = islice(sheets[name].iter_rows(), 1000) if sheets[name].height else ()
        rows[name] = sum(any(_HAS_A_NUMBER.match(str(cell)) for cell in row) for row in start)
    likely = [name for name in rows if rows[name] > _FEW_ROWS or 3 * rows[name] > max(rows.values())]
    if len(likely) > 1:
        question = reading.ask(f"{len(likely)} sheets hold data.", "sheet", [*likely, "all"])
        raise Recordings("sheet", *likely) if wanted else question
    if likely and len(sheets) > 1:
        reading.note(f"Read the sheet {quoted(likely[0])}; the others hold few numbers or none.")
    reading.found["sheet"] = "".join(likely)
    return sheets.get("".join(likely))


def _typed(cell: object) -> float | str:
    """A number stays one. Dates and durations get the one spelling that cannot be misread."""
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return float(cell)
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(abs(cell).total_seconds(), 60)
        return f"{'-' * (cell.days < 0)}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    return cell.value if isinstance(cell, CellError) else re.sub(r"[\t\r\n\0]", " ", str(cell)).strip()
