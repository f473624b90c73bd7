"""The kernels over time that a series is taken to be a sum of."""

from typing import Literal

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.spec import Spec

_MOST_HARMONICS = 26


class Component(Spec):
    kind: Literal["noise", "rough", "smooth", "walk", "slope", "cycle", "season"]
    memory: float | None = None
    """In steps. None never forgets."""
    period: float = 0.0
    smoothness: float = 0.0
    """A season's j-th harmonic has a variance of j to the minus this."""
    weight: float = 1.0

    def covariance_of_changes(self, count: int) -> Floats:
        """At lags from 0. The changes are stationary, even where the level is not."""
        lags = np.arange(count + 1.0)
        ages = lags / (self.memory or np.inf)
        kernel = np.exp(-np.minimum(ages, 60))
        match self.kind:
            case "slope":
                return self.weight * kernel[:-1]
            case "walk":
                return np.where(lags[:-1] == 0, self.weight, 0.0)
            case "noise":
                kernel = 1.0 * (lags == 0)
            case "smooth":
                kernel *= 1 + ages
            case "cycle":
                kernel *= (1 + ages * self.smoothness) * np.cos(2 * np.pi / self.period * lags)
            case "season":
                kernel *= self._harmonics(lags)
        return self.weight * -np.diff(np.append(kernel[1], kernel), 2)

    def describe(self) -> str:
        name = {
            "noise": "white noise",
            "rough": "exponential",
            "smooth": "Matérn 3/2",
            "walk": "a random walk",
            "slope": "a slope",
            "cycle": f"a cycle of {self.period:.5g} steps",
            "season": f"a season of {self.period:.5g} steps",
        }[self.kind]
        return f"{self.weight:.3g} × {name}" + (f" with a memory of {self.memory:.3g}" if self.memory else "")

    def _harmonics(self, lags: Floats) -> Floats:
        """Their cosines are Chebyshev polynomials of the first one."""
        weights = np.arange(1, min(self.period // 2, _MOST_HARMONICS) + 1) ** -self.smoothness
        first = np.cos(2 * np.pi / self.period * lags)
        return np.asarray(np.polynomial.chebyshev.chebval(first, [0, *weights / weights.sum()]))
