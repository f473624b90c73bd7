"""Clears away what would mislead the measures: trends, spikes, oversampling and tied values."""

import math

import numpy as np
from numpy.polynomial import legendre

from mklgui.core.arrays import Floats
from mklgui.core.gaps import fill_gaps
from mklgui.dynamics.delay import first_lag_below


def standardised(values: Floats) -> Floats:
    # Dividing by the largest deviation first keeps the squares of huge or tiny numbers in range.
    centred = values - np.nanmedian(values)
    centred = centred / np.nanmax(np.abs(centred))
    return np.asarray((centred - np.nanmean(centred)) / np.nanstd(centred))


def roughness(values: Floats) -> float:
    """About the median size of any white noise: eighth differences leave little else of a smooth series."""
    differences = np.abs(np.diff(fill_gaps(values), 8))
    return float(np.median(differences)) / math.sqrt(math.comb(16, 8))


def trend(values: Floats) -> Floats | None:
    """The best parabola through a standardised series, if it is more than the series' own slow wandering."""
    time = np.linspace(-1, 1, len(values))
    rows = np.flatnonzero(np.isfinite(values))
    rows = np.random.default_rng(0).choice(rows, min(len(rows), 50_000), replace=False)
    basis, triangle = np.linalg.qr(legendre.legvander(time[rows], 10))
    parts = basis.T @ values[rows]
    share, wandering = (parts[1:3] ** 2).sum() / len(rows), (parts[3:] ** 2).mean() / len(rows)
    if share < 0.002 or share < (10 if share > 0.25 else 40) * wandering:
        return None
    return np.asarray(legendre.legval(time, np.linalg.solve(triangle[:3, :3], parts[:3])))


def unevenness(values: Floats) -> float:
    """The spread of the liveliest stretch over that of the quietest, among up to eight."""
    # A stray reading is no swing.
    present = np.clip(values[np.isfinite(values)], *np.nanquantile(values, [0.005, 0.995]))
    spreads = [
        np.abs(part - np.median(part)).mean()
        for part in np.array_split(present, np.clip(len(present) // 200, 4, 8))
    ]
    return float(max(spreads) / min(spreads)) if min(spreads) > 1e-12 else np.inf


def tamed(values: Floats) -> Floats | None:
    """A spiky series on a scale that compresses the spikes. A smooth rescaling changes no invariant."""
    lower, middle, upper = np.nanquantile(values, [0.25, 0.5, 0.75])
    spread = upper - lower
    if spread < 1e-6 or np.nanmax(np.abs(values - middle)) < 8 * spread:
        return None
    return standardised(np.arcsinh((values - middle) / spread))


def turning_rate(values: Floats) -> Floats | None:
    """If a series wraps round as an angle does, how far each step is from the usual one, in turns."""
    turns = np.diff(values) / (np.nanmax(values) - np.nanmin(values))
    turns -= np.angle(np.nansum(np.exp(2j * np.pi * turns))) / (2 * np.pi)
    rate = turns - np.rint(turns)
    # An angle jumps by whole turns, where other series jump by any amount.
    wraps, other_jumps = np.count_nonzero(np.abs(turns) > 0.5), np.count_nonzero(np.abs(rate) > 0.25)
    return rate if wraps > 4 and wraps > 10 * other_jumps else None


def oversampling(correlation: Floats, length: int, loss: float = 0.025, fewest: int = 600) -> int:
    """How many neighbouring samples say the same thing, within a `loss` of correlation and leaving `fewest`.

    Measuring from lag 1 leaves white noise out.
    """
    if correlation[1] < 0.8:
        return 1
    distinct = first_lag_below(correlation, correlation[1] - loss) or len(correlation)
    return max(1, min(distinct - 1, length // fewest))


def averaged(values: Floats, stride: int) -> Floats:
    """Means of `stride` samples each. A block is a gap if half of it or more is missing."""
    whole = len(values) // stride * stride
    missing = np.isnan(values[:whole]).reshape(-1, stride).mean(axis=1)
    return np.where(missing < 0.5, fill_gaps(values)[:whole].reshape(-1, stride).mean(axis=1), np.nan)


def fullest_stretch(values: Floats, longest: int) -> Floats:
    """The first run of this many rows that has the fewest gaps."""
    length = min(len(values), longest)
    present = np.concatenate([[0], np.cumsum(np.isfinite(values).reshape(len(values), -1).all(axis=1))])
    start = int(np.argmax(present[length:] - present[:-length]))
    return values[start : start + length]


def unlocked(values: Floats) -> Floats:
    """A smooth cycle, sampled at a rate that shares no rhythm with it.

    Where a period is a whole number of steps, the samples are a few points, which any dimension keeps apart.
    """
    from scipy.interpolate import make_interp_spline

    samples = np.arange(len(values))
    times = samples * (1 - 0.01 * 2**0.5)
    gaps = 0 * np.interp(times, samples, values)
    return np.asarray(make_interp_spline(samples, fill_gaps(values), 5)(times) + gaps)


def resolution(values: Floats) -> float:
    """The smallest difference that the series can show, and at least enough to swamp rounding error."""
    return max(1e-6, float(np.diff(np.unique(values[np.isfinite(values)])).min()))
