"""How the error of held-out free runs grows with the horizon."""

from typing import Self

import numpy as np

from mklgui.core.arrays import Floats, StoredFloats
from mklgui.core.errors import Refusal
from mklgui.core.spec import Spec
from mklgui.forecasting.folds import FEWEST_RUNS
from mklgui.forecasting.record import Record
from mklgui.forecasting.series import drifts, robust_spread

RELIABLE_ERROR = 0.4
"""A forecast is reliable while its typical error stays under this share of the series' spread."""
TYPICAL_LEVEL, TYPICAL_DEVIATIONS = 0.9, 1.645
"""The typical error is the one that nine runs in ten stay under, over this. For normal errors that is their
root mean square, but an outlier does not move it."""

_BRIEF, _MUCH_LONGER = 0.15, 1.5
"""Errors are averaged over this share of the horizon either side, where that gains this factor."""
_WANDERING_STRETCHES = 120


class HorizonErrors(Spec):
    rmse: StoredFloats
    """Shaped (horizons, channels), in the series' units. Row 0 is one step ahead."""
    typical: StoredFloats
    """Likewise the typical error. It never falls."""
    scale: StoredFloats
    """Each channel's standard deviation, with outliers drawn in."""
    runs: int
    extent: StoredFloats | None = None
    """The lowest and highest known values. None where the series wanders, so errors have no ceiling."""

    @classmethod
    def from_runs(cls, predicted: Floats, actual: Floats, known: Record) -> Self:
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

        values = known.values
        scale, extent = known.remember(
            "extent", lambda: (robust_spread(values), np.array([np.nanmin(values, 0), np.nanmax(values, 0)]))
        )
        wanders = known.remember(("wanders", len(horizons)), lambda: _wanders(known, scale, len(horizons)))
        return cls(
            rmse=np.apply_along_axis(each_horizon, 0, np.sqrt(np.nanmean(errors**2, axis=0))),
            typical=np.apply_along_axis(widening, 0, quantile(errors, TYPICAL_LEVEL) / TYPICAL_DEVIATIONS),
            scale=scale,
            runs=len(errors),
            extent=None if wanders else extent,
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
        """Steps before the typical error passes `RELIABLE_ERROR`. It equals `steps` if it never did."""
        return steps_within(self.typical, self.scale)

    def typical_at(self, steps: int) -> Floats:
        """Past the steps measured it levels off or, for a series that wanders, goes on as a power."""
        last, middle = self.typical[-1], self.typical[(self.steps - 1) // 2]
        power = np.log2(np.divide(last, middle, out=np.ones_like(last), where=middle > 0)).clip(0.5, 2.0)
        further = np.arange(self.steps + 1, steps + 1)[:, None] / self.steps
        return np.concatenate([self.typical, last * further ** (power * (self.extent is None))])[:steps]


def steps_within(typical: Floats, yardstick: Floats) -> int:
    """How long errors shaped (steps, channels) stay reliable, over all channels."""
    relative = np.sqrt(np.mean((typical / yardstick) ** 2, axis=1))
    return int(np.argmax(np.append(~(relative <= RELIABLE_ERROR), True)))


def steps_past_brief_misses(typical: Floats, yardstick: Floats) -> int:
    """Likewise, but a brief miss, such as a spike's timing, is forgiven if errors then stay low for long."""
    steps = np.arange(len(typical))
    reach = (_BRIEF * steps).astype(int)
    first, stop = steps - reach, np.minimum(steps + reach + 1, len(typical))
    totals = np.cumsum(np.pad(typical, ((1, 0), (0, 0))), axis=0)
    smoothed = (totals[stop] - totals[first]) / (stop - first)[:, None]
    strict, lenient = steps_within(typical, yardstick), steps_within(smoothed, yardstick)
    return lenient if lenient >= _MUCH_LONGER * strict else strict


def quantile(samples: Floats, level: float) -> Floats:
    """Over axis 0, passing over NaN. A new sample falls under the k-th of n with chance k / (n + 1)."""
    return ordered_quantile(np.sort(samples, axis=0), level, np.count_nonzero(~np.isnan(samples), axis=0))


def ordered_quantile(ordered: Floats, level: float, counts: np.typing.ArrayLike | None = None) -> Floats:
    sizes = np.broadcast_to(len(ordered) if counts is None else counts, (1, *ordered.shape[1:]))
    places = np.clip(level * (sizes + 1) - 1, 0, np.maximum(sizes - 1, 0))
    below, above = (np.take_along_axis(ordered, f(places).astype(int), axis=0) for f in (np.floor, np.ceil))
    return np.asarray((below + (above - below) * (places % 1))[0])


def _wanders(known: Record, scale: Floats, steps: int) -> bool:
    """Whether stretches of `steps` rows keep moving away from where they began, with no end in sight."""
    if drifts(known.values):
        return True
    origins = np.linspace(0, max(len(known) - steps, 0), _WANDERING_STRETCHES).astype(np.int64)
    seen = known.after(origins, steps)
    moved = ((seen - seen[:, :1]) / scale) ** 2
    halves = np.array_split(moved, 2, axis=1)
    with np.errstate(invalid="ignore"):
        early, late = (np.nansum(half, axis=(0, 1)) / np.isfinite(half).sum(axis=(0, 1)) for half in halves)
    # Unrelated values of a bounded series are 2 apart by this measure. A season gets that far too.
    return bool(((late > 1.6 * early) & (late < 1.5)).any())
