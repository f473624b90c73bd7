"""How the kernels see a series: scaled, thinned if oversampled, and differenced if it drifts."""

from collections.abc import Callable
from typing import Self

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.spec import Spec
from mklgui.forecasting.series import complete, drifts, spread_of
from mklgui.models.scaling import Scaler

_FEWEST_THINNED = 700
_SPLINE_MARGIN = 4


class Frame(Spec):
    stride: int
    """Each row of the kernels' series is the mean of this many."""
    differenced: bool
    scaler: Scaler

    @classmethod
    def learn(cls, values: Floats) -> Self:
        stride = _stride(values)
        means = _means(values, stride)
        differenced = drifts(means)
        scaler = Scaler.learn(np.diff(means, axis=0) if differenced else means, "standard")
        return cls(stride=stride, differenced=differenced, scaler=scaler)

    def rows_for(self, count: int) -> int:
        """How many of the series' rows make `count` of the kernels'."""
        return (count + self.differenced) * self.stride

    def apply(self, values: Floats) -> Floats:
        """Rows are the last axis but one. Any left over are dropped from the start."""
        means = _means(values, self.stride)
        return self.scaler.apply(np.diff(means, axis=-2) if self.differenced else means)

    def around(self, run: Callable[[Floats, int], Floats], histories: Floats, steps: int) -> Floats:
        """Continue histories in the series' own rows and units, with a `run` that works in the kernels'."""
        return self.restore(run(self.apply(histories), self.steps_for(steps)), histories)[:, :steps]

    def steps_for(self, steps: int) -> int:
        return steps if self.stride == 1 else -(-steps // self.stride) + _SPLINE_MARGIN

    def restore(self, paths: Floats, histories: Floats) -> Floats:
        means, known = self.scaler.restore(paths), _means(histories, self.stride)
        if self.differenced:
            means = known[:, -1:] + np.cumsum(means, axis=1)
        if self.stride == 1:
            return means
        from scipy.interpolate import make_interp_spline

        # Running totals are known exactly at the edges of the blocks, so interpolating them undoes the means.
        level, known = known[:, -1:], known[:, -_SPLINE_MARGIN:]
        totals = np.cumsum(np.concatenate([level, known, means], axis=1) - level, axis=1) * self.stride
        edges = self.stride * np.arange(-known.shape[1], means.shape[1] + 1)
        spline = make_interp_spline(edges, totals, k=5, axis=1)
        return np.asarray(level + np.diff(spline(np.arange(edges[-1] + 1)), axis=1))


def _means(values: Floats, stride: int) -> Floats:
    if stride == 1:
        return values
    *leading, rows, channels = values.shape
    return np.asarray(values[..., rows % stride :, :].reshape(*leading, -1, stride, channels).mean(axis=-2))


def _stride(values: Floats) -> int:
    """The longest block, up to about 40 rows, over which the series still moves little, and smoothly."""
    values = values / spread_of(values)
    best = 1
    for stride in np.unique(np.round(1.3 ** np.arange(2, 15)).astype(int)).tolist():
        if len(values) < _FEWEST_THINNED * stride:
            break
        means = _means(values, stride)
        # Blocks as long as a cycle average it away, and what is left can pass for slow movement.
        if not np.isfinite(means).any(axis=0).all() or np.nanvar(means, axis=0).min() < 0.5:
            break
        steps = np.diff(means, axis=0)
        bends = np.diff(steps, axis=0)
        whole = complete(bends)
        if whole.mean() < 0.7 * complete(values).mean():
            break
        moved, bent = np.mean(steps[1:][whole] ** 2, axis=0), np.mean(bends[whole] ** 2, axis=0)
        if moved.max() < 0.35**2 and (bent < 0.3 * moved).all():
            best = stride
    return best
