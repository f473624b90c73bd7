"""Cuts through an orbit: its maxima, its return map, and where it crosses a plane."""

from collections.abc import Sequence

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.core.gaps import fill_gaps
from mklgui.dynamics.conditioning import roughness

_AROUND = np.arange(-2, 3)
_QUARTIC = np.linalg.inv(np.vander(_AROUND))


def _between(around: Floats, offsets: Floats) -> Floats:
    """The quartic through five samples on the last axis, at an offset from the middle one."""
    powers = offsets[..., None] ** np.arange(4, -1, -1)
    return np.asarray((around @ _QUARTIC.T * powers).sum(axis=-1))


def _summits(around: Floats) -> Floats:
    """A parabola places each maximum between the samples, and the quartic gives its height."""
    before, top, after = around[:, 1:4].T
    bend = np.maximum(2 * top - before - after, 1e-300)
    return _between(around, np.clip((after - before) / bend / 2, -0.5, 0.5))


def maxima_by_run(runs: Floats) -> tuple[Integers, Floats]:
    """The run and the height of every local maximum of smooth runs shaped (runs, steps), in order."""
    middle = runs[:, 2:-2]
    run, step = np.nonzero((middle > runs[:, 1:-3]) & (middle >= runs[:, 3:-1]))
    return run, _summits(runs[run[:, None], step[:, None] + 2 + _AROUND])


def return_map(values: Floats, is_flow: bool) -> Floats:
    """Rows of one value and the next: of successive maxima, for a flow. No pair spans a gap."""
    if is_flow and np.isfinite(values).sum() > 20:
        from scipy.signal import find_peaks

        # Noise makes many small maxima. Nearly all of them stand out by under eight of its deviations.
        least = np.clip(8 * roughness(values) / 0.675, 1e-9, 0.5 * np.nanstd(values))
        tops = 2 + find_peaks(fill_gaps(values)[2:-2], prominence=least)[0]
        heights, gaps = _summits(values[tops[:, None] + _AROUND]), np.cumsum(np.isnan(values))[tops]
        pairs = np.column_stack([heights[:-1], heights[1:]])[np.diff(gaps) == 0]
    else:
        pairs = np.column_stack([values[:-1], values[1:]])
    return np.asarray(pairs[np.isfinite(pairs).all(axis=1)])


def poincare_section(points: Floats, axis: int, level: float) -> Floats:
    """The points, shaped (rows, coordinates), at which one coordinate rises through a level."""
    height = points[:, axis] - level
    rows = 2 + np.flatnonzero((height[2:-2] < 0) & (height[3:-1] >= 0))
    around, rise = rows[:, None] + _AROUND, height[rows + 1] - height[rows]
    offsets = -height[rows] / rise
    for _ in range(3):  # The chord method, on the quartic.
        offsets = np.clip(offsets - _between(height[around], offsets) / rise, 0, 1)
    crossings = _between(points[around].transpose(0, 2, 1), offsets[:, None])
    return np.asarray(crossings[np.isfinite(crossings).all(axis=1)])


def most_crossed(points: Floats) -> int:
    """The coordinate that rises through its mean most often. A near tie goes to the earlier."""
    above = points > np.nanmean(points, axis=0)
    counts = np.count_nonzero(above[1:] > above[:-1], axis=0)
    return int(np.argmax(counts >= 0.8 * counts.max()))


def is_smooth(values: Floats, starts: Sequence[int] = (0,)) -> bool:
    """Whether recordings were sampled from a flow finely enough to have maxima and crossings."""
    parts = (part for part in np.split(values, starts[1:]) if np.isfinite(part).any())
    centred = np.nan_to_num(np.concatenate([part - np.nanmean(part) for part in parts]))
    return bool(centred[1:] @ centred[:-1] > 0.45 * (centred @ centred))
