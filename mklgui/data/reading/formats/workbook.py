"""Workbooks. A sheet is written out as tab-separated lines, so that one search finds every table."""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import islice

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum

from mklgui.core.errors import Refusal
from mklgui.data.reading.layout.delimited import table_from_text
from mklgui.data.reading.layout.lines import Text
from mklgui.data.reading.layout.separators import no_numbers
from mklgui.data.reading.record import MOST_BYTES, MOST_CELLS, Reading, Recordings, listed, quoted
from mklgui.data.reading.table import Table

_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_ROWS_IN_A_PIECE = 10_000
_FEW_ROWS = 15


def table_from_workbook(raw: bytes, reading: Reading) -> Table:
    try:
        if raw.startswith(b"PK"):
            _check_size(raw, reading)
        sheet = _choose_sheet(CalamineWorkbook.from_filelike(io.BytesIO(raw)), reading)
        text = Text(_pieces(sheet, reading))
    except (CalamineError, zipfile.BadZipFile, EOFError, NotImplementedError, RuntimeError) as error:
        raise Refusal(
            f"{reading.name} is not a workbook that can be read. It may be damaged, protected by a password, "
            "or another kind of archive."
        ) from error
    reading.place = "row"
    # A single column may hold whole lines of a text file that was opened without being split.
    is_unsplit = sheet.width == 1 and not any(
        isinstance(row[-1], float) for row in islice(sheet.iter_rows(), 200)
    )
    return table_from_text(text, reading, None if is_unsplit else "\t")


def _check_size(raw: bytes, reading: Reading) -> None:
    """A sheet is loaded whole, out to its furthest cell, so its size is checked first."""
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        if sum(member.file_size for member in archive.infolist()) > 2 * MOST_BYTES:
            raise Refusal(f"{reading.name} unpacks to more than the limit of {2 * MOST_BYTES / 1e9:g} GB.")
        for name in (name for name in archive.namelist() if name.startswith("xl/worksheets/")):
            with archive.open(name) as member:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"', member.read(4096))
            columns = sum((c - 64) * 26**i for i, c in enumerate(reversed(corner[1]))) if corner else 0
            if corner and columns * int(corner[2]) > MOST_CELLS:
                raise Refusal(
                    f"A sheet of {reading.name} reaches cell {(corner[1] + corner[2]).decode()}, which is "
                    f"past the limit of {MOST_CELLS:,} cells. Copy the table to a new workbook."
                )


def _choose_sheet(book: CalamineWorkbook, reading: Reading) -> CalamineSheet:
    names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    reading.offers["sheet"] = (*names, *["all"] * (len(names) > 1))
    wanted = reading.options.sheet
    if wanted and (wanted != "all" or wanted in names):
        known = {str(i): name for i, name in enumerate(names, 1)} | {name.casefold(): name for name in names}
        if wanted.casefold() not in known:
            raise Refusal(
                f"There is no sheet {quoted(wanted)}, only {listed(list(map(quoted, names)))}.", "sheet"
            )
        names = [known[wanted.casefold()]]
    sheets = {}
    for name in names:
        reading.monitor.report("Opening the workbook")
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.height and (rows := _rows_with_numbers(sheet)):
            sheets[name] = sheet, rows
    if not sheets:
        raise no_numbers(reading)
    most = max(rows for _, rows in sheets.values())
    likely = [name for name, (_, rows) in sheets.items() if rows > _FEW_ROWS or 3 * rows > most]
    if len(likely) > 1 and wanted:
        raise Recordings(*likely)
    if len(likely) > 1:
        raise reading.ask(f"{len(likely)} sheets hold data.", "sheet", [*likely, "all"])
    if len(names) > 1:
        reading.note(f"Read the sheet {quoted(likely[0])}; the others hold few numbers or none.")
    reading.found["sheet"] = likely[0]
    return sheets[likely[0]][0]


def _rows_with_numbers(sheet: CalamineSheet) -> int:
    rows = islice(sheet.iter_rows(), 1000)
    return sum(any(re.match(r"[^a-zA-Z]*\d|.*[,;]-?\d", str(cell)) for cell in row) for row in rows)


def _pieces(sheet: CalamineSheet, reading: Reading) -> Iterator[str]:
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    done = 0
    while lines := ["\t".join(map(_as_text, row)) for row in islice(rows, _ROWS_IN_A_PIECE)]:
        done += len(lines)
        reading.monitor.report("Reading the sheet", min(1.0, done / sheet.height))
        yield "\n".join(lines) + "\n"


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        digits = repr(cell).removesuffix(".0")
        return digits + "0" if _LIKE_THOUSANDS.fullmatch(digits) else digits
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    text = re.sub(r"[\t\r\n\0]", " ", str(cell))
    return '"' + text.replace('"', '""') + '"' if '"' in text else text
