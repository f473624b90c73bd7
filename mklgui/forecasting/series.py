"""What a series must be before it can be forecast."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mklgui.core.arrays import LARGEST_TO_SQUARE, Floats, Integers
from mklgui.core.errors import Refusal
from mklgui.models.scaling import Scaler

FEWEST_VALUES = 20
MOST_CHANNELS = 32


def as_rows(series: ArrayLike, name: str = "series") -> Floats:
    """`series` shaped (rows, channels), with NaN for a gap."""
    try:
        values = np.array(series, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise Refusal(f"The {name} must hold only numbers, with NaN for a gap.") from error
    if values.ndim not in (1, 2):
        raise Refusal(f"The {name} must be shaped (values,) or (values, channels), not {values.shape}.")
    if np.isinf(values).any():
        raise Refusal(f"The {name} holds an infinite value. Replace it with NaN to mark it as a gap.")
    if (np.abs(values) > LARGEST_TO_SQUARE).any():
        raise Refusal(
            f"The {name} holds values too large to square. Change their unit to bring them nearer 1."
        )
    return values[:, None] if values.ndim == 1 else values


def complete(values: Floats) -> NDArray[np.bool_]:
    """Which rows have a value in every channel."""
    return np.asarray(np.isfinite(values).all(axis=1))


def complete_lengths(whole: NDArray[np.bool_]) -> Integers:
    """For each row, how many rows in a row are complete, up to and including it."""
    rows = np.arange(len(whole), dtype=np.int64)
    return rows - np.maximum.accumulate(np.where(whole, -1, rows))


def last_quarter(values: Floats) -> int:
    """The row at which the last quarter of the complete rows begins."""
    present = np.flatnonzero(complete(values))
    return int(present[3 * len(present) // 4])


def check_series(values: Floats) -> None:
    whole = complete(values)
    if whole.sum() < FEWEST_VALUES:
        raise Refusal(f"The series has {whole.sum()} values, and a forecast needs at least {FEWEST_VALUES}.")
    if not 1 <= values.shape[1] <= MOST_CHANNELS:
        raise Refusal(f"From 1 to {MOST_CHANNELS} columns can be forecast together, not {values.shape[1]}.")
    low, high = values[whole].min(axis=0), values[whole].max(axis=0)
    if (low == high).any():
        name = "The series" if values.shape[1] == 1 else f"Column {np.argmax(low == high) + 1}"
        raise Refusal(f"{name} does not vary, so there is nothing to forecast.")
    if np.abs([low, high]).max() > LARGEST_TO_SQUARE or (high - low).min() < 1 / LARGEST_TO_SQUARE:
        raise Refusal(
            "The values are too large or too small to square. Change their unit to bring them nearer 1."
        )
    if np.count_nonzero(complete_lengths(whole) >= 3) < FEWEST_VALUES // 2:
        raise Refusal(
            f"The series has too many gaps: at least {FEWEST_VALUES // 2} values must follow two others "
            "without one. Resample it to a longer step."
        )


def gap_notes(values: Floats) -> list[str]:
    missing = np.count_nonzero(~complete(values))
    return [f"Training windows that touch a gap were left out ({missing:,} missing)."] if missing else []


def spread_of(values: Floats) -> Floats:
    """Each channel's standard deviation, or a harmless unit for a channel that does not vary."""
    return Scaler.learn(values, "standard").spread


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
    """Whether the level moves steadily through the series: von Neumann's ratio, on the means of ten parts."""
    values = values[complete(values)]
    levels = np.array([part.mean(axis=0) for part in np.array_split(values, 10)])
    spread = levels.var(axis=0, ddof=1)
    steady = np.mean(np.diff(levels, axis=0) ** 2, axis=0) < 0.55 * spread
    return bool((steady & (spread > 0.003 * values.var(axis=0))).any())
