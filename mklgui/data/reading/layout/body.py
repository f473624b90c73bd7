"""The rows of data, parsed by pandas a piece at a time, with cells it cannot read looked at one by one."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mklgui.core.arrays import Integers
from mklgui.core.errors import Refusal
from mklgui.data.reading.cells import FOOTNOTE_MARK, Kind, is_missing, read_number
from mklgui.data.reading.layout.header import Span
from mklgui.data.reading.layout.lines import COMMENT_MARK, NO_CONTENT, Text, spelt
from mklgui.data.reading.record import Reading

_MAY_LACK_CONTENT = re.compile(rf"\n[ \t,;|\u00a0]*(?:\n|{COMMENT_MARK})")
_COMMA_AS_POINT = str.maketrans(",.", ".,")
_CELLS_IN_A_PIECE = 100_000
_USUAL_GAPS = ["", "NaN", "nan", "NA"]


@dataclass
class ColumnParser:
    """Gathers one column."""

    kind: Kind
    mark: str = "."
    parts: list[NDArray[Any]] = field(default_factory=list)
    unreadable: dict[int, str] = field(default_factory=dict)
    units: Counter[str] = field(default_factory=Counter)
    footnoted_lines: list[int] = field(default_factory=list)

    @property
    def numeric(self) -> bool:
        return self.kind in (Kind.NUMBER, Kind.EMPTY)

    def add(self, cells: "pd.Series[Any]", lines: Integers) -> None:
        if not self.numeric:
            texts = cells.to_numpy(object, na_value="")
            self.parts.append(np.array([c.strip() if type(c) is str else spelt(c) for c in texts], object))
            return
        is_plain = cells.dtype.kind in "fiu"
        values = cells.to_numpy(np.float64, copy=True) if is_plain else self._read(cells, lines)
        for row in np.flatnonzero(np.isinf(values)):
            self.unreadable[int(lines[row])], values[row] = str(cells.iloc[row]), np.nan
        self.parts.append(values)

    def _read(self, cells: "pd.Series[Any]", lines: Integers) -> NDArray[np.float64]:
        plain = texts = (cells.astype(str) if cells.dtype == bool else cells).to_numpy(object, na_value="")
        if self.mark == ",":
            plain = np.array([c.translate(_COMMA_AS_POINT) if type(c) is str else c for c in texts], object)
        values = np.array(pd.to_numeric(plain, errors="coerce"), np.float64)
        for row in np.flatnonzero(np.isnan(values)).tolist():
            cell = str(texts[row]).strip()
            if number := read_number(cell, self.mark):
                values[row] = number[0]
                if number[1]:
                    self.units[number[1]] += 1
                if FOOTNOTE_MARK.search(cell):
                    self.footnoted_lines.append(int(lines[row]))
            elif cell:
                self.unreadable[int(lines[row])] = cell
        return values


@dataclass
class Body:
    separator: str
    columns: Sequence[ColumnParser]
    spans: Sequence[Span]
    reading: Reading
    blank_lines: list[int] = field(default_factory=list)
    has_empty_rows: bool = False
    """Whether any of the blank lines has separators."""
    comment_lines: list[int] = field(default_factory=list)
    overlong_lines: list[int] = field(default_factory=list)
    """Lines with a number past the last column."""
    short_lines: list[int] = field(default_factory=list)
    """Lines that lack a cell, where nothing shows which."""

    def parse(self, text: Text, block: range) -> Integers:
        """Fill the columns, and return the line that each row came from."""
        all_lines, width = [], len(self.columns)
        for first in block[:: (size := _CELLS_IN_A_PIECE // width)]:
            self.reading.monitor.report("Reading", (first - block.start) / len(block))
            lines = np.arange(first, stop := min(first + size, block.stop)) + 1
            piece = "\n".join(text[first:stop]) + "\n"
            if _MAY_LACK_CONTENT.search("\n" + piece):
                piece, lines = self._with_content(piece, lines)
            if text.cells:
                frame = pd.DataFrame([text.cells[int(n) - 1] for n in lines])
                frame = frame.reindex(columns=range(width + 1))
            else:
                frame = self._frame(piece, len(lines))
            if self.separator == " " and frame[width - 1].isna().any():
                frame = self._frame(self._realigned(piece, lines), len(lines))
            for index, column in enumerate(self.columns):
                column.add(frame[index], lines)
            spare = zip((cells := frame[width].dropna().astype(str)).index, cells.str.strip(), strict=True)
            self.overlong_lines += [lines[i] for i, c in spare if not is_missing(c) and read_number(c, ".")]
            all_lines.append(lines)
        return np.concatenate(all_lines)

    def _with_content(self, piece: str, lines: Integers) -> tuple[str, Integers]:
        kept = {}
        for number, line in zip(lines.tolist(), piece.split("\n"), strict=False):
            if not NO_CONTENT.match(line):
                kept[number] = line
            elif line.strip(" \t,;|\u00a0"):
                self.comment_lines.append(number)
            else:
                self.blank_lines.append(number)
                self.has_empty_rows |= self.separator != " " and self.separator in line
        return "".join(f"{line}\n" for line in kept.values()), np.array(list(kept), np.int64)

    def _realigned(self, piece: str, lines: Integers) -> str:
        """Put a mark in each blank cell of aligned columns, so that the later cells do not shift left."""
        rows = piece.split("\n")
        for index, number in enumerate(lines.tolist()):
            if len(rows[index].split()) >= len(self.columns):
                continue
            cells = [rows[index][left:right].strip() for left, right in self.spans]
            if [cell for cell in cells if cell] == rows[index].split():
                rows[index] = " ".join(cell or "NaN" for cell in cells)
            else:
                self.short_lines.append(number)
        return "\n".join(rows)

    def _frame(self, piece: str, rows: int) -> pd.DataFrame:
        """One column more than expected is read, to catch rows that are too long."""
        indices = list(range(len(self.columns) + 1))
        marks = Counter(column.mark for column in self.columns if column.numeric)
        mark = "," if marks[","] > marks["."] and self.separator != "," else "."
        native = [i for i, column in enumerate(self.columns) if column.numeric and column.mark == mark]
        content = (self.separator.join(map(str, indices)) + "\n" + piece).encode(errors="replace")
        # A quotation mark that is never closed would swallow the lines after it.
        for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_NONE):
            try:
                frame: pd.DataFrame = pd.read_csv(  # type: ignore[call-overload]
                    io.BytesIO(content),
                    sep=r"\s+" if self.separator == " " else self.separator,
                    header=0,
                    names=indices,
                    usecols=indices,
                    index_col=False,
                    dtype={index: object for index in indices if index not in native},
                    decimal=mark,
                    quoting=quoting,
                    keep_default_na=False,
                    na_values={index: _USUAL_GAPS if index in native else [""] for index in indices},
                    skipinitialspace=True,
                    skip_blank_lines=False,
                    low_memory=False,
                )
            except (pd.errors.ParserError, OverflowError):
                continue
            if len(frame) == rows:
                return frame
        raise Refusal(f"The lines of {self.reading.name} could not be split into cells.", "separator")
