"""Text as numbered lines, held in pieces so that no single step on a large file takes long."""

import csv
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate

from mklgui.core.errors import Refusal
from mklgui.data.reading.record import MOST_COLUMNS, Reading

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " ", "none": "\x1f"}
# A spreadsheet's error values, such as #N/A, begin like comments.
COMMENT_MARK = r"(?:#(?!N/?[AV]\b|[A-Z/0]+[!?])|%|//|!|@)"
NO_CONTENT = re.compile(rf"[ \t,;|\u00a0]*$|[ \t]*{COMMENT_MARK}")

# With every encoding allowed, one degree sign in a file of numbers is taken for Chinese.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
_PIECE = 1 << 20
_LINE_ENDS = re.compile(r"[\r\n]+")
_QUOTED_CELL = re.compile(r'(?:^|(?<=[,;\t|]))"(?:[^"]|""){0,2000}"(?=[,;\t|\n])(.*)', re.M)


class Text:
    """Lines are counted from 0 here, and from 1 wherever the user sees them."""

    def __init__(self, pieces: Iterable[str]) -> None:
        self._pieces = list(pieces)
        self._starts = [0, *accumulate(piece.count("\n") for piece in self._pieces)]

    def __len__(self) -> int:
        return self._starts[-1]

    def pieces(self, start: int, stop: int) -> Iterator[tuple[int, str]]:
        """Stretches of whole lines that cover start to stop, each with the index of its first line."""
        for index in range(max(bisect_right(self._starts, start) - 1, 0), len(self._pieces)):
            first, end, piece = self._starts[index], self._starts[index + 1], self._pieces[index]
            if first >= stop or start >= stop:
                return
            if first < start or end > stop:
                kept = min(stop, end) - first
                piece = "\n".join(piece.split("\n", kept)[max(start - first, 0) : kept]) + "\n"
            yield max(first, start), piece

    def lines(self, start: int, stop: int) -> Iterator[tuple[int, str]]:
        for first, piece in self.pieces(start, stop):
            yield from enumerate(piece.split("\n")[:-1], first)

    def lines_backwards(self, start: int, stop: int) -> Iterator[tuple[int, str]]:
        for end in range(stop, start, -5000):
            yield from reversed(list(self.lines(max(start, end - 5000), end)))

    def sample(self, start: int, stop: int, size: int = 300) -> list[str]:
        """Lines with content, in short runs spread evenly from start to stop."""
        run = size // 10
        firsts = [start + (stop - start - run) * i // 9 for i in range(10)]
        spans = [(start, stop)] if stop - start <= size else [(first, first + run) for first in firsts]
        return [line for span in spans for _, line in self.lines(*span) if not NO_CONTENT.match(line)]


def decode(raw: bytes, reading: Reading) -> str:
    from charset_normalizer import from_bytes

    wanted = reading.options.encoding
    # The library ranks encodings as prose, which a table is not. Given one character to judge by, it takes
    # the first encoding that fits the whole file.
    encodings = [wanted] if wanted else _ENCODINGS
    match = from_bytes(raw, cp_isolation=encodings, steps=1, chunk_size=1, threshold=10.0).best()
    if match is None:
        raise Refusal(f"{reading.name} cannot be read in an encoding named {wanted}.", "encoding")
    reading.found["encoding"] = match.encoding
    return str(match)


def text_from(content: str, reading: Reading) -> Text:
    pieces, start, lines = [], 0, 0
    while start < len(content):
        reading.monitor.check()
        found = _LINE_ENDS.search(content, start + _PIECE)
        end = found.end() if found else len(content)
        pieces.append(_tidy(content[start:end]))
        start, lines = end, lines + pieces[-1].count("\n")
        # The margin is for titles and footers; the rows themselves are counted later.
        reading.check_size(lines - 10_000)
    return Text(pieces)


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
