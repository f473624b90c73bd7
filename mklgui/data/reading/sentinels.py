"""Numbers such as -99.99 that stand for a missing value, and cells that hold no number."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.data.reading.cells import is_missing, read_number
from mklgui.data.reading.record import Reading, counted, listed, quoted
from mklgui.data.reading.table import Field, Table, whole_numbers

_NINES = [float(f"{'9' * whole}.{'9' * decimals}") for whole in range(2, 10) for decimals in range(5)]
_NEGATIVE = [
    *(-nines for nines in _NINES),
    -9.99,
    -9.999,
    -888.0,
    -8888.0,
    -7999.0,
    -6999.0,
    -32767.0,
    -32768.0,
]
_CUSTOMARY = np.array(
    [*_NEGATIVE, *_NINES, 32767.0, 65535.0, 1e20, 1e30, -1e30, 1e36, 9.9e37, -9.9e37, 9.91e37]
)
_SPEAKS_OF_GAPS = re.compile(r"missing|no.?data|fill.?value|invalid|fehl", re.I)


def without_sentinels(
    table: Table, reading: Reading, kept: tuple[int, ...] = ()
) -> tuple[Table, dict[int, str]]:
    """The table with NaN for each sentinel, outside the `kept` columns; and a note on each one changed."""
    marks = _given_marks(reading)
    if marks == ["none"]:
        return table, {}
    given = [number[0] for mark in marks if (number := read_number(mark, "."))]
    declared = [
        float(number)
        for line in map(" ".join, table.remarks)
        if _SPEAKS_OF_GAPS.search(line) or re.fullmatch(r"-9[9.]+", line)
        for number in re.findall(r"(?<![\w.])(?:-\d+(?:\.\d+)?|99[9.]*9)", line)
    ]
    fields, notes = [], {}
    for each in table.fields:
        reading.monitor.check()
        if each.numeric and each.number not in kept:
            sentinels = [*given, *_sentinels(each.present(), declared)]
            if (marked := np.isin(each.cells, sentinels)).any():
                shown = listed([f"{value:.10g}" for value in np.unique(each.cells[marked])])
                where = reading.places(np.unique_counts(table.lines[marked]).values)
                notes[each.number] = f"In {quoted(each.name)}, {shown} was taken to mean missing, on {where}."
                each = replace(each, cells=np.where(marked, np.nan, each.cells))
        fields.append(each)
    return replace(table, fields=fields), notes


def _given_marks(reading: Reading) -> list[str]:
    return [mark.strip() for mark in reading.options.missing.split(";") if mark.strip()]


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
    usual_count = np.quantile(np.unique(rest[:100_000], return_counts=True)[1], 0.99) * max(
        1, len(rest) / 1e5
    )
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
        raise Refusal(
            f"The cells of {quoted(column.name)} are in different units, {units}. Convert them to one."
        )
    marks, present = _given_marks(reading), column.present()
    cells = {line: column.unreadable[line] for line in table.lines_among(list(column.unreadable)).tolist()}
    spoilt = {line: cell for line, cell in cells.items() if not is_missing(cell) and cell not in marks}
    common = [cell for cell, _ in Counter(spoilt.values()).most_common(5)]
    if len(spoilt) > max(3, 0.1 * len(table)) and len(set(spoilt.values())) > 3 and "all" not in marks:
        raise reading.ask(
            f"{counted(len(spoilt), 'cell')} of {quoted(column.name)} are not numbers, such as "
            f"{quoted(spoilt[min(spoilt)])} on {reading.place} {min(spoilt)}."
            " Correct them, or take them as missing.",
            "missing",
            ["all"],
        )
    if cells:
        examples = listed(list(map(quoted, common or list(dict.fromkeys(cells.values())))))
        where = reading.places(list(cells))
        reading.note(f"Taken as missing, for want of a number: {examples} on {where}.")
    if not len(present):
        raise Refusal(f"{quoted(column.name)} has no values.", "column")
    rest = present[present != -1]
    is_suspicious = len(present) - len(rest) > 1 and len(rest) > 20 and rest.min() >= 0
    if is_suspicious and not marks and (rest.max() > 30 or not whole_numbers(rest)) and np.median(rest) > 5:
        raise reading.ask(
            f"The only negative value in {quoted(column.name)} is -1, which may mean missing.",
            "missing",
            ["-1", "none"],
        )
