"""Blank lines among rows that have no time. Each may be a missing value, or only layout."""

from dataclasses import replace

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.data.reading.continuity import evidence_of_gap
from mklgui.data.reading.record import Reading, counted
from mklgui.data.reading.table import Field, Table

_MOST_BREAKS_JUDGED = 30
# Levels of the evidence of a gap. Chance seldom reaches the first, and hardly ever the second.
_SOME, _PLAIN = 0.6, 1.2


def with_blank_lines_settled(table: Table, series: Field, reading: Reading) -> Table:
    """The table with a gap for each blank line, if that is what they are."""
    blanks, wanted = table.blank_lines, reading.options.blank_lines
    if wanted != "gap":
        blanks = blanks[(table.lines[0] < blanks) & (blanks < table.lines[-1])]
    if not len(blanks):
        return table
    rows = np.searchsorted(table.lines, blanks)
    if wanted == "gap" or _are_empty_cells(table, reading):
        reading.note(f"Taken as missing, being blank: {reading.places(blanks)}.")
    elif wanted == "auto" and _are_gaps(series.cells, rows, blanks, reading):
        reading.note(f"Taken as missing, being blank where the series jumps: {reading.places(blanks)}.")
    else:
        reading.found["blank_lines"] = "skip"
        note_skipped(blanks, reading, " To keep their places, read blank lines as gaps.")
        return table
    reading.found["blank_lines"] = "gap"
    fields = [
        replace(each, cells=np.insert(each.cells, rows, np.nan if each.numeric else ""))
        for each in table.fields
    ]
    return replace(table, fields=fields, lines=np.insert(table.lines, rows, blanks))


def note_skipped(blanks: Integers, reading: Reading, advice: str = "") -> None:
    if len(blanks):
        how_many = counted(len(blanks), f"blank {reading.place}")
        reading.note(f"Skipped {how_many} inside the data ({reading.places(blanks)}).{advice}")


def _are_empty_cells(table: Table, reading: Reading) -> bool:
    """In a sheet's only column an empty cell is a missing value, unless the rows are double-spaced."""
    return reading.place == "row" and len(table.fields) == 1 and bool(np.any(np.diff(table.lines) == 1))


def _are_gaps(values: Floats, rows: Integers, blanks: Integers, reading: Reading) -> bool:
    """The values decide, where they can. `rows` are those that follow each blank line."""
    breaks, lengths = np.unique(rows, return_counts=True)
    spaced = np.insert(values, rows, np.nan)
    starts = breaks + np.cumsum(lengths) - lengths
    judged = slice(None, None, 1 + len(breaks) // _MOST_BREAKS_JUDGED)
    each = [evidence_of_gap(spaced, *gap) for gap in zip(starts[judged], lengths[judged], strict=True)]
    evidence = sum(each) / np.sqrt(len(each))
    # Layout puts a blank line in a place or two, or at even intervals.
    is_scattered = len(breaks) > 2 and np.ptp(np.diff(breaks)) > 0
    if (-_SOME if is_scattered else _SOME) <= evidence < _PLAIN:
        cause = f"A blank may be a missing value or only spacing, on {reading.places(blanks)}."
        raise reading.ask(cause, "blank_lines", ["gap", "skip"])
    return bool(evidence >= _PLAIN)
