"""Which separator, and which decimal mark, make the most sense of the text."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from mklgui.data.reading.cells import NUMERIC, VALUES, Kind, decimal_votes, kind_of
from mklgui.data.reading.layout.lines import NO_CONTENT, SEPARATORS, Text, split
from mklgui.data.reading.record import Reading, quoted

_NEVER_IN_A_NUMBER = ("tab", "semicolon", "bar")
_GLUED = re.compile(r"\S,[-+.\d]")


def find_separator(text: Text, sample: Sequence[str], reading: Reading) -> str:
    """The name of the separator."""
    if reading.options.separator != "auto":
        return reading.options.separator
    everything = "".join(sample) + " \x1f"
    fits = {name: _fit(sample, mark) for name, mark in SEPARATORS.items() if mark in everything}
    most_lines, best = (max(column) for column in zip(*fits.values(), strict=True))
    if not most_lines:
        raise reading.no_numbers()
    for name in _NEVER_IN_A_NUMBER:
        if name in fits and fits[name][0] >= 0.9 * most_lines:
            return name
    # Splitting at spaces may glue a number to the cell before it, as in "9 PM,3.5".
    glued = (any(_GLUED.search(c) and kind_of(c) is Kind.TEXT for c in split(line, " ")) for line in sample)
    if "comma" in fits and fits["comma"][0] >= 0.9 * most_lines and 2 * sum(glued) > len(sample):
        return "comma"
    tied = [name for name, (_, share) in fits.items() if share >= 0.98 * best]
    if "none" in tied and len(tied) > 1 and _is_one_column(text, SEPARATORS[tied[0]], reading):
        return "none"
    return tied[0]


def _fit(sample: Sequence[str], separator: str) -> tuple[int, float]:
    """How many lines split into equal rows with numbers, and how much of those lines is then values."""
    lines: Counter[int] = Counter()
    shares: dict[int, float] = {}
    for line in sample:
        cells = split(line, separator)
        if (len(cells) > 1 or separator == SEPARATORS["none"]) and any(kind_of(c) in NUMERIC for c in cells):
            sizes = [sum(map(str.isalnum, cell)) for cell in cells]
            read = sum(size for size, cell in zip(sizes, cells, strict=True) if kind_of(cell) in VALUES)
            lines[len(cells)] += 1
            shares[len(cells)] = shares.get(len(cells), 0.0) + read / sum(sizes)
    width = max(shares, key=shares.__getitem__, default=0)
    return lines[width], shares.get(width, 0.0)


def _is_one_column(text: Text, separator: str, reading: Reading) -> bool:
    """Whether lines such as "12,5" or "1 250" hold one number each, not two."""
    lines = [line for _, line in text.lines(0, 500) if not NO_CONTENT.match(line)]
    if lines[:1] == [f"{separator}0"]:
        # pandas' heading for an index and an unnamed series.
        return False
    is_data = [kind_of(line.strip()) in NUMERIC for line in lines]
    rows = [split(line, separator) for line, data in zip(lines, is_data, strict=True) if data]
    firsts = [int(row[0]) for row in rows if row[0].isdecimal()]
    rises = {later - earlier for earlier, later in pairwise(firsts)}
    if len(firsts) == len(rows) and len(rises) == 1 and 0 not in rises:
        return False
    if not rows or any(row[0] == "-0" or re.match(r"0\d", row[-1]) for row in rows if len(row) > 1):
        return True
    if above := lines[: is_data.index(True)]:
        return len([cell for cell in split(above[-1], separator) if cell[:1] not in "(["]) < 2
    if separator == " ":
        return False
    example = quoted(lines[0])
    raise reading.ask(f"A line such as {example} could be one number or two.", "separator", ["none", "comma"])


def decimal_marks(columns: Sequence[Sequence[str]], separator: str, reading: Reading) -> list[str]:
    """The mark of each column of numbers: by its own cells, or failing that by those of the others."""
    if reading.options.decimal != "auto":
        return [{"point": ".", "comma": ","}[reading.options.decimal]] * len(columns)
    votes = [Counter(decimal_votes(cells)) for cells in columns]
    overall = sum(votes, Counter[str]())
    usual = overall.most_common(1)[0][0] if overall else _mark_without_votes(columns, separator, reading)
    reading.found["decimal"] = "point" if usual == "." else "comma"
    return [own.most_common(1)[0][0] if own else usual for own in votes]


def _mark_without_votes(columns: Sequence[Sequence[str]], separator: str, reading: Reading) -> str:
    """Every cell is like 1.234, 1,234 or 987. Fixed decimals would show in all cells, thousands in some."""
    for cells in columns:
        marked = [cell for cell in cells if "." in cell or "," in cell]
        if not marked:
            continue
        in_some = sum(cell.strip("0") != "" for cell in cells) - len(marked) > 0.1 * len(cells)
        if "." in marked[0] and not (in_some and separator != ","):
            return "."
        if "," in marked[0] and in_some != (separator == ";"):
            return "." if in_some else ","
        cause = f"The mark in numbers such as {quoted(marked[0])} could set off decimals or thousands."
        raise reading.ask(cause, "decimal", ["point", "comma"])
    return "."
