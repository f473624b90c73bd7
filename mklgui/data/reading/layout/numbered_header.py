"""Headings that only number the columns, as pandas writes them: 0, or 0,1,2. They look like a row of data."""

import re
from collections.abc import Sequence

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.data.reading.cells import Kind, read_number
from mklgui.data.reading.layout.block import Shape
from mklgui.data.reading.layout.header import Header
from mklgui.data.reading.layout.lines import NO_CONTENT, Text, split
from mklgui.data.reading.record import Reading

_ROWS_JUDGED, _FEWEST_VALUES = 1000, 4
_HEADING = "the heading that pandas gives to unnamed columns"
_WHOLE = re.compile(r"-?\d+")
_PADDED = re.compile(r"-?\d+\.\d*0")
_ALL_17_DIGITS = re.compile(r"-?[1-9][\d.]{17}|-?0\.0*[1-9]\d{16}")


def numbered_header(text: Text, shape: Shape, block: range, reading: Reading) -> Header | None:
    """The first line of the block, if it is such a header. Where nothing tells, the user is asked."""
    options, start = reading.options, block.start
    if options.header_line is not None or options.first_line or len(block) < 2:
        return None
    if not all(NO_CONTENT.match(line) for _, line in text.lines(0, start)):
        return None
    first, *rows = (
        split(line, shape.separator)
        for _, line in text.lines(start, min(start + _ROWS_JUDGED, block.stop))
        if not NO_CONTENT.match(line)
    )
    filled = [index for index, cell in enumerate(first) if cell]
    labels = [first[index] for index in filled]
    if not _count_columns(labels):
        return None
    header = Header(first, (), (start,))
    if not first[0] and shape.kinds[0] is not Kind.EMPTY:
        # Nothing stands over the index.
        return header
    columns = [[row[index].replace(",", ".") for row in rows if index < len(row)] for index in filled]
    line = reading.places([start + 1])
    # A sheet's numbers have no spelling of their own.
    is_misspelt = reading.place == "line" and any(map(_never_bare, columns))
    doubtful = [
        (label, values)
        for label, values in zip(map(float, labels), map(_numbers, columns), strict=True)
        if len(values) >= _FEWEST_VALUES and not _leads_into(label, values)
    ]
    recurs = all(label in values for label, values in doubtful)
    # Three columns that match by chance are rare, except as 1, 2, 3 among small whole numbers.
    is_too_neat = bool(doubtful) and len(labels) > 2 and not (recurs and labels[0] == "1")
    if is_misspelt or is_too_neat or any(_stands_apart(*each) for each in doubtful):
        reading.note(f"{line} was read as {_HEADING}. If it is data, give 0 as the header line.")
        return header
    if not recurs:
        cause = f"{line} may be data or {_HEADING}. Header line 0 reads it as data."
        raise reading.ask(cause, "header_line", ["0", str(start + 1)])
    if doubtful:
        reading.note(f"{line} was read as data. If it is {_HEADING}, give {start + 1} as the header line.")
    return None


def _count_columns(labels: list[str]) -> bool:
    """Whether they are 0, 1, 2, … or 1, 2, 3, … A lone 1 is only a value."""
    numbers = [str(number) for number in range(len(labels) + 1)]
    return labels not in ([], ["1"]) and labels in (numbers[:-1], numbers[1:])


def _never_bare(cells: Sequence[str]) -> bool:
    """A program that writes 3.0 or 2.50, and never 3, would not write a value as a bare 0."""
    return not any(map(_WHOLE.fullmatch, cells)) and (any(map(_PADDED.fullmatch, cells)) or _by_python(cells))


def _by_python(cells: Sequence[str]) -> bool:
    """Python writes up to 17 digits but none to spare, unlike C's %.17g, which does write a bare 0."""
    longest = list(filter(_ALL_17_DIGITS.fullmatch, cells))
    return bool(longest) and all(cell.count(".") == 1 and repr(float(cell)) == cell for cell in longest)


def _numbers(cells: Sequence[str]) -> Floats:
    values = np.array([number[0] for cell in cells if (number := read_number(cell, "."))], np.float64)
    # Larger ones, and infinities, would overflow when squared.
    return values[np.abs(values) < 1e150]


def _stands_apart(label: float, values: Floats) -> bool:
    return bool(np.abs(values - label).min() > np.ptp(values) / 4)


def _leads_into(label: float, values: Floats) -> bool:
    """Whether the series is smooth, and would be as smooth with `label` before it."""
    differences = (np.abs(np.diff(np.r_[label, values[:15]], order)) for order in (1, 2, 3))
    first, *rest = min(differences, key=lambda each: each[1:].mean())
    return bool(np.mean(rest) <= values.std() / 2 and first <= 2 * max(rest))
