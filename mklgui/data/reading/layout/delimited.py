"""From lines of text to a table."""

import re
from itertools import pairwise, zip_longest

import numpy as np

from mklgui.core.errors import Refusal
from mklgui.data.reading.cells import NUMERIC, Kind, kind_of
from mklgui.data.reading.layout.block import Shape, column_kinds, find_block, usual_shape
from mklgui.data.reading.layout.body import Body, ColumnParser
from mklgui.data.reading.layout.header import Header, aligned_spans, find_header
from mklgui.data.reading.layout.lines import NO_CONTENT, SEPARATORS, Text, split
from mklgui.data.reading.layout.numbered_header import numbered_header
from mklgui.data.reading.layout.printed import named_by_labels
from mklgui.data.reading.layout.separators import decimal_marks, find_separator
from mklgui.data.reading.layout.stray_rows import without_side_settings, without_stray_rows
from mklgui.data.reading.record import Reading
from mklgui.data.reading.table import Field, Table, distinct_names
from mklgui.data.reading.words import names_time

_CELLS_SAMPLED = 15_000
_A_TABLE = 5
"""So many lines like the data, left out, may be a table of their own."""
_NUMBER = re.compile(r"\d+(?:\.\d+)?(?:e[-+]?\d+)?", re.I)


def table_from_text(text: Text, reading: Reading, separator: str | None = None) -> Table:
    options, turned = reading.options, reading.place == "value"
    reading.lines = text
    stop = min(options.last_line or len(text), len(text))
    start = max((options.first_line or 1) - 1, options.header_line or 0)
    if start >= stop and len(text):
        setting = "first_line" if options.first_line else "header_line"
        raise Refusal(f"The data cannot start at {reading.place} {start + 1} and end at {stop}.", setting)
    sample = text.sample(start, stop)
    if separator is None:
        separator = SEPARATORS[find_separator(text, sample, reading)]
    reading.found["separator"] = next(name for name in SEPARATORS if SEPARATORS[name] == separator)
    shape = usual_shape(sample, separator)
    if shape is None or not (block := find_block(text, shape, reading)):
        raise reading.no_numbers()
    if not turned and _runs_along_rows(text, shape, block, reading):
        return _turned_table(text, shape, block, reading)
    reading.check_size(len(block), shape.width)
    if numbered := None if turned else numbered_header(text, shape, block, reading):
        block = block[1:]

    size = min(600, max(50, _CELLS_SAMPLED // shape.width))
    lines = [line for line in text.sample(block.start, block.stop, size) if shape.fits(line, short=True)]
    spans = aligned_spans(lines, shape.width) if separator == " " else []
    header = numbered or find_header(text, shape, block.start, spans, reading)
    rows = [split(line, separator) for line in lines]
    # With commas and no header, a longer row may be a number split in two.
    width = max(shape.width, len(header.names) or max(map(len, rows), default=0) * (separator != ","))
    reading.headings = names = distinct_names(header.names, width)
    remarks = _remarks(text, shape, block, header, reading)

    written = zip_longest(*text.cells[block.start : block.stop][:size] or rows, [""] * width)
    numbers = [[c for c in cells if isinstance(c, str) and kind_of(c) in NUMERIC] for cells in written]
    marks = decimal_marks(numbers, separator, reading)
    columns = list(map(ColumnParser, column_kinds(rows, width, options.marks), marks))
    body = Body(separator, columns, spans, reading)
    # In a single column, a blank line under the heading may be an empty first value.
    first = header.lines[-1] + 1 if width == 1 and header.lines and not options.first_line else block.start
    only_blank = not "".join(text[first : block.start]).strip()
    row_lines = body.parse(text, range(first, block.stop) if only_blank else block)
    units = [*header.units, *[""] * width]
    fields = [_field(i + 1, names[i], units[i], column) for i, column in enumerate(columns)]
    blanks = np.array(body.blank_lines, np.int64)
    table = Table(fields, row_lines, remarks, blanks, (), width == 1 or body.has_empty_rows)
    table = without_stray_rows(table, shape, body, reading)
    return named_by_labels(without_side_settings(table, text[block.start :][:40], separator, reading))


def _field(number: int, name: str, unit: str, column: ColumnParser) -> Field:
    kind = Kind.NUMBER if column.numeric else column.kind
    units = tuple(column.units) or (unit,)
    return Field(number, name, kind, np.concatenate(column.parts), units, column.unreadable)


def _remarks(text: Text, shape: Shape, block: range, header: Header, reading: Reading) -> list[list[str]]:
    """The lines around the data. The user is told that they were skipped, or asked if they look like data."""
    options, after, found = reading.options, (block.stop, len(text)), reading.found
    found |= {"first_line": str(block.start + 1), "last_line": str(block.stop)}
    found["header_line"] = str(header.lines[0] + 1 if header.lines else 0)
    remarks, count = [], max(2, len(_NUMBER.findall(text[block.start])))
    for where, setting, ends in ("above", "first_line", (0, block.start)), ("below", "last_line", after):
        lines = {index + 1: line for index, line in text.lines(*ends) if line.strip(" \t,;")}
        skipped = [number for number in lines if number - 1 not in header.lines]
        if not (getattr(options, setting) or options.first_line or options.header_line):
            fitting = [n for n in skipped if not NO_CONTENT.match(lines[n]) and shape.fits(lines[n])]
            spoilt = [n for n in skipped if n in (block.start, block.stop + 1) and _is_only(count, lines[n])]
            if like := fitting if len(fitting) >= _A_TABLE else spoilt:
                cause = f"What lies {where} the data looks like data too, on {reading.places(like)}."
                raise reading.ask(cause, setting, [found[setting], like[0 if where == "above" else -1]])
        if len(skipped) > 5 and not any(skipped[0] <= index < skipped[-1] for index in header.lines):
            skipped = list(range(skipped[0], skipped[-1] + 1))
        reading.skip(skipped, f"{where} the data")
        remarks += [split(line, shape.separator) for line in list(lines.values())[-500:]]
    if len(header.lines) > 1:
        reading.note(f"{reading.place} {header.lines[1] + 1} describes the columns, and is not data.")
    return remarks


def _is_only(numbers: int, line: str) -> bool:
    """Whether a line has so many numbers, and no words."""
    rest, count = _NUMBER.subn("", line)
    return count >= numbers and not NO_CONTENT.match(line) and not any(map(str.isalpha, rest))


def _runs_along_rows(text: Text, shape: Shape, block: range, reading: Reading) -> bool:
    if reading.options.layout != "auto":
        return reading.options.layout == "rows"
    values = len(shape.value_columns)
    # Agencies often give each year or date a column.
    for _, line in text.lines(max(0, block.start - 1), block.start + 1):
        cells = split(line, shape.separator)
        years = [int(cell) for cell in cells if re.fullmatch(r"(18|19|20)\d\d", cell)]
        in_order = len(years) >= 8 and all(b == a + 1 for a, b in pairwise(years))
        if in_order or sum(kind_of(cell) is Kind.DATE for cell in cells) >= max(8, len(cells) / 2):
            return True
    heading = "".join(split(text[block.start - 1], shape.separator)[:1]) if block.start else ""
    if len(block) > 2 and (Kind.DATE in shape.kinds or (names_time(heading) and shape.kinds[0] in NUMERIC)):
        return False
    if values > 2 * len(block) >= 32:
        raise reading.ask("The table is far wider than it is long.", "layout", ["rows", "columns"])
    return (len(block) == 1 and values >= 4) or (values >= 16 and values > 2 * len(block))


def _turned_table(text: Text, shape: Shape, block: range, reading: Reading) -> Table:
    options = reading.options
    lines = text.lines((options.first_line or 1) - 1, options.last_line or len(text))
    reading.check_size(1, len(block))
    rows, skipped = [], []
    for index, line in lines:
        reading.check_size(line.count(shape.separator) if shape.separator != " " else 1)
        cells = [] if NO_CONTENT.match(line) else split(line, shape.separator, whole=True)
        if 2 * sum(map(bool, cells)) > shape.width or (cells and index in block):
            rows.append(text.cells[index] if text.cells else cells)
        elif line.strip():
            skipped.append(index + 1)
    reading.skip(skipped, "not part of the table")
    reading.note("The values run along the rows, so each row was read as a column.")
    reading.found["layout"], reading.place = "rows", "value"
    # An empty cell is a gap, which a blank line would not be.
    turned = [cells if {*cells} != {""} else ["NaN"] for cells in zip_longest(*rows, fillvalue="")]
    turned = turned[: -1 if len(rows) == 1 and rows[0][-1] == "" else None]
    reading.options = options.replace(header_line=None, first_line=None, last_line=None)
    table = table_from_text(Text.of_cells(turned, reading), reading, "\t")
    reading.options = options
    return table
