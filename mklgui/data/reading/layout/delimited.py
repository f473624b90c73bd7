"""From lines of text to a table."""

import re
from collections.abc import Sequence
from itertools import pairwise, zip_longest

import numpy as np

from mklgui.core.errors import Refusal
from mklgui.data.reading.cells import NUMERIC, Kind, kind_of
from mklgui.data.reading.layout.block import Shape, column_kinds, find_block, usual_shape
from mklgui.data.reading.layout.body import Body, ColumnParser
from mklgui.data.reading.layout.header import Header, aligned_spans, find_header
from mklgui.data.reading.layout.lines import NO_CONTENT, SEPARATORS, Text, split, text_from
from mklgui.data.reading.layout.numbered_header import numbered_header
from mklgui.data.reading.layout.printed import named_by_labels
from mklgui.data.reading.layout.separators import decimal_marks, find_separator, no_numbers
from mklgui.data.reading.layout.stray_rows import without_side_settings, without_stray_rows
from mklgui.data.reading.record import PreviewLine, Reading, Role
from mklgui.data.reading.table import Field, Table, distinct_names

_CELLS_SAMPLED = 15_000
_PREVIEW_ROWS, _PREVIEW_MARGIN = 200, 200


def table_from_text(
    text: Text, reading: Reading, separator: str | None = None, *, turned: bool = False
) -> Table:
    """`turned` text has already had its rows and columns exchanged."""
    options = reading.options
    _show(text, SEPARATORS["none"], range(0), Header(), reading)
    stop = min(options.last_line or len(text), len(text))
    start = 0 if turned else max((options.first_line or 1) - 1, options.header_line or 0)
    if start >= stop and len(text):
        setting = "first_line" if options.first_line else "header_line"
        raise Refusal(f"The data cannot start at {reading.place} {start + 1} and end at {stop}.", setting)
    sample = text.sample(start, stop)
    if separator is None:
        reading.found["separator"] = find_separator(text, sample, reading)
        separator = SEPARATORS[reading.found["separator"]]
    shape = usual_shape(sample, separator)
    if shape is None or not (block := find_block(text, shape, reading)):
        raise no_numbers(reading)
    if not turned and _runs_along_rows(text, shape, block, reading):
        return _turned_table(text, shape, block, reading)
    reading.check_size(len(block), shape.width)
    if numbered := None if turned else numbered_header(text, shape, block, reading):
        block = block[1:]

    size = min(600, max(50, _CELLS_SAMPLED // shape.width))
    lines = [
        line for line in text.sample(block.start, block.stop, size) if shape.fits(line, may_be_short=True)
    ]
    spans = aligned_spans(lines, shape.width) if separator == " " else []
    header = numbered or find_header(text, shape, block.start, spans, reading)
    rows = [split(line, separator) for line in lines]
    width = max(shape.width, len(header.names) or _widest(rows, separator, shape))
    reading.headings = names = distinct_names(header.names, width)
    _show(text, separator, block, header, reading)
    remarks = _remarks(text, separator, block, header, reading)

    numbers = [[row[i] for row in rows if i < len(row) and kind_of(row[i]) in NUMERIC] for i in range(width)]
    marks = decimal_marks(numbers, separator, reading)
    columns = list(map(ColumnParser, column_kinds(rows, width), marks))
    body = Body(separator, columns, spans, reading)
    # In a single column, a blank line under the heading may be an empty first value.
    first = header.lines[-1] + 1 if width == 1 and header.lines and not options.first_line else block.start
    only_blank = not any(line.strip() for _, line in text.lines(first, block.start))
    row_lines = body.parse(text, range(first, block.stop) if only_blank else block)
    units = [*header.units, *[""] * width]
    fields = [_field(i + 1, names[i], units[i], column) for i, column in enumerate(columns)]
    blanks = np.array(body.blank_lines, np.int64)
    table = Table(fields, row_lines, remarks, blanks, blanks_look_like_rows=width == 1 or body.has_empty_rows)
    table = without_stray_rows(table, shape, body, reading)
    return named_by_labels(without_side_settings(table, reading))


def _widest(rows: Sequence[Sequence[str]], separator: str, shape: Shape) -> int:
    """The width of a table with no header. With commas, a longer row may be a number split in two."""
    return shape.width if separator == "," else max(map(len, rows), default=0)


def _field(number: int, name: str, unit: str, column: ColumnParser) -> Field:
    kind = Kind.NUMBER if column.numeric else column.kind
    units = tuple(column.units) or (unit,)
    return Field(number, name, kind, np.concatenate(column.parts), units, column.unreadable)


def _remarks(text: Text, separator: str, block: range, header: Header, reading: Reading) -> list[list[str]]:
    """The lines around the data. The user is told that they were skipped."""
    remarks = []
    for where, start, stop in ("above", 0, block.start), ("below", block.stop, len(text)):
        lines = {index: line for index, line in text.lines(start, stop) if line.strip(" \t,;")}
        skipped = [index for index in lines if index not in header.lines]
        if len(skipped) > 5 and not any(skipped[0] < index < skipped[-1] for index in header.lines):
            skipped = list(range(skipped[0], skipped[-1] + 1))
        reading.skip([index + 1 for index in skipped], f"{where} the data")
        remarks += [split(line, separator) for line in list(lines.values())[-500:]]
    if len(header.lines) > 1:
        reading.note(f"{reading.place} {header.lines[1] + 1} describes the columns, and is not data.")
    header_line = header.lines[0] + 1 if header.lines else 0
    reading.found |= {"header_line": str(header_line), "first_line": str(block.start + 1)}
    reading.found["last_line"] = str(block.stop)
    return remarks


def _show(text: Text, separator: str, block: range, header: Header, reading: Reading) -> None:
    """Preview both ends of the data, and what lies around them."""
    top = range(max(0, block.start - _PREVIEW_MARGIN), min(block.start + _PREVIEW_ROWS, len(text)))
    bottom = range(max(top.stop, block.stop - 20), min(block.stop + _PREVIEW_MARGIN, len(text)))
    reading.preview = []
    for index, line in (pair for part in (top, bottom) for pair in text.lines(part.start, part.stop)):
        is_data = index in block and not NO_CONTENT.match(line)
        role: Role = "data" if is_data else "header" if index in header.lines else "skipped"
        cells = [line[:300]] if role == "skipped" else split(line, separator)
        if role == "header":
            cells = list(header.names if index == header.lines[0] else header.units)
        reading.preview.append(PreviewLine(index + 1, role, cells))


def _runs_along_rows(text: Text, shape: Shape, block: range, reading: Reading) -> bool:
    if reading.options.layout != "auto":
        return reading.options.layout == "rows"
    values = len(shape.value_columns)
    if (len(block) == 1 and values >= 4) or (values >= 16 and values > 2 * len(block)):
        return True
    # Agencies often give each year or date a column.
    for _, line in text.lines(max(0, block.start - 1), block.start + 1):
        cells = split(line, shape.separator)
        years = [int(cell) for cell in cells if re.fullmatch(r"(18|19|20)\d\d", cell)]
        in_order = len(years) >= 8 and all(b == a + 1 for a, b in pairwise(years))
        if in_order or sum(kind_of(cell) is Kind.DATE for cell in cells) >= max(8, len(cells) / 2):
            return True
    return False


def _turned_table(text: Text, shape: Shape, block: range, reading: Reading) -> Table:
    options = reading.options
    lines = text.lines((options.first_line or 1) - 1, options.last_line or len(text))
    reading.check_size(1, len(block))
    rows, skipped = [], []
    for index, line in lines:
        reading.check_size(line.count(shape.separator) if shape.separator != " " else 1)
        cells = [] if NO_CONTENT.match(line) else split(line, shape.separator, whole=True)
        if 2 * sum(map(bool, cells)) > shape.width or (cells and index in block):
            rows.append(cells)
        elif line.strip():
            skipped.append(index + 1)
    reading.skip(skipped, "not part of the table")
    reading.note("The values run along the rows, so each row was read as a column.")
    reading.found["layout"], reading.place = "rows", "value"
    reading.options = options.replace(header_line=None, first_line=None, last_line=None)
    try:
        # An empty cell is a gap, which a blank line would not be.
        turned = "\n".join("\t".join(cells) or "NaN" for cells in zip_longest(*rows, fillvalue=""))
        if len(rows) == 1 and not rows[0][-1]:
            turned = turned.removesuffix("NaN")
        return table_from_text(text_from(turned, reading), reading, "\t", turned=True)
    finally:
        reading.options = options
