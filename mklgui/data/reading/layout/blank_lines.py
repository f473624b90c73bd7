"""Blank lines among rows that have no time. Each may be a missing value, or only spacing."""

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mklgui.core.arrays import Floats, Integers
from mklgui.data.reading.record import Reading, counted
from mklgui.data.reading.table import Table

_MOST_BREAKS_JUDGED, _ROWS_JUDGED = 50, 3000
_FEWEST_STRETCHES = 20
_PLAINLY_NEARER = 2.5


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
    fields = [replace(f, cells=np.insert(f.cells, rows, np.nan if f.numeric else "")) for f in table.fields]
    return replace(table, fields=fields, lines=np.insert(table.lines, rows, blanks))


def note_skipped(blanks: Integers, reading: Reading, advice: str = "") -> None:
    if len(blanks):
        how_many = counted(len(blanks), f"blank {reading.place}")
        reading.note(f"Skipped {how_many} inside the data ({reading.places(blanks)}).{advice}")


def _are_empty_cells(table: Table, reading: Reading) -> bool:
    """In a sheet's only column an empty cell is a missing value, unless the rows are double-spaced."""
    return reading.place == "row" and len(table.fields) == 1 and bool(np.any(np.diff(table.lines) == 1))


def _are_spacing(table: Table, rows: Integers) -> bool:
    """Whether the layout or the values show it. `rows` follow each blank line."""
    breaks, lengths = np.unique(rows, return_counts=True)
    blocks = np.diff(breaks, prepend=0, append=len(table))
    is_even = len(breaks) > 1 and np.ptp(lengths) == np.ptp(blocks[:-1]) == 0 and blocks[-1] <= blocks[0]
    beside_other_text = np.diff(table.lines)[breaks - 1] > lengths + 1
    if is_even or beside_other_text.all() or not table.blanks_look_like_rows:
        return True
    columns = (each.cells for each in table.fields if each.numeric and len(breaks) <= _MOST_BREAKS_JUDGED)
    return any(all(_runs_on(values, row) for row in breaks.tolist()) for values in columns)


def _runs_on(values: Floats, row: int) -> bool:
    """Whether the values around a break are far more like whole stretches than like ones with a hole."""
    values, row = values[max(0, row - _ROWS_JUDGED) : row + _ROWS_JUDGED], min(row, _ROWS_JUDGED)
    if len(values) < _FEWEST_STRETCHES:
        return False
    others = np.delete(sliding_window_view(values, 5), slice(max(row - 4, 0), row), axis=0)
    first = int(np.clip(row - 2, 0, len(values) - 4))
    own = np.diff(values[first : first + 4])
    with np.errstate(all="ignore"):
        whole, shortened = (
            np.sort(np.linalg.norm(np.diff(np.delete(others, left_out, axis=1)) - own, axis=1))[:2].mean()
            for left_out in (4, row - first)
        )
    return bool(_PLAINLY_NEARER * whole < shortened)
