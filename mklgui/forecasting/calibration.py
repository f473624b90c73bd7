"""Stretches a cloud of paths about its median, by as much as held-out runs showed that it needs.

A cloud's spread s grows logistically towards a ceiling S. Starting it f times as wide therefore multiplies it
by f / √(1 + (f² − 1) s²/S²): by f while the forecast is sure, and by nothing once it has lost the series.
"""

from typing import Self

import numpy as np

from mklgui.core.arrays import Floats, StoredFloats
from mklgui.core.spec import Spec
from mklgui.forecasting.horizon import HorizonErrors, ordered_quantile

_CEILING = 1.5
"""In the series' spreads. Two unrelated values of a bounded series differ by √2 of them."""
_WIDEST = 1e6
_WIDEST_WHEN_LOST = 30.0
_KNOTS = 12
_CHANCE = 1.0
"""The standard error of log f from one run's worth of values. It falls as the root of the runs."""
_CAUTION = 2.0
"""A band that is too narrow does more harm, so narrowing it takes this many times the evidence."""


class Calibration(Spec):
    factors: StoredFloats
    """f for each horizon and channel. The last holds from there on."""
    ceiling: StoredFloats
    """S for each channel. It is infinite for a series that wanders."""
    runs: float
    """About how many independent runs measured it."""

    @classmethod
    def of(cls, cloud: Floats, actual: Floats, errors: HorizonErrors, runs: float) -> Self:
        """Split-conformal scaling of clouds shaped (runs, samples, steps, channels).

        It finds the f at which the widest band that so few samples can mark out holds as it should.
        """
        samples, steps = cloud.shape[1:3]
        level = min(0.9, (samples - 1) / (samples + 1))
        ceiling = np.full(len(errors.scale), np.inf) if errors.extent is None else _CEILING * errors.scale
        ordered = np.sort(np.moveaxis(cloud, 1, 0), axis=0)
        low, middle, high = (ordered_quantile(ordered, 0.5 + side * level / 2) for side in (-1, 0, 1))
        misses, floor = actual[:, :steps] - middle, 1e-15 * errors.scale
        needed = (np.abs(misses) + floor) / (np.where(misses > 0, high - middle, middle - low) + floor)
        saturation = _saturation(ordered, ceiling)
        room = np.maximum(1 - needed**2 * saturation, (1 - saturation) * needed**2 / _WIDEST**2)
        logs = np.log(needed) + 0.5 * np.log((1 - saturation) / room)
        logs = np.where(needed**2 * saturation >= 1, np.log(np.maximum(needed, _WIDEST_WHEN_LOST)), logs)
        knots = np.unique(np.geomspace(1, steps, _KNOTS).round().astype(int))
        # Neighbouring horizons are pooled, since few runs say little about any one.
        pools = (logs[:, knot // 2 : 2 * knot + 1] for knot in knots)
        seen = (np.where(np.isnan(pool).all(axis=(0, 1)), 0.0, pool) for pool in pools)
        with np.errstate(invalid="ignore"):
            found_logs = np.nan_to_num([np.nanquantile(pool, level, axis=(0, 1)) for pool in seen])
        # The James-Stein rule: a factor that could be down to chance is taken nearer 1.
        chance = _CHANCE * np.where(found_logs < 0, _CAUTION, 1)
        found_logs *= np.maximum(1 - chance**2 / runs / np.maximum(found_logs**2, 1e-12), 0)
        horizons = np.log(np.arange(1, steps + 1))
        factors = np.column_stack([np.interp(horizons, np.log(knots), each) for each in found_logs.T])
        return cls(factors=np.exp(factors), ceiling=ceiling, runs=runs)

    def joined(self, later: Self) -> Self:
        """With what later runs showed too."""
        steps, share = max(len(self.factors), len(later.factors)), later.runs / (self.runs + later.runs)
        # The later runs are the better guide to the future, so they never count for less than half.
        share = max(share, 0.5)
        factors = self._at(steps) ** (1 - share) * later._at(steps) ** share
        return later.replace(factors=factors, runs=self.runs + later.runs)

    def stretch(self, cloud: Floats, errors: HorizonErrors) -> None:
        """In place, for a cloud shaped (samples, ..., steps, channels). `errors` are the held-out runs'."""
        ordered = np.sort(cloud, axis=0)
        factors, middle = self._at(cloud.shape[-2]), ordered_quantile(ordered, 0.5)
        factors = factors / np.sqrt(1 + (factors**2 - 1) * _saturation(ordered, self.ceiling))
        if errors.extent is None:
            # A model that has since learned what surprised those runs has widened its cloud already.
            enough = _CEILING * errors.typical_at(cloud.shape[-2]) / (ordered.std(axis=0) + 1e-300)
            factors = np.minimum(factors, np.maximum(enough, 1))
        cloud -= middle
        cloud *= factors
        cloud += middle

    def _at(self, steps: int) -> Floats:
        return self.factors[np.minimum(np.arange(steps), len(self.factors) - 1)]


def _saturation(ordered: Floats, ceiling: Floats) -> Floats:
    """s²/S², short of 1."""
    return np.asarray(np.minimum(ordered.var(axis=0) / ceiling**2, 0.9))
