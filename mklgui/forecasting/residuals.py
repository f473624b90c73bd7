"""Shocks for sampled paths: a rule's errors in states like the present one (a local bootstrap)."""

from collections.abc import Callable
from typing import Self

import numpy as np

from mklgui.core.arrays import Floats, StoredFloats
from mklgui.core.memory import cached_property
from mklgui.core.spec import Spec
from mklgui.forecasting.series import spread_of
from mklgui.kernels.distances import as_left, as_right
from mklgui.kernels.inspection import spread_rows

_MOST_CELLS = 48
_MOST_ROWS = 3000
_LAGS = 3


class Residuals(Spec):
    centres: StoredFloats
    """Typical states, as `_keys` gives them."""
    spread: StoredFloats
    errors: StoredFloats
    """Those nearest each centre, shaped (centres, errors, channels)."""
    bias: StoredFloats
    """The standard error of the mean error. A path keeps one draw of it, as the doubt in the model."""

    @classmethod
    def of(cls, predicted: Floats, windows: Floats, errors: Floats) -> Self:
        """Each row's prediction, the delay vector that it came from, and its error."""
        bias = np.sqrt(np.mean(errors**2, axis=0) / len(errors))
        predicted, windows, errors = (part[-_MOST_ROWS:] for part in (predicted, windows, errors))
        spread = spread_of(predicted + errors)
        keys = _keys(predicted, windows, spread)
        centres = spread_rows(keys[np.argsort(keys[:, 0], kind="stable")], _MOST_CELLS)
        count = min(max(round(2 * np.sqrt(len(keys))), 32), len(keys))
        near = errors[np.argpartition(as_left(centres) @ as_right(keys).T, count - 1, axis=1)[:, :count]]
        # A cell's mean is mostly chance, and would pull every path one way. Its size stays, as spread.
        centred = near - near.mean(axis=1, keepdims=True)
        sizes, left = (np.sqrt(np.mean(each**2, axis=1, keepdims=True)) for each in (near, centred))
        centred *= np.divide(sizes, left, out=np.ones_like(left), where=left > 0.2 * sizes)
        return cls(centres=centres, spread=spread, errors=centred, bias=bias)

    def sampler(self, paths: int, random: np.random.Generator) -> Callable[[Floats, Floats], Floats]:
        """Gives each path's shock, from its prediction and its delay vector. Paths may come repeated."""
        biases = self.bias * random.standard_normal((paths, 1, len(self.bias)))

        def shocks(predicted: Floats, windows: Floats) -> Floats:
            keys = _keys(predicted, windows, self.spread)[:, : self.centres.shape[1]]
            # A key's own length is the same for every centre, so it is left out of the distances.
            distances = keys @ self._doubled[: keys.shape[1]]
            cells = np.subtract(self._lengths[keys.shape[1] - 1], distances, out=distances).argmin(axis=1)
            drawn = self.errors[cells, random.integers(self.errors.shape[1], size=len(cells))]
            return np.asarray(drawn.reshape(paths, -1, len(self.bias)) + biases).reshape(predicted.shape)

        return shocks

    @cached_property
    def _doubled(self) -> Floats:
        return np.ascontiguousarray(2 * self.centres.T)

    @cached_property
    def _lengths(self) -> Floats:
        """The centres' squared lengths, over each number of their first coordinates."""
        return np.cumsum(self.centres.T**2, axis=0)


def _keys(predicted: Floats, windows: Floats, spread: Floats) -> Floats:
    """The prediction sums up a long window, so it counts double."""
    newest = windows[:, : _LAGS * len(spread)]
    keys = np.concatenate([2 * predicted, newest], axis=1).reshape(len(predicted), -1, len(spread))
    return np.asarray(keys / spread).reshape(len(predicted), -1)
