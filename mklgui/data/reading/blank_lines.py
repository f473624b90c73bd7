"""Blank lines among rows that have no time. Each may be a missing value, or only spacing."""

from dataclasses import replace

import numpy as np

from mklgui.core.arrays import Integers
from mklgui.data.reading.record import Reading, counted
from mklgui.data.reading.table import Table


def with_blank_lines_settled(table: Table, reading: Reading) -> Table:
    """The table with a gap for each blank line, if that is what they are."""
    blanks, wanted = table.blank_lines, reading.options.blank_lines
    if wanted != "gap":
        blanks = blanks[(table.lines[0] < blanks) & (blanks < table.lines[-1])]
    if not len(blanks):
        return table
    rows = np.searchsorted(table.lines, blanks)
    # A line of a grid stands for several values.
    lines = np.unique(blanks)
    if wanted != "gap" and not _are_empty_cells(table, reading):
        if wanted == "auto" and not _are_spacing(table, rows):
            cause = f"A blank may be a missing value or only spacing, on {reading.places(lines)}."
            raise reading.ask(cause, "blank_lines", ["gap", "skip"])
        reading.found["blank_lines"] = "skip"
        note_skipped(lines, reading, " To keep their places, read blank lines as gaps.")
        return table
    reading.found["blank_lines"] = "gap"
    reading.note(f"Taken as missing, being blank: {reading.places(lines)}.")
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


def _are_spacing(table: Table, rows: Integers) -> bool:
    """Judged by the layout alone, since noise would hide a lost value. `rows` follow each blank line."""
    breaks, lengths = np.unique(rows, return_counts=True)
    blocks = np.diff(breaks, prepend=0, append=len(table))
    is_even = len(breaks) > 1 and np.ptp(lengths) == np.ptp(blocks[:-1]) == 0 and blocks[-1] <= blocks[0]
    beside_other_text = np.diff(table.lines)[breaks - 1] > lengths + 1
    return bool(is_even or beside_other_text.all() or not table.blanks_look_like_rows)
