"""Where the rows of data begin and end, among titles, settings and footers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from mklgui.core.errors import Refusal
from mklgui.data.reading.cells import NUMERIC, VALUES, Kind, kind_of
from mklgui.data.reading.layout.lines import NO_CONTENT, Text, split
from mklgui.data.reading.record import Reading

_MOST_OTHER_LINES = 50_000
_SURELY_DATA = 25
"""So many fitting lines in a row are not a title or a footer."""


@dataclass(frozen=True)
class Shape:
    """What the usual row of data looks like."""

    separator: str
    kinds: tuple[Kind, ...]

    @property
    def width(self) -> int:
        return len(self.kinds)

    @property
    def value_columns(self) -> list[int]:
        return [index for index, kind in enumerate(self.kinds) if kind in VALUES]

    def kinds_in(self, line: str) -> list[Kind]:
        return [kind_of(cell) for cell in split(line, self.separator)]

    def fits(self, line: str, *, short: bool = False) -> bool:
        """Whether a line is a row of data, perhaps with some cells missing or spoilt, or even `short`."""
        kinds = self.kinds_in(line)
        pairs = [(self.kinds[i], kinds[i]) for i in self.value_columns if i < len(kinds)]
        found = [kind for _, kind in pairs]
        if not pairs or not line.strip("-–—=_ \t,;|:+"):
            return short and len(kinds) == self.width and set(found) == {Kind.MISSING}
        same_width = len(kinds) >= self.width and self.separator != " "
        if Kind.DATE in self.kinds:
            dated = (Kind.DATE, Kind.DATE) in pairs
            return dated and (same_width or Kind.TEXT not in found)
        if len(pairs) < len(self.value_columns) and not (short and len(pairs) > 1):
            return False
        good = sum(kind in (usual, Kind.NUMBER, Kind.MISSING) for usual, kind in pairs)
        if Kind.TEXT in found or Kind.DATE in found:
            mostly_good = (
                2 * good >= len(found) if same_width else len(kinds) == self.width and 2 * good > len(found)
            )
            return mostly_good and found[0] is Kind.NUMBER
        return good > 0 or (short and found == [Kind.DOUBTFUL]) or line.strip() == '""'

    def could_name(self, line: str) -> bool:
        """Whether a line could be the columns' headings."""
        kinds = [kind for kind in self.kinds_in(line) if kind is not Kind.EMPTY]
        enough = len(kinds) >= min(2, self.width) and 2 * len(kinds) > len(self.value_columns)
        return enough and 2 * kinds.count(Kind.TEXT) > len(kinds)


def usual_shape(sample: Sequence[str], separator: str) -> Shape | None:
    weights: dict[tuple[Kind, ...], float] = {}
    for line in sample:
        kinds = [kind_of(cell) for cell in split(line, separator)]
        while kinds and kinds[-1] is Kind.EMPTY:
            kinds.pop()
        if any(kind in NUMERIC for kind in kinds):
            values = sum(kind in VALUES for kind in kinds)
            # Lines of settings or prose hold numbers too, but among more words.
            weight = values / (values + kinds.count(Kind.TEXT))
            weights[tuple(kinds)] = weights.get(tuple(kinds), 0.0) + weight
    return Shape(separator, max(weights, key=weights.__getitem__)) if weights else None


def column_kinds(rows: Sequence[Sequence[str]], width: int, marks: Sequence[str]) -> list[Kind]:
    """NUMBER, DATE, TEXT or EMPTY for each column, by what most of its cells are, `marks` aside."""
    kinds = []
    for index in range(width):
        cells = (row[index].lstrip("<>≤≥= ") for row in rows if index < len(row) and row[index] not in marks)
        counts = Counter(map(kind_of, cells))
        numbers = counts[Kind.NUMBER] + counts[Kind.QUANTITY]
        # Numbers count for more, so that a column with many notes in it stays numeric.
        votes = {Kind.EMPTY: 0, Kind.NUMBER: 3 * numbers, Kind.DATE: 3 * counts[Kind.DATE]}
        votes[Kind.TEXT] = counts[Kind.TEXT] + counts[Kind.DOUBTFUL]
        kinds.append(max(votes, key=votes.__getitem__))
    return kinds


def find_block(text: Text, shape: Shape, reading: Reading) -> range:
    """The lines of data."""
    options = reading.options
    stop = min(options.last_line or len(text), len(text))
    if options.first_line:
        start = options.first_line - 1
    else:
        top = options.header_line or 0
        start = _outer_edge(text.lines(top, stop), shape, set(), reading, from_end=False)
        start = stop if start < 0 else _with_spoilt_rows(text, shape, top, start)
    if options.last_line:
        return range(start, stop)
    above = {line for _, line in text.lines(max(0, start - 100), start)}
    return range(start, 1 + _outer_edge(text.lines(start, stop, -1), shape, above, reading, from_end=True))


@dataclass
class _Run:
    edge: int
    set_apart: bool
    """Whether headings or much other text lie between this run and the one before it."""
    length: int = 0


def _outer_edge(
    lines: Iterable[tuple[int, str]], shape: Shape, seen: set[str], reading: Reading, *, from_end: bool
) -> int:
    """The first line of data in the order given, or -1. `seen` lines are repeats, which divide nothing."""
    runs: list[_Run] = []
    between: list[str] = []
    for index, line in lines:
        reading.monitor.check()
        if NO_CONTENT.match(line):
            continue
        if not shape.fits(line, short=from_end):
            between.append(line)
            if len(between) > _MOST_OTHER_LINES:
                end, setting = ("end", "last_line") if from_end else ("start", "first_line")
                raise Refusal(f"Over {_MOST_OTHER_LINES:,} lines at the {end} are not rows of data.", setting)
            continue
        if between or not runs:
            new = [other for other in between if other not in seen]
            headed = any(map(shape.could_name, new[:4]))
            if shape.width == 1 and runs and runs[-1].length > (1 if from_end else 2):
                # In a single column, a spoilt value looks just like a heading.
                headed = False
            runs.append(_Run(index, headed or len(new) > 3))
            seen.update(between)
            between = []
        runs[-1].length += 1
        if runs[-1].length >= _SURELY_DATA:
            break
    if not runs:
        return -1
    main = max(range(len(runs)), key=lambda number: (runs[number].length, number * (not from_end)))
    while main > 0 and not runs[main].set_apart:
        main -= 1
    return runs[main].edge


def _with_spoilt_rows(text: Text, shape: Shape, top: int, start: int) -> int:
    """The start, moved up to take in spoilt rows that lie directly under the headings."""
    for index, line in islice(text.lines(top, start, -1), _SURELY_DATA):
        kinds = set(shape.kinds_in(line))
        if shape.could_name(line):
            return index + 1
        if NO_CONTENT.match(line) or not kinds <= {Kind.NUMBER, Kind.DOUBTFUL, Kind.EMPTY}:
            break
    return start
