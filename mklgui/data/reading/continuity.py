"""Whether a series runs on across a break, judged by how it moves elsewhere."""

import numpy as np

from mklgui.core.arrays import Floats, Integers

_VALUES_EACH_SIDE = (2, 4, 12)
"""Chaos shows its rule over a few values, and a noisy season over many."""
_REACH = 3000
_LOOKALIKES = 3


def evidence_of_gap(series: Floats, start: int, length: int) -> float:
    """Positive if values were lost in `series[start : start + length]`, and negative if its sides join up.

    The values on both sides are compared with other stretches twice: spaced by the gap, and closed up.
    """
    series, start = series[max(0, start - _REACH) : start + length + _REACH], min(start, _REACH)
    series = series / (np.nanmax(np.abs(series), initial=0) or 1)
    gains = []
    for side in _VALUES_EACH_SIDE:
        closed = np.arange(-min(side, start), min(side, len(series) - start - length))
        spaced = np.where(closed < 0, closed, closed + length)
        known = ~np.isnan(series[start + spaced])
        values, closed, spaced = series[start + spaced][known], closed[known], spaced[known]
        if len(values) < 2:
            continue
        others = [_changes_elsewhere(series, offsets, start) for offsets in (closed, spaced)]
        if min(map(len, others)) >= 4 * len(values):
            closed_up, kept_apart = (_strangeness(np.diff(values), each) for each in others)
            gains.append(closed_up - kept_apart)
    return float(np.mean(gains)) if gains else 0.0


def _changes_elsewhere(series: Floats, offsets: Integers, own: int) -> Floats:
    """A row for each other whole stretch of this shape. Changes, unlike levels, are alike along a trend."""
    places = np.arange(-offsets[0], len(series) - offsets[-1])
    changes = np.diff(series[places[places != own, None] + offsets])
    return np.asarray(changes[~np.isnan(changes).any(axis=1)])


def _strangeness(changes: Floats, others: Floats) -> float:
    """Log distances: to the nearest of `others`, which suits maps, and by their spread, for flows."""
    # Whole numbers match exactly by chance, so nothing counts as closer than the smallest change.
    resolution = np.abs(others[others != 0]).min(initial=1)
    nearest = np.sort(np.linalg.norm(others - changes, axis=1))[:_LOOKALIKES].mean() + resolution
    spread = others.T @ others / len(others) + 1e-12 * np.eye(len(changes))
    return float(np.log(nearest) + np.log1p(changes @ np.linalg.solve(spread, changes) / len(changes)))
