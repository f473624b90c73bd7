"""Fewer points that look the same, so that a million draw as quickly as a thousand."""

import numpy as np

from mklgui.core.arrays import Floats


def outline(x: Floats, lower: Floats, upper: Floats, columns: int) -> tuple[Floats, Floats, Floats]:
    """The lowest and highest value in each of about `columns` stretches. No peak is lost."""
    size = len(x) // columns
    if size < 2:
        return x, lower, upper
    starts = np.arange(0, len(x), size)
    return x[starts], np.fmin.reduceat(lower, starts), np.fmax.reduceat(upper, starts)


def thin_line(x: Floats, y: Floats, columns: int) -> tuple[Floats, Floats]:
    """A line along a rising `x`, as a zigzag between its extremes."""
    if len(x) < 4 * columns:
        return x, y
    places, lowest, highest = outline(x, y, y, columns)
    zigzag = np.column_stack([lowest, highest])
    # Entering each stretch at the end where the last was left halves the ink.
    zigzag[1::2] = zigzag[1::2, ::-1]
    return np.append(np.repeat(places, 2), x[-1]), np.append(zigzag.ravel(), y[-1])


def thin_points(x: Floats, y: Floats, cell: float) -> tuple[Floats, Floats]:
    """One point for each occupied square of side `cell`. The others would be hidden under it."""
    if len(x) < 1000:
        return x, y
    columns, rows = (((values - values.min()) / cell).astype(np.intp) for values in (x, y))
    occupant = np.full((columns.max() + 1, rows.max() + 1), -1)
    occupant[columns, rows] = np.arange(len(x))
    kept = occupant[occupant >= 0]
    return x[kept], y[kept]


def unbroken(*coordinates: Floats) -> list[slice]:
    """The stretches between gaps."""
    present = np.logical_and.reduce([np.isfinite(values) for values in coordinates])
    if present.size and present.all():
        return [slice(0, len(present))]
    edges = np.flatnonzero(np.diff(present, prepend=False, append=False))
    return [slice(start, stop) for start, stop in edges.reshape(-1, 2).tolist()]
