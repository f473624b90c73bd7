"""Both ends of a file's data, and what lies around them, as a reading saw them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from mklgui.data.reading.layout.lines import NO_CONTENT, SEPARATORS, split
from mklgui.data.reading.record import Reading

_ROWS, _LAST_ROWS, _MARGIN = 200, 20, 200


@dataclass(frozen=True)
class PreviewLine:
    number: int
    role: Literal["header", "data", "skipped"]
    cells: Sequence[str]


def preview_of(reading: Reading) -> list[PreviewLine]:
    if reading.arrays:
        rows = range(min(_ROWS, len(reading.arrays[0])))
        return [PreviewLine(row + 1, "data", [str(cells[row]) for cells in reading.arrays]) for row in rows]
    header, first, last = (int(reading.found.get(f"{name}_line", 0)) for name in ("header", "first", "last"))
    separator = SEPARATORS[reading.found.get("separator", "none")]
    top = range(max(1, first - _MARGIN), min(first + _ROWS, len(reading.lines) + 1))
    numbers = [*top, *range(max(top.stop, last - _LAST_ROWS), min(last + _MARGIN, len(reading.lines)) + 1)]
    skipped = np.isin(numbers, np.concatenate([[0], *reading.skipped]))
    preview = []
    for number, is_skipped in zip(numbers, skipped, strict=True):
        line = reading.lines[number - 1]
        if number == header:
            preview.append(PreviewLine(number, "header", reading.headings))
        elif header and number == header + 1 < first and not is_skipped and line.strip():
            preview.append(PreviewLine(number, "header", split(line, separator)))
        elif first <= number <= last and not NO_CONTENT.match(line):
            preview.append(PreviewLine(number, "skipped" if is_skipped else "data", split(line, separator)))
        else:
            preview.append(PreviewLine(number, "skipped", [line[:300]]))
    return preview
