"""The delay at which a second coordinate adds most, from mutual information and autocorrelation."""

import numpy as np

from mklgui.core.arrays import Floats, Integers, StoredFloats
from mklgui.core.monitor import Monitor
from mklgui.core.spec import Spec

DECORRELATED = 1 / np.e
MOST_LAGS = 160
MOST_PAIRS = 30_000


class DelayCurves(Spec):
    lags: StoredFloats
    information: StoredFloats
    """Mutual information in bits."""
    autocorrelation: StoredFloats
    by_information: int | None
    """The first clear minimum."""
    by_autocorrelation: int | None
    """The first lag with a correlation below 1/e."""

    @property
    def chosen(self) -> int | None:
        """The minimum of the information, unless it comes so late that it only marks lost memory."""
        minimum, decorrelated = self.by_information, self.by_autocorrelation
        if minimum is None or (decorrelated is not None and minimum > 1.6 * decorrelated):
            return decorrelated
        return minimum


def autocorrelation(values: Floats) -> Floats:
    """At lags 0 to half the length, over the pairs that are both present."""
    present = np.isfinite(values)
    size = 1 << int(1.5 * len(values)).bit_length()

    def lagged_sums(series: Floats) -> Floats:
        return np.fft.irfft(np.abs(np.fft.rfft(series, size)) ** 2)[: len(values) // 2 + 1]

    sums = lagged_sums(np.where(present, values - np.nanmean(values), 0.0))
    pairs = np.rint(lagged_sums(present.astype(np.float64)))
    covariance = np.divide(sums, pairs, out=np.zeros_like(sums), where=pairs > 0)
    return np.asarray(covariance / covariance[0])


def first_lag_below(correlation: Floats, level: float) -> int | None:
    below = np.flatnonzero(correlation < level)
    return int(below[0]) if below.size else None


def find_delay(values: Floats, correlation: Floats, monitor: Monitor) -> DelayCurves:
    longest = max(2, len(values) // 10)
    decorrelated = first_lag_below(correlation[: longest + 1], DECORRELATED)
    reach = min(longest, max(20, 4 * (decorrelated or longest)))
    # Every lag at first and sparser later, so that an early minimum is not stepped over.
    lags = np.unique(np.rint(np.geomspace(1, reach + 1, MOST_LAGS)).astype(np.int64)) - 1
    information = mutual_information(values, lags, monitor)
    return DelayCurves(
        lags=lags.astype(np.float64),
        information=information,
        autocorrelation=correlation[lags],
        by_information=_first_minimum(lags, information),
        by_autocorrelation=decorrelated,
    )


def mutual_information(values: Floats, lags: Integers, monitor: Monitor) -> Floats:
    """From a blurred histogram: sharp bin edges would put false minima into the curve of a clean cycle."""
    cells = 64
    low, high = np.nanquantile(values, [0.001, 0.999])
    if low == high:
        low, high = np.nanmin(values), np.nanmax(values)
    cell = np.nan_to_num(np.clip((values - low) / (high - low) * cells, 0, cells - 1), nan=cells).astype(
        np.int64
    )
    width = np.clip(cells * len(values) ** (-1 / 3) / 2, 1.5, 5.0)
    blur = np.exp(-0.5 * (np.subtract.outer(np.arange(cells), np.arange(cells)) / width) ** 2)
    blur /= blur.sum(axis=0)
    every = len(values) // MOST_PAIRS + 1
    bits = np.zeros(len(lags))
    for i, lag in enumerate(lags):
        monitor.check()
        pairs = cell[: len(cell) - lag : every] * (cells + 1) + cell[lag::every]
        counts = np.bincount(pairs, minlength=(cells + 1) ** 2).reshape(cells + 1, -1)[:cells, :cells]
        joint = blur @ counts @ blur.T / max(1, counts.sum())
        seen = joint > 1e-12
        independent = np.outer(joint.sum(axis=1), joint.sum(axis=0))
        bits[i] = joint[seen] @ np.log2(joint[seen] / independent[seen])
    return bits


def _first_minimum(lags: Integers, information: Floats) -> int | None:
    """The lowest point before the curve first climbs again by more than a ripple."""
    climbed = np.flatnonzero(information - np.minimum.accumulate(information) > 0.005 * information[0])
    return int(lags[information[: climbed[0]].argmin()]) if climbed.size else None


def unfolding_lag(values: Floats) -> tuple[int, float]:
    """For pictures: the lag at which a series starts to unfold, and its typical step in deviations."""
    values = values[np.isfinite(values)][:20_000]
    if len(values) < 4 or not np.ptp(values):
        return 1, 0.05
    centred = (values - values.mean()) / np.ptp(values)
    longest = max(min(len(values) // 20, MOST_LAGS), 1)
    lag = next(
        (k for k in range(1, longest) if centred[k:] @ centred[:-k] < 0.9 * centred @ centred), longest
    )
    return lag, float(np.sqrt(np.mean(np.diff(centred) ** 2)) / centred.std())
