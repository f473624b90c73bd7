"""The power spectrum, and how much of a series lies in cycles that keep their phase."""

import numpy as np
from numpy.typing import NDArray

from mklgui.core.arrays import Floats, StoredFloats
from mklgui.core.spec import Spec
from mklgui.dynamics.conditioning import filled
from mklgui.dynamics.delay import first_lag_below

LOBE = 2
"""A pure tone spreads over this many bins each way under a Hann window."""
FLANK = 9
PROMINENCE = 25.0
MOST_POINTS = 2000


class Spectrum(Spec):
    frequencies: StoredFloats
    """In cycles per step."""
    power: StoredFloats
    """The share of the variance per unit of frequency."""
    period: float | None
    """Of the strongest peak, in steps. None if nothing stands out from the background."""
    repeating_share: float
    """The share of the variance that repeats: it lies in sharp lines, or recurs after a fixed lag."""


def spectrum(values: Floats, correlation: Floats) -> Spectrum:
    from scipy.fft import prev_fast_len

    series = filled(values)
    if len(series) > 20_000:
        series = series[-prev_fast_len(len(series), real=True) :]
    taper = np.hanning(len(series) + 2)[1:-1]
    power = np.abs(np.fft.rfft((series - np.average(series, weights=taper)) * taper)) ** 2 + 1e-300
    power /= power.sum()
    in_line = _lines(power)
    edges = np.unique(np.rint(np.geomspace(1, len(power), MOST_POINTS)).astype(np.int64))
    widths = np.diff(edges)
    peak = _peak(power, in_line)
    return Spectrum(
        frequencies=(edges[:-1] + (widths - 1) / 2) / len(series),
        power=np.add.reduceat(power, edges[:-1]) / widths * len(series),
        period=None if peak is None else len(series) / peak,
        repeating_share=min(1.0, max(float(power[in_line].sum()), _recurrence(correlation))),
    )


def _lines(power: Floats) -> NDArray[np.bool_]:
    """Which bins belong to a peak no wider than a pure tone's, far above the bins on both sides."""
    in_line = np.zeros(len(power), bool)
    mirrored = np.pad(power, LOBE + FLANK, "reflect")
    for top in np.argsort(-power)[:200]:
        around = mirrored[top : top + 2 * (LOBE + FLANK) + 1]
        # Mirrored about zero frequency, a slow peak would meet itself, so only real bins count there.
        below, above = around[max(0, LOBE + FLANK - top) : FLANK], around[-FLANK:]
        if len(below) >= 2 and power[top] > PROMINENCE * max(np.median(below), np.median(above)):
            in_line[top - LOBE : top + LOBE + 1] |= power[top] == power[top - LOBE : top + LOBE + 1].max()
    return in_line


def _peak(power: Floats, in_line: NDArray[np.bool_]) -> float | None:
    """The strongest line or else the strongest bin, placed between bins by its neighbours' power."""
    top = int(np.argmax(power * in_line if power[in_line].sum() > 0.1 else power))
    if not in_line[top] and (top < 2 * FLANK or power[top] < PROMINENCE * np.median(power[1 : 3 * top // 4])):
        return None
    around = np.arange(top - LOBE, min(len(power), top + LOBE + 1))
    return float(top if top == len(power) - 1 else np.average(around, weights=power[around]))


def _recurrence(correlation: Floats) -> float:
    """Catches a few cycles of a sharp waveform, whose harmonics crowd too closely to show as lines."""
    opposed = first_lag_below(correlation, 0.0)
    best = 0.0 if opposed is None else float(correlation[opposed : 4 * len(correlation) // 5].max(initial=0))
    return best if best > 0.95 else 0.0
