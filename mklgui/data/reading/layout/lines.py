"""Text as numbered lines, split a piece at a time so that no single step on a large file takes long."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence

from mklgui.data.reading.record import MOST_COLUMNS, Reading

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " ", "none": "\x1f"}
# A spreadsheet's error values, such as #N/A, begin like comments.
COMMENT_MARK = r"(?:#(?!N/?[AV]\b|[A-Z/0]+[!?])|%|//|!|@)"
NO_CONTENT = re.compile(rf"[ \t,;|\u00a0]*$|[ \t]*{COMMENT_MARK}")

_PIECE = 1 << 20
_LINE_ENDS = re.compile(r"[\r\n]+")
_QUOTED_CELL = re.compile(r'(?:^|(?<=[,;\t|]))"(?:[^"]|""){0,2000}"(?=[,;\t|\n])(.*)', re.M)


class Text(list[str]):
    """Lines are counted from 0 here, and from 1 wherever the user sees them."""

    cells: Sequence[Sequence[float | str]] = ()
    """The cells of each line, where those are known: a sheet's numbers never pass through text."""

    @classmethod
    def of_cells(cls, rows: Iterable[Sequence[float | str]], reading: Reading) -> "Text":
        text, cells = cls(), []
        for row in rows:
            reading.monitor.check()
            cells.append(row)
            text.append("\t".join(map(spelt, row)))
        text.cells = cells
        return text

    def lines(self, start: int, stop: int, step: int = 1) -> Iterator[tuple[int, str]]:
        """With a step of -1, from the last to the first."""
        return ((index, self[index]) for index in range(start, min(stop, len(self)))[::step])

    def sample(self, start: int, stop: int, size: int = 300) -> list[str]:
        """Lines with content, in short runs spread evenly from start to stop."""
        run = size // 10
        firsts = [start + (stop - start - run) * i // 9 for i in range(10)]
        spans = [(start, stop)] if stop - start <= size else [(first, first + run) for first in firsts]
        return [line for span in spans for _, line in self.lines(*span) if not NO_CONTENT.match(line)]


def spelt(cell: float | str) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return '"' + cell.replace('"', '""') + '"' if '"' in cell else cell


def text_from(content: str, reading: Reading) -> Text:
    text, start = Text(), 0
    while start < len(content):
        reading.monitor.check()
        found = _LINE_ENDS.search(content, start + _PIECE)
        end = found.end() if found else len(content)
        text += _tidy(content[start:end]).split("\n")[:-1]
        start = end
        # The margin is for titles and footers; the rows themselves are counted later.
        reading.check_size(len(text) - 10_000)
    return text


def _tidy(piece: str) -> str:
    for old, new in ("\r\r\n", "\n"), ("\r\n", "\n"), ("\r", "\n"), ("\0", ""), ("\x1a", ""), ("\ufeff", ""):
        if old[0] in piece:
            piece = piece.replace(old, new)
    if not piece.endswith("\n"):
        piece += "\n"
    while '"' in piece and "\n" in "".join(piece.split('"')[1::2]):
        piece, before = _QUOTED_CELL.sub(_on_one_line, piece), piece
        if piece == before:
            break
    return piece


def _on_one_line(found: re.Match[str]) -> str:
    """Line breaks inside a quoted cell move to the end of its record, which keeps later line numbers."""
    return found[0].replace("\n", " ") + "\n" * found[0].count("\n")


def split(line: str, separator: str, *, whole: bool = False) -> list[str]:
    """The cells of a line. Unless `whole`, a very long line gives only enough of them to judge it by."""
    if not whole:
        line = line[:40_000]
    if separator == " ":
        line = line.replace("\t", " ").strip(" ")
    if '"' in line:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    else:
        cells = [cell for cell in line.split(separator) if cell or separator != " "]
    cells = [cell.strip() for cell in (cells if whole else cells[: MOST_COLUMNS + 1])]
    return [cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == "'" else cell for cell in cells]
