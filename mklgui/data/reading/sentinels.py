"""Numbers such as -99.99 that stand for a missing value, and cells that hold no number."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.data.reading.cells import is_missing, read_number
from mklgui.data.reading.record import Reading, listed, quoted
from mklgui.data.reading.table import Field, Table, whole_numbers

_NINES = [float(f"{'9' * whole}.{'9' * decimals}") for whole in range(2, 10) for decimals in range(5)]
_NEGATIVE = [-value for value in (*_NINES, 9.99, 9.999, 888, 8888, 7999, 6999, 32767, 32768, 1e30, 9.9e37)]
_CUSTOMARY = np.array([*_NEGATIVE, *_NINES, 32767, 65535, 1e20, 1e30, 1e36, 9.9e37, 9.91e37])
_PAST_A_LIMIT = re.compile(r"([<≤>≥])=? ?(.+)")
_SPEAKS_OF_GAPS = re.compile(r"missing|no.?data|fill.?value|invalid|fehl|^-9[9.]+$", re.I)


def without_sentinels(table: Table, reading: Reading, kept: tuple[int, ...] = ()) -> Table:
    """The table with NaN for each sentinel, outside the `kept` columns."""
    if (marks := reading.options.marks) == ["none"]:
        return table
    given = [number[0] for mark in marks if (number := read_number(mark, "."))]
    about_gaps = "\n".join(filter(_SPEAKS_OF_GAPS.search, map(" ".join, table.remarks)))
    declared = [float(n) for n in re.findall(r"(?<![\w.])(?:-\d+(?:\.\d+)?|99[9.]*9)", about_gaps)]
    fields = []
    for each in table.fields:
        reading.monitor.check()
        if each.numeric and each.number not in kept:
            each = _with_limits(each, table, reading)
            sentinels = [*given, *_sentinels(each.present(), declared)]
            if (marked := np.isin(each.cells, sentinels)).any():
                shown = listed([f"{value:.10g}" for value in np.unique(each.cells[marked])])
                where = reading.places(np.unique_counts(table.lines[marked]).values)
                reading.note(f"In {quoted(each.name)}, {shown} was taken to mean missing, on {where}.")
                each = replace(each, cells=np.where(marked, np.nan, each.cells))
        fields.append(each)
    return replace(table, fields=fields)


def _limits(column: Field) -> dict[int, tuple[bool, float]]:
    """For each line with a cell such as "<0.1": whether the value is below the limit, and the limit."""
    found = ((line, _PAST_A_LIMIT.fullmatch(cell)) for line, cell in column.unreadable.items())
    return {n: (cell[1] in "<≤", at[0]) for n, cell in found if cell and (at := read_number(cell[2], "."))}


def _with_limits(column: Field, table: Table, reading: Reading) -> Field:
    how = reading.options.limits
    if how not in ("limit", "half") or not (limits := _limits(column)):
        return column
    cells, rows = column.cells.copy(), np.isin(table.lines, list(limits)) & ~column.filled()
    cells[rows] = [at / (1 + (low and how == "half")) for low, at in (limits[n] for n in table.lines[rows])]
    taken = "the limit" if how == "limit" else "half of a lower limit"
    reading.note(f"In {quoted(column.name)}, {taken} stands in on {reading.places(table.lines[rows])}.")
    unreadable = {n: cell for n, cell in column.unreadable.items() if n not in limits}
    return replace(column, cells=cells, unreadable=unreadable)


def _sentinels(values: Floats, declared: list[float]) -> list[float]:
    """The customary or declared marks that could not be measurements like the others."""
    # Single precision stores -99.99 as a slightly different number.
    known = np.sort(np.r_[_CUSTOMARY, _CUSTOMARY.astype(np.float32), declared])
    suspect = known.take(np.searchsorted(known, values), mode="clip") == values
    suspects, counts = np.unique(values[suspect], return_counts=True)
    rest = values[~suspect]
    if not len(suspects) or len(rest) < 2:
        return []
    low, high = rest.min(), rest.max()
    spread = high - low
    usual_count = np.quantile(np.unique_counts(rest[:100_000]).counts, 0.99) * max(1, len(rest) / 1e5)
    found = []
    for value, count in zip(suspects.tolist(), counts.tolist(), strict=True):
        is_far = low - value > 0.25 * spread or (value - high > spread and (value >= 999 or count > 1))
        is_far |= value - high > 5 * spread and not whole_numbers(rest)
        is_alone_below_zero = value < 0 <= low
        is_too_common = value <= -99 and count >= 3 * usual_count
        is_declared = value in declared and (abs(value) >= 99 or value < low)
        if is_far or is_alone_below_zero or is_too_common or is_declared:
            found.append(value)
    return found


def check_cells(column: Field, table: Table, reading: Reading) -> None:
    """Account for every cell of the chosen series that is not a plain number."""
    if len(column.units) > 1:
        units = listed(list(map(quoted, column.units)))
        raise Refusal(f"{quoted(column.name)} has cells in different units, {units}. Convert them to one.")
    marks, present = reading.options.marks, column.present()
    cells = {line: column.unreadable[line] for line in table.lines_among(list(column.unreadable)).tolist()}
    spoilt = {line: cell for line, cell in cells.items() if not is_missing(cell) and cell not in marks}
    beyond = [line for line in _limits(column) if line in spoilt and "all" not in marks]
    if len(beyond) > 1 and reading.options.limits == "auto":
        cause = f"{len(beyond):,} cells, such as {quoted(spoilt[beyond[0]])}, give only a limit."
        raise reading.ask(cause, "limits", ["limit", "half", "missing"])
    spoilt = {line: spoilt[line] for line in spoilt.keys() - beyond}
    if len(spoilt) > max(3, 0.1 * len(table)) and len(set(spoilt.values())) > 3 and "all" not in marks:
        example = f"{quoted(spoilt[min(spoilt)])} on {reading.place} {min(spoilt)}"
        cause = f"{len(spoilt):,} cells of {quoted(column.name)} are not numbers, such as {example}."
        raise reading.ask(f"{cause} Correct them, or take them as missing.", "missing", ["all"])
    if cells:
        examples = listed(list(map(quoted, [cell for cell, _ in Counter(cells.values()).most_common(5)])))
        where = reading.places(list(cells))
        reading.note(f"Taken as missing, for want of a number: {examples} on {where}.")
    if not len(present):
        raise Refusal(f"{quoted(column.name)} has no values.", "column")
    rest = present[present != -1]
    is_suspicious = len(present) - len(rest) > 1 and len(rest) > 20 and rest.min() >= 0
    if is_suspicious and not marks and (rest.max() > 30 or not whole_numbers(rest)) and np.median(rest) > 5:
        cause = f"The only negative value in {quoted(column.name)} is -1, which may mean missing."
        raise reading.ask(cause, "missing", ["-1", "none"])
