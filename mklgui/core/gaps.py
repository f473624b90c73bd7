"""Missing values, which are NaN everywhere."""

import numpy as np
from numpy.typing import NDArray

from mklgui.core.arrays import Floats, Integers


def complete(values: Floats) -> NDArray[np.bool_]:
    """Which rows have a value in every column."""
    return np.asarray(np.isfinite(values).all(axis=1))


def complete_lengths(whole: NDArray[np.bool_]) -> Integers:
    """For each row, how many rows in a row are complete, up to and including it."""
    rows = np.arange(len(whole), dtype=np.int64)
    return rows - np.maximum.accumulate(np.where(whole, -1, rows))


def fill_gaps(values: Floats) -> Floats:
    """Straight lines across the gaps of a series, or of each column of a table."""
    present = np.isfinite(values)
    if present.all():
        return values
    if values.ndim > 1:
        return np.column_stack([fill_gaps(column) for column in values.T])
    return np.interp(np.arange(len(values)), np.flatnonzero(present), values[present])
