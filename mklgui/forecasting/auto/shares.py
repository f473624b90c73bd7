"""From held-out scores to shares of a pool."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.forecasting.auto import constants

_NARROWEST = 0.03
"""Of the usual width. It bounds what one value can count for."""


@dataclass(frozen=True)
class Comparison:
    """Of scores shaped (runs, steps), with NaN where there is none. Runs come block by block.

    A method's loss is the log of its mean score at each step, so the sure first steps count beside the rest.
    """

    origins: Integers
    spreads: Floats
    """How wide the methods' clouds are for each value."""
    floor: float
    """Scores under this earn nothing more."""
    blocks: int
    overlap: float
    """How many blocks cover a row. Those that overlap count for less."""

    def gaps(self, scores: Sequence[Floats], optimism: Sequence[float]) -> tuple[Floats, Floats]:
        """How far each method's loss is above the least, and the standard error of that."""
        leader = int(np.argmin(np.array([self._gap(each, scores[0])[0] for each in scores]) + optimism))
        gaps, errors = np.array([self._gap(each, scores[leader]) for each in scores]).T
        return gaps + optimism - np.min(gaps + optimism), errors

    def _gap(self, own: Floats, other: Floats) -> tuple[float, float]:
        # A value counts for more where the clouds are narrow. That goes by the forecasts alone, so the score
        # stays proper. Late runs count for more too, since they are more like what comes next.
        widths = self.spreads / (self.spreads.mean(axis=0) + 1e-300) + _NARROWEST
        weights = self.origins[:, None] / widths * np.isfinite(own + other)
        totals = weights.sum(axis=0)
        by_step = (totals > 0) / np.sqrt(np.arange(1, len(totals) + 1))
        by_step, weights = by_step / by_step.sum(), weights / np.maximum(totals, 1e-300)
        pair = np.nan_to_num([own, other]) + self.floor
        means = np.maximum((pair * weights).sum(axis=1, keepdims=True), self.floor)
        # Each block's part in the difference, to first order.
        parts = (np.subtract(*(pair / means)) * weights @ by_step).reshape(self.blocks, -1).sum(axis=1)
        error = np.sqrt(max(self.overlap, 1) * parts @ parts)
        return float(np.log(means[0, 0] / means[1, 0]) @ by_step), float(error)


def shares_of(gaps: Floats, errors: Floats) -> dict[int, float]:
    """For those that get one, the largest first."""
    shares = np.exp(-0.5 * ((gaps - gaps.min()) / (constants.POOL_TOLERANCE + errors)) ** 2)
    best = np.argsort(-shares, kind="stable")[: constants.MOST_POOLED]
    best = best[shares[best] >= constants.LEAST_SHARE * shares[best].sum()]
    return dict(zip(best.tolist(), np.round(shares[best] / shares[best].sum(), 3).tolist(), strict=True))
