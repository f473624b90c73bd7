"""What a series must be before it can be forecast, and the plain facts about it that methods go by."""

import numpy as np
from numpy.typing import ArrayLike

from mklgui.core.arrays import LARGEST_TO_SQUARE, Floats
from mklgui.core.errors import Refusal
from mklgui.core.gaps import complete, complete_lengths
from mklgui.forecasting.record import Record
from mklgui.models.scaling import Scaler

FEWEST_VALUES = 20
MOST_CHANNELS = 32
LONG_PERIOD = 48
"""A longer cycle is more than a window of single rows can span twice."""
_PERIOD_ROWS = 8000
_SHORT = 2000


def as_rows(series: ArrayLike, name: str = "series") -> Floats:
    """`series` shaped (rows, channels), with NaN for a gap."""
    try:
        is_complex = np.iscomplexobj(series)
        values = np.ma.filled(
            np.ma.array(np.real(series) if is_complex else series, np.float64, copy=True), np.nan
        )
    except (TypeError, ValueError) as error:
        raise Refusal(f"The {name} must hold only numbers, with NaN for a gap.") from error
    if is_complex:
        raise Refusal(
            f"The {name} holds complex numbers. Give their real and imaginary parts as two columns."
        )
    if values.ndim not in (1, 2):
        raise Refusal(f"The {name} must be shaped (values,) or (values, channels), not {values.shape}.")
    if np.isinf(values).any():
        raise Refusal(f"The {name} holds an infinite value. Replace it with NaN to mark it as a gap.")
    if (np.abs(values) > LARGEST_TO_SQUARE).any():
        raise Refusal(
            f"The {name} holds values too large to square. Change their unit to bring them nearer 1."
        )
    return values[:, None] if values.ndim == 1 else values


def check_series(values: Floats) -> None:
    whole = complete(values)
    if (count := np.count_nonzero(whole)) < FEWEST_VALUES:
        raise Refusal(f"The series has {count} values, and a forecast needs at least {FEWEST_VALUES}.")
    if not 1 <= values.shape[1] <= MOST_CHANNELS:
        raise Refusal(f"From 1 to {MOST_CHANNELS} columns can be forecast together, not {values.shape[1]}.")
    present = values if count == len(values) else values[whole]
    low, high = present.min(axis=0), present.max(axis=0)
    if (low == high).any():
        name = "The series" if values.shape[1] == 1 else f"Column {np.argmax(low == high) + 1}"
        raise Refusal(f"{name} does not vary, so there is nothing to forecast.")
    if np.abs([low, high]).max() > LARGEST_TO_SQUARE or (high - low).min() < 1 / LARGEST_TO_SQUARE:
        raise Refusal(
            "The values are too large or too small to square. Change their unit to bring them nearer 1."
        )
    if count < len(values) and np.count_nonzero(complete_lengths(whole) >= 3) < FEWEST_VALUES // 2:
        raise Refusal(
            f"The series has too many gaps: at least {FEWEST_VALUES // 2} values must follow two others "
            "without one. Resample it to a longer step."
        )


def check_record(record: Record) -> None:
    check_series(record.values)
    check_inputs(record.inputs)
    if len(record.rows_after(1)) < FEWEST_VALUES // 2:
        cause = (
            "known inputs have too many gaps" if np.isnan(record.inputs).any() else "recordings are too short"
        )
        raise Refusal(f"The {cause}: at least {FEWEST_VALUES // 2} complete rows must follow another.")


def check_inputs(inputs: Floats) -> None:
    if (empty := np.flatnonzero(np.isnan(inputs).all(axis=0))).size:
        raise Refusal(f"Known input {empty[0] + 1} has no values in the rows before the forecast.", "inputs")


def spread_of(values: Floats) -> Floats:
    """Each channel's standard deviation, or a harmless unit for a channel that does not vary."""
    return Scaler.learn(values, "standard").spread


def robust_spread(values: Floats) -> Floats:
    """Likewise, with outliers drawn in to a width beyond the middle nine tenths of the values."""
    low, high = np.nanquantile(values, [0.05, 0.95], axis=0)
    width = np.where(high > low, high - low, np.inf)
    return spread_of(values.clip(low - width, high + width))


def resolution(values: Floats) -> float:
    """The rounding error of a series with few levels, in deviations. Hitting a level exactly is only luck."""
    errors = [1e-15]
    for channel, spread in zip(values.T, spread_of(values), strict=True):
        present = channel[np.isfinite(channel)]
        levels = np.unique(present)
        if 1 < len(levels) < 0.9 * len(present):
            errors.append(float(np.median(np.diff(levels)) / spread / 4))
    return min(max(errors), 0.1)


def drifts(values: Floats) -> bool:
    """Whether the level moves steadily through the series: von Neumann's ratio, on the means of ten parts.

    A cycle longer than those parts hides that, so a short series is also compared with itself a cycle before.
    """
    present = values[complete(values)]
    if len(present) < 10:
        return False
    levels = np.array([part.mean(axis=0) for part in np.array_split(present, 10)])
    spread = levels.var(axis=0, ddof=1)
    moves = np.diff(levels, axis=0)
    steady = (np.mean(moves**2, axis=0) < 0.55 * spread) | (np.ptp(np.sign(moves), axis=0) == 0)
    if not (steady & (spread > 0.003 * present.var(axis=0))).any():
        return len(values) <= _SHORT and _moves_with_each_cycle(values)
    return True


def _moves_with_each_cycle(values: Floats) -> bool:
    period = strongest_period(values)
    changes = values[period:] - values[:-period]
    changes = changes[complete(changes)]
    if len(changes) < max(period, 10):
        return False
    least = np.maximum(1.5 * changes.std(axis=0), 0.05 * np.nanstd(values, axis=0))
    return bool((np.abs(changes.mean(axis=0)) > least).any())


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
    # Every multiple of a period is one too, and noise can make it the highest.
    period = next(p for p in range(1, period + 1) if not period % p and rise[p] >= 0.85 * rise[period])
    if period <= LONG_PERIOD or correlation[period] > 0.8 * correlation[0] * (1 - period / len(values)):
        return period
    # A long, noisy cycle has a broad and ragged peak. The strongest sinusoid near it is far sharper.
    nearby, recent = np.unique(np.linspace(0.92, 1.08, 61) * period // 1), rest[-_PERIOD_ROWS:]
    waves = np.exp(2j * np.pi * np.arange(len(recent)) / nearby[:, None])
    return min(longest, int(nearby[np.argmax(np.linalg.norm(waves @ recent, axis=1))]))
