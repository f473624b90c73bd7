"""Forecasts that are a weighted sum of earlier values: persistence, seasons and autoregression."""

from typing import Literal

import numpy as np

from mklgui.core.arrays import Floats, Integers, StoredFloats, StoredIntegers
from mklgui.core.monitor import Monitor
from mklgui.forecasting.predictor import Predictor, counted
from mklgui.forecasting.series import complete, complete_lengths, spread_of

_MOST_INPUTS = 96
LONG_PERIOD = _MOST_INPUTS // 2
_MOST_ROWS = 8000


class LinearPredictor(Predictor):
    type: Literal["linear"] = "linear"
    name: str
    lags: StoredIntegers
    coefficients: StoredFloats
    """Shaped (lags × channels, channels), and applied to values less `centre`."""
    centre: StoredFloats
    intercept: StoredFloats
    largest_step: StoredFloats
    """No forecast moves further in one step, so none can grow faster than a straight line."""

    @property
    def label(self) -> str:
        return self.name

    @property
    def window(self) -> int:
        return int(self.lags.max())

    def run(self, histories: Floats, steps: int, monitor: Monitor | None = None) -> Floats:
        runs, known, channels = histories.shape
        path = np.concatenate([histories - self.centre, np.empty((runs, steps, channels))], axis=1)
        limit = np.maximum(self.largest_step, 2 * np.ptp(histories, axis=1))
        for step in counted(steps, monitor):
            row = known + step
            value = path[:, row - self.lags].reshape(runs, -1) @ self.coefficients + self.intercept
            path[:, row] = np.clip(value, path[:, row - 1] - limit, path[:, row - 1] + limit)
        return path[:, known:] + self.centre


def repeat(values: Floats, period: int = 1) -> LinearPredictor:
    """Repeats the last `period` values."""
    channels = values.shape[1]
    return LinearPredictor(
        name="Persistence" if period == 1 else f"Seasonal persistence, period {period}",
        lags=np.array([period]),
        coefficients=np.eye(channels),
        centre=np.zeros(channels),
        intercept=np.zeros(channels),
        largest_step=np.zeros(channels),
    )


def strongest_period(values: Floats) -> int:
    """The lag of the highest peak in the autocorrelation about a straight trend, or 1 without a peak."""
    rows = np.flatnonzero(complete(values))
    trend = np.column_stack([np.ones(len(rows)), rows / len(values)])
    centred = values[rows] - values[rows].mean(axis=0)
    rest = np.zeros_like(values)
    rest[rows] = centred - trend @ np.linalg.lstsq(trend, centred)[0]
    rest /= np.maximum(rest.std(axis=0), 1e-300)
    size = 1 << (2 * len(rest)).bit_length()
    power = (np.abs(np.fft.rfft(rest, size, axis=0)) ** 2).sum(axis=1)
    longest = min(len(values) // 3, int(complete_lengths(complete(values)).max()))
    correlation = np.fft.irfft(power)[: longest + 1]
    # Measuring a peak from the trough before it stops slow drift from favouring the shortest lags.
    rise = correlation - np.minimum.accumulate(correlation)
    period = max(1, int(np.argmax(rise)))
    if period <= LONG_PERIOD or correlation[period] > 0.8 * correlation[0] * (1 - period / len(values)):
        return period
    # A long, noisy cycle has a broad and ragged peak. The strongest sinusoid near it is far sharper.
    nearby, recent = np.unique(np.linspace(0.92, 1.08, 61) * period // 1), rest[-_MOST_ROWS:]
    waves = np.exp(2j * np.pi * np.arange(len(recent)) / nearby[:, None])
    return min(longest, int(nearby[np.argmax(np.linalg.norm(waves @ recent, axis=1))]))


def autoregression(
    values: Floats, *, differenced: bool = False, period: int | None = None
) -> LinearPredictor:
    """Least squares, with the order chosen by the Hannan-Quinn criterion.

    `differenced` fits the steps between values, so that the forecast follows a drifting level. A `period`
    too long for the order to span adds the mean level at the same time in the last few cycles.
    """
    channels = values.shape[1]
    centre, spread = np.nanmean(values, axis=0), spread_of(values)
    scaled = (values - centre) / spread
    series = np.diff(scaled, axis=0) if differenced else scaled
    weights, intercept = _best_order(series, period)
    if differenced:
        nothing = np.zeros((1, channels, channels))
        weights = np.concatenate([weights, nothing]) - np.concatenate([[-np.eye(channels)], weights])
    name = f"Linear autoregression, order {len(weights)}"
    if period is not None and len(weights) > period:
        name = f"Linear autoregression with a season of {period}"
    if not len(weights):
        name, weights = "The mean", np.zeros((1, channels, channels))
    lags = np.union1d([1], 1 + np.flatnonzero(weights.any(axis=(1, 2))))
    return LinearPredictor(
        name=name,
        lags=lags,
        coefficients=(weights[lags - 1] / spread[:, None] * spread).reshape(-1, channels),
        centre=centre,
        intercept=intercept * spread,
        largest_step=np.nanmax(values, axis=0) - np.nanmin(values, axis=0),
    )


def _seasonal_lags(lengths: Integers, period: int | None) -> Integers:
    """Lags around the same time in as many cycles, up to three, as leave most of the rows usable."""
    if period is not None:
        around = np.unique(np.linspace(-period / 24, period / 24, 21).round().astype(np.int64))
        for cycles in 3, 2, 1:
            lags = (period * np.arange(1, cycles + 1)[:, None] + around).ravel()
            if np.count_nonzero(lengths > lags[-1]) > (0.75 if cycles > 1 else 0.3) * np.count_nonzero(
                lengths
            ):
                return lags
    return np.empty(0, np.int64)


def _best_order(series: Floats, period: int | None) -> tuple[Floats, Floats]:
    """One QR factorisation holds the fit of every order, since each order's inputs include the last's."""
    channels = series.shape[1]
    lengths = complete_lengths(complete(series))
    seasonal = _seasonal_lags(lengths, period)
    reach = int(seasonal.max(initial=0))
    most, fewest = max(1, _MOST_INPUTS // channels), np.count_nonzero(lengths > reach) // 3
    while most and np.count_nonzero(lengths > max(most, reach)) < max(3 * most * channels, fewest):
        most -= 1
    rows: Integers = np.flatnonzero(lengths > max(most, reach))[-_MOST_ROWS:]
    fixed = [np.ones((len(rows), 1))] + ([series[rows[:, None] - seasonal].mean(axis=1)] if reach else [])
    first = sum(part.shape[1] for part in fixed)
    recent = series[rows[:, None] - np.arange(1, most + 1)].reshape(len(rows), most * channels)
    factor = np.asarray(np.linalg.qr(np.hstack([*fixed, recent, series[rows]]), mode="r"))
    sizes = first + channels * np.arange(most + 1)
    unexplained = np.array([(factor[size:, -channels:] ** 2).sum(axis=0) for size in sizes]) / max(
        len(rows), 1
    )
    penalty = 2 * np.log(np.log(len(rows) + 16)) * sizes / np.maximum(len(rows) - sizes - 1, 1)
    order = int(np.argmin(np.log(unexplained + 1e-26).mean(axis=1) + penalty))
    size = sizes[order]
    solution = np.linalg.lstsq(factor[:size, :size], factor[:size, -channels:], rcond=1e-13)[0]
    weights = np.zeros((max(order, reach), channels, channels))
    weights[:order] = solution[first:].reshape(-1, channels, channels)
    if reach:
        weights[seasonal - 1] += solution[1:first] / len(seasonal)
    return weights, solution[0]
