"""The names and units of the columns, from the lines above the data."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from mklgui.core.errors import Refusal
from mklgui.data.reading.cells import Kind, kind_of
from mklgui.data.reading.layout.block import Shape
from mklgui.data.reading.layout.lines import COMMENT_MARK, Text, split
from mklgui.data.reading.record import Reading, quoted
from mklgui.data.reading.words import BRACKETED, COUNTER_WORDS, UNIT, names_time, words_of

Span = tuple[int, int]

_LINES_SEARCHED = 6
_COMMENT_START = re.compile(rf"^\s*{COMMENT_MARK}+")
_PROSE = re.compile(r"^\s*@|[a-z]{2}[.:]$| (the|from|with|for|and|is|are|was|by) ")
_MORE_OFTEN_NAMES = ("year", "day", "count")
_FIELD_FORMAT = re.compile(r"\d+[sdn]|-+")


@dataclass(frozen=True)
class Header:
    names: Sequence[str] = ()
    units: Sequence[str] = ()
    lines: Sequence[int] = ()
    """The line of names, then the line of units if there is one."""


def find_header(text: Text, shape: Shape, start: int, spans: Sequence[Span], reading: Reading) -> Header:
    """`spans` are the columns' places along the line, where spaces align them."""
    wanted = reading.options.header_line
    if wanted == 0:
        return Header()
    if wanted and wanted > start:
        raise Refusal(f"The header line, {wanted}, must come before the data.", "header_line")
    above = "\n".join(text[:start])
    if not wanted and (legends := re.findall(r'^@ *s(\d+) legend "(.*)"', above, re.M)):
        # Grace, and so GROMACS, names each series after the first column on a line of its own.
        label, given = re.findall(r'xaxis +label "(.*)"', above), dict(legends)
        return Header(["".join(label[:1]), *(given.get(str(i), "") for i in range(shape.width - 1))])
    top = wanted - 1 if wanted else 0
    candidates: dict[int, list[str]] = {}
    plain_found = False
    for index, line in islice(text.lines(top, start, -1), None if wanted else _LINES_SEARCHED):
        if line.strip("-=_*#%+:|,; \t"):
            cells, is_comment = _headings(line, shape, spans), bool(_COMMENT_START.match(line))
            # Any sentence splits into words, so a comment names the columns only from just above them.
            is_remark = plain_found or (shape.separator == " " and (start - index > 3 or _PROSE.search(line)))
            if wanted or (_could_head(cells, line, shape) and not (is_comment and is_remark)):
                candidates[index] = cells
                plain_found |= not is_comment and _merit(cells, shape) > 0.5
            elif plain_found:
                break
        elif candidates and not wanted and not line.strip(",; \t"):
            break
    if wanted:
        best = top
    elif candidates:
        # Of two lines that are much alike, the nearer to the data is the header.
        best = max(candidates, key=lambda index: _merit(candidates[index], shape) + 0.15 * index)
    else:
        return Header()
    names = _matched_to_columns(candidates.get(best, []), shape, best, reading)
    below = candidates.get(best + 1, [])
    if len(below) > shape.value_columns[-1] and _share_of_units(below, shape) >= 0.25:
        return Header(names, [_as_unit(cell) for cell in below], (best, best + 1))
    return Header(names, (), (best,))


def _headings(line: str, shape: Shape, spans: Sequence[Span]) -> list[str]:
    line = _COMMENT_START.sub(lambda mark: re.sub(r"\S", " ", mark[0]), line)
    cells = split(line, shape.separator)
    if shape.separator != " ":
        while len(cells) > shape.width and not cells[-1]:
            cells.pop()
        return cells
    words = re.findall(r"[^\s(\[]\S*(?: [(\[][^)\]]*[)\]])?|[(\[][^)\]]*[)\]]", line)
    phrases = list(re.finditer(r"\S+(?: \S+)*", line))
    unlabelled = words[1:] if words and words[0].endswith(":") else words
    is_quoted = '"' in line or line.lstrip().startswith("'")
    for attempt in (cells if is_quoted else [], unlabelled, [phrase[0] for phrase in phrases]):
        if len(attempt) == shape.width:
            return attempt
    return _by_position(phrases, spans) or [word.strip('"') for word in unlabelled]


def _by_position(phrases: Sequence[re.Match[str]], spans: Sequence[Span]) -> list[str]:
    """Headings that stand over some of the columns, or nothing if they do not line up."""
    cells = [""] * len(spans)
    for phrase in phrases:
        under = [i for i, (left, right) in enumerate(spans) if phrase.start() < right and left < phrase.end()]
        if len(under) != 1 or cells[under[0]]:
            return []
        cells[under[0]] = phrase[0]
    return cells if len(phrases) > 1 else []


def _could_head(cells: Sequence[str], line: str, shape: Shape) -> bool:
    filled = [cell for cell in cells if cell]
    if not filled or filled[0].endswith(":") or filled[0].startswith(("```", "sep=")):
        return False
    if shape.width == 1 and len(cells) == 1:
        is_remark = _COMMENT_START.match(line) and len(cells[0].split()) > 3
        return not is_remark and ": " not in cells[0] and kind_of(cells[0]) is not Kind.NUMBER
    if shape.width == 2 and shape.separator == " " and re.fullmatch(r'"[^" ]+"', line):
        # R quotes the name of its one column, and writes none over the row labels.
        return True
    only_numbers = all(kind_of(cell) is Kind.NUMBER for cell in filled)
    is_spaced = shape.separator == " "
    if (is_spaced and len(cells) > shape.width) or (only_numbers and (is_spaced or all(cells))):
        return False
    is_wide = len(cells) >= max(min(2, shape.width), shape.value_columns[-1])
    return is_wide and (len(filled) > 1 or len(cells) == shape.width)


def _merit(cells: Sequence[str], shape: Shape) -> float:
    """How much a line is like the names, as against units, group titles or settings."""
    over_values = [cells[i] for i in shape.value_columns if i < len(cells)]
    named = {cell for cell in over_values if kind_of(cell) not in (Kind.EMPTY, Kind.NUMBER, Kind.DATE)}
    dated = any(kind_of(cell) is Kind.DATE for cell in cells)
    timed = not dated and any(names_time(cell) and not UNIT.fullmatch(cell) for cell in named)
    share = len(named) / len(shape.value_columns)
    return share + 0.5 * (timed and len(named) > 1) - 0.75 * _share_of_units(cells, shape)


def _share_of_units(cells: Sequence[str], shape: Shape) -> float:
    filled = [cells[i] for i in shape.value_columns if i < len(cells) and cells[i]]
    units = [c for c in filled if any(form.fullmatch(c) for form in (UNIT, BRACKETED, _FIELD_FORMAT))]
    return sum(cell.lower() not in _MORE_OFTEN_NAMES for cell in units) / max(len(filled), 1)


def _as_unit(cell: str) -> str:
    return "" if _FIELD_FORMAT.fullmatch(cell) or kind_of(cell) is Kind.NUMBER else cell.strip("()[]")


def _matched_to_columns(names: list[str], shape: Shape, line: int, reading: Reading) -> list[str]:
    """Mend a header that is one name short."""
    if len(names) != shape.width - 1 or not names:
        return names
    dates = [index for index, kind in enumerate(shape.kinds) if kind is Kind.DATE]
    if shape.separator == " " and len(dates) == 2:
        return [*names[: dates[1]], "", *names[dates[1] :]]
    names_first = names_time(names[0]) or bool(COUNTER_WORDS.intersection(words_of(names[0])))
    if shape.separator == "," and names_first and shape.kinds[-2:] == (Kind.NUMBER, Kind.NUMBER):
        cause = f"The rows have more cells than line {line + 1} has names, so a comma may stand inside the"
        fix = "Save the file with another separator, or give 0 as the header line."
        raise Refusal(f"{cause} numbers under {quoted(names[-1])}. {fix}", "header_line")
    # R writes no name over the row labels.
    return names if names_first and dates != [1] else ["", *names]


def aligned_spans(lines: Sequence[str], width: int) -> list[Span]:
    """Each column's place along the line, if spaces keep the columns aligned."""
    used = bytearray(max(map(len, lines), default=0))
    for line in lines:
        for word in re.finditer(r"\S+", line):
            used[word.start() : word.end()] = b"x" * len(word[0])
    spans = [found.span() for found in re.finditer(b"x+", used)]
    return spans if len(spans) == width else []
