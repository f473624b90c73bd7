"""Filtered historical simulation: past errors are drawn again, at a size that follows the latest ones."""

from itertools import product
from typing import Self

import numpy as np

from mklgui.core.arrays import Floats, StoredFloats
from mklgui.core.gaps import complete
from mklgui.core.spec import Spec
from mklgui.forecasting.start import Start

MEMORY = 120
"""How many errors before a run set the size of its shocks."""
_MOST_ERRORS = 2000
_DECAYS, _TRUSTS = (0.8, 0.93, 0.98), (0.0, 0.5, 0.8, 0.95)
_LEAST_GAIN = 3.0
"""In log likelihood, for a size that changes."""


class Shocks(Spec):
    """Their size is usual × (1 − trust) + trust × a fading mean of the sizes before: Taylor's GARCH(1, 1)."""

    errors: StoredFloats
    """Each over the size that was expected of it, shaped (errors, channels)."""
    usual: StoredFloats
    decay: float
    trust: float

    @classmethod
    def of(cls, errors: Floats) -> Self:
        errors = errors[complete(errors)][-_MOST_ERRORS:]
        errors = errors if len(errors) else np.ones((1, errors.shape[1]))
        usual = np.abs(errors).mean(axis=0) + 1e-150
        sizes = np.abs(errors) / usual

        def expected(choice: tuple[float, float]) -> Floats:
            decay, trust = choice
            fading = np.append(0, trust * (1 - decay) * decay ** np.arange(MEMORY))
            excess = [np.convolve(each - 1, fading)[: len(sizes)] for each in sizes.T]
            return np.asarray(1 + np.column_stack(excess))

        def laplace_loss(choice: tuple[float, float]) -> float:
            size = expected(choice)
            return float(np.sum(np.log(size) + sizes / size)) + _LEAST_GAIN * (choice[1] > 0)

        decay, trust = best = min(product(_DECAYS, _TRUSTS), key=laplace_loss)
        standard = errors / usual / expected(best)
        standard -= standard.mean(axis=0)
        # A mean size of 1 keeps the size of a long run's shocks from growing without end.
        standard /= np.abs(standard).mean(axis=0) + 1e-150
        return cls(errors=standard, usual=usual, decay=decay, trust=trust)

    def drawn(self, latest: Floats, start: Start) -> Floats:
        """For each path and step. `latest` is shaped (runs, `MEMORY`, channels), with NaN where unknown."""
        fading = (1 - self.decay) * self.decay ** np.arange(MEMORY)[::-1]
        excess = start.copied(fading @ np.nan_to_num(np.abs(latest) / self.usual - 1))
        shocks = self.errors[start.random.integers(len(self.errors), size=(len(excess), start.steps))]
        for step in start.each_step() if self.trust else ():
            shocks[:, step] *= 1 + self.trust * excess
            excess += (1 - self.decay) * (np.abs(shocks[:, step]) - 1 - excess)
        return np.asarray(shocks * self.usual)

    def describe(self) -> str:
        following = f"; {self.trust:.0%} of their size follows the last {1 / (1 - self.decay):.0f} or so"
        return f"drawn from {len(self.errors):,} one-step errors{following * (self.trust > 0)}"
