"""How the error of held-out free runs grows with the horizon, and the bands that follow from it."""

import warnings
from statistics import NormalDist
from typing import Self

import numpy as np

from mklgui.core.arrays import Floats, StoredFloats
from mklgui.core.errors import Refusal
from mklgui.core.spec import Spec
from mklgui.forecasting.predictor import Predictor
from mklgui.forecasting.runs import FEWEST_RUNS, held_out_runs, stretches
from mklgui.forecasting.series import drifts, spread_of

RELIABLE_ERROR = 0.4
"""A forecast is reliable while its error stays under this many standard deviations of the series."""

_LEVELS = np.array([0.0, 0.25, 0.5, 0.68, 0.8, 0.9, 0.95, 0.99, 1.0])
_WANDERING_STRETCHES = 120
_ROUNDING = 1e-13


class Forecast(Spec):
    """A forecast and its band, in the series' own units."""

    mean: StoredFloats
    lower: StoredFloats
    upper: StoredFloats


class HorizonErrors(Spec):
    rmse: StoredFloats
    """Shaped (horizons, channels), in the series' units. Row 0 is one step ahead."""
    half_widths: StoredFloats
    """Quantiles of the absolute error, shaped (levels, horizons, channels). They never narrow."""
    scale: StoredFloats
    """Each channel's standard deviation."""
    runs: int
    extent: StoredFloats | None = None
    """The lowest and highest known values. None where the series wanders, so errors have no ceiling."""

    @classmethod
    def from_runs(cls, predicted: Floats, actual: Floats, known: Floats) -> Self:
        """Runs are shaped (runs, horizons, channels), with NaN where unobserved. `known` is their series."""
        from scipy.optimize import isotonic_regression

        errors = np.abs(predicted - actual)
        counts = np.isfinite(errors).sum(axis=0).min(axis=1)
        if not counts.any():
            raise Refusal("No held-out value follows a complete stretch, so the errors cannot be measured.")
        measured = np.flatnonzero(counts >= min(FEWEST_RUNS, counts.max()))
        errors = errors[:, measured]
        horizons = np.arange(measured[-1] + 1)

        def each_horizon(column: Floats) -> Floats:
            return np.interp(horizons, measured, column)

        def widening(column: Floats) -> Floats:
            return each_horizon(isotonic_regression(column).x)

        scale, extent = spread_of(known), np.array([np.nanmin(known, axis=0), np.nanmax(known, axis=0)])
        return cls(
            rmse=np.apply_along_axis(each_horizon, 0, np.sqrt(np.nanmean(errors**2, axis=0))),
            half_widths=np.apply_along_axis(widening, 1, _quantiles(errors)),
            scale=scale,
            runs=len(errors),
            extent=None if _wanders(known, scale, len(horizons)) else extent,
        )

    @property
    def steps(self) -> int:
        """The longest horizon that was measured."""
        return len(self.rmse)

    @property
    def nrmse(self) -> Floats:
        """The error at each horizon over all channels, in standard deviations."""
        return np.asarray(np.sqrt(np.mean((self.rmse / self.scale) ** 2, axis=1)))

    @property
    def reliable_steps(self) -> int:
        """Steps before the error first passes `RELIABLE_ERROR`. It equals `steps` if it never did."""
        return int(np.argmax(np.append(self.nrmse > RELIABLE_ERROR, True)))

    def band(self, mean: Floats, level: float = 0.9) -> tuple[Floats, Floats]:
        """The lower and upper edges around `mean`, shaped (steps, channels), for any number of steps."""
        if not 0 < level < 1:
            raise Refusal(f"The band's level must lie between 0 and 1, such as 0.9, not {level:g}.", "level")
        above = int(np.searchsorted(_LEVELS, level))
        share = (level - _LEVELS[above - 1]) / (_LEVELS[above] - _LEVELS[above - 1])
        widths = (1 - share) * self.half_widths[above - 1] + share * self.half_widths[above]
        widths = np.concatenate([widths, self._beyond(widths, len(mean), level)])[: len(mean)]
        widths = widths.reshape(mean.shape) + _ROUNDING * np.abs(mean)
        lowest, highest = self._plausible(mean, widths[0])
        return np.maximum(mean - widths, lowest), np.minimum(mean + widths, highest)

    def _plausible(self, mean: Floats, first_width: Floats) -> tuple[Floats | float, Floats | float]:
        """A bounded series stays near the range it has shown, and one that was never negative stays so."""
        if self.extent is None:
            return -np.inf, np.inf
        low, high = np.minimum(self.extent[0], mean.min(axis=0)), np.maximum(self.extent[1], mean.max(axis=0))
        margin = 0.1 * (high - low) + first_width
        return np.where(low < 0, low - margin, np.maximum(low - margin, 0)), high + margin

    def _beyond(self, widths: Floats, steps: int, level: float) -> Floats:
        """Past the measured horizons, the band keeps growing as it was at the end."""
        last, middle = widths[-1], widths[(self.steps - 1) // 2]
        power = np.log2(np.divide(last, middle, out=np.ones_like(last), where=middle > 0))
        further = np.arange(self.steps + 1, steps + 1)[:, None] / self.steps
        if self.extent is None:
            return np.asarray(last * further ** np.clip(power, 0.5, 2.0))
        # Two unrelated values of a bounded series differ by √2 deviations, so errors level off there.
        ceiling = np.maximum(last, np.sqrt(2) * NormalDist().inv_cdf(0.5 + level / 2) * self.scale)
        return np.asarray(np.minimum(last * 2 ** np.minimum(2 * power * (further - 1), 200), ceiling))


def _quantiles(errors: Floats) -> Floats:
    """With n runs, a new error falls under the k-th smallest with chance k / (n + 1)."""
    ordered = np.sort(errors, axis=0)
    counts = np.isfinite(errors).sum(axis=0)
    places = np.clip(_LEVELS[:, None, None] * (counts + 1) - 1, 0, counts - 1)
    below = np.take_along_axis(ordered, np.floor(places).astype(int), axis=0)
    above = np.take_along_axis(ordered, np.ceil(places).astype(int), axis=0)
    quantiles: Floats = below + (above - below) * (places % 1)
    quantiles[0] = 0.0
    return quantiles


def _wanders(known: Floats, scale: Floats, steps: int) -> bool:
    """Whether stretches of `steps` rows keep moving away from where they began, with no end in sight."""
    if drifts(known):
        return True
    origins = np.linspace(0, max(len(known) - steps, 0), _WANDERING_STRETCHES).astype(np.int64)
    seen = stretches(known, origins, 0, steps)
    moved = ((seen - seen[:, :1]) / scale) ** 2
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        early, late = (np.nanmean(half, axis=(0, 1)) for half in np.array_split(moved, 2, axis=1))
    # Unrelated values of a bounded series are 2 apart by this measure. A season gets that far too.
    return bool(((late > 1.6 * early) & (late < 1.5)).any())


def held_out_errors(
    predictor: Predictor, values: Floats, start: int, steps: int, stop: int | None = None
) -> HorizonErrors:
    """The errors of free runs from many origins in `values[start:stop]`, which the fit must not have seen."""
    values = values[:stop]
    steps = max(1, min(steps, len(values) - start))
    origins, predicted = held_out_runs(predictor, values, start, steps)
    return HorizonErrors.from_runs(predicted, stretches(values, origins, 0, steps), values)
