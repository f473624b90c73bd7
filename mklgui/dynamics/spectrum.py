"""The power spectrum, and how much of a series lies in cycles that keep their phase."""

import math
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from mklgui.core.arrays import Floats, StoredFloats
from mklgui.core.gaps import fill_gaps
from mklgui.core.spec import Spec
from mklgui.dynamics.delay import first_lag_below

LOBE = 2
"""A pure tone spreads over this many bins each way under a Hann window."""
FLANK = 9
PROMINENCE = 25.0
MOST_POINTS = 2000
MOST_MULTIPLE, FAINTEST, IN_TUNE = 8, 1e-6, 0.05
"""A subharmonic holds at least this share of the power, and is this close to its place, in bins."""


class Spectrum(Spec):
    frequencies: StoredFloats
    """In cycles per step."""
    power: StoredFloats
    """The share of the variance per unit of frequency."""
    strongest: float | None
    """The period of the strongest peak, in steps. None if nothing stands out from the background."""
    multiple: int
    """How many of those periods pass before the series repeats, as its subharmonics show."""
    repeating_share: float
    """The share of the variance that repeats: it lies in sharp lines, or recurs after a fixed lag."""

    @property
    def period(self) -> float | None:
        return self.strongest and self.strongest * self.multiple


def spectrum(values: Floats, correlation: Floats) -> Spectrum:
    from scipy.fft import prev_fast_len

    series = fill_gaps(values)
    if len(series) > 20_000:
        series = series[-prev_fast_len(len(series), real=True) :]
    taper = np.hanning(len(series) + 2)[1:-1]
    power = np.abs(np.fft.rfft((series - np.average(series, weights=taper)) * taper)) ** 2 + 1e-300
    power /= power.sum()
    in_line = _lines(power)
    edges = np.unique(np.rint(np.geomspace(1, len(power), MOST_POINTS)).astype(np.int64))
    widths = np.diff(edges)
    strongest = _period(power, in_line, correlation, len(series))
    return Spectrum(
        frequencies=(edges[:-1] + (widths - 1) / 2) / len(series),
        power=np.add.reduceat(power, edges[:-1]) / widths * len(series),
        strongest=strongest,
        multiple=_multiple(power, in_line, len(series) / strongest) if strongest else 1,
        repeating_share=min(1.0, max(_line_share(series, power, in_line), _recurrence(correlation))),
    )


def _lines(power: Floats) -> NDArray[np.bool_]:
    """Which bins belong to a peak no wider than a pure tone's, far above the bins on both sides."""
    in_line = np.zeros(len(power), bool)
    mirrored = np.pad(power, LOBE + FLANK, "reflect")
    for top in np.argsort(-power)[:200]:
        around = mirrored[top : top + 2 * (LOBE + FLANK) + 1]
        # Mirrored about zero frequency, a slow peak would meet itself, so only real bins count there.
        below, above = around[max(0, LOBE + FLANK - top) : FLANK], around[-FLANK:]
        background = max(np.median(below), np.median(above)) if len(below) >= 2 else np.inf
        # The fewer the bins that show the background, the more a line has to stand out.
        if power[top] > PROMINENCE * background * (FLANK / max(1, len(below))) ** 2:
            in_line[top - LOBE : top + LOBE + 1] |= power[top] == power[top - LOBE : top + LOBE + 1].max()
    return in_line


def _line_share(series: Floats, power: Floats, in_line: NDArray[np.bool_]) -> float:
    """Amid noise, a loose cycle can pass for a line, so there only what pure tones explain counts."""
    share = float(power[in_line].sum())
    if not 0 < share < 0.9:
        return share
    finer = np.abs(np.fft.rfft(series - series.mean(), 4 * len(series))) ** 2
    lines = 4 * np.flatnonzero(np.diff(in_line, prepend=False, append=False)).reshape(-1, 2)
    tones = sum(finer[first:stop].max() for first, stop in lines)
    return min(share, float(2 * tones / len(series) ** 2 / series.var()))


def _period(power: Floats, in_line: NDArray[np.bool_], correlation: Floats, length: int) -> float | None:
    """Of the strongest line, or else of the strongest peak that the autocorrelation bears out."""
    candidates = power * in_line if power[in_line].sum() > 0.1 else power
    top = LOBE + 1 + int(np.argmax(candidates[LOBE + 1 :]))
    period = length / _centre(power, top)
    lag = min(round(period), len(correlation) - 1)
    swing = correlation[lag] - correlation[lag // 2]
    return period if in_line[top] or swing > max(0.4, 2 / top**0.5) else None


def _centre(power: Floats, top: int) -> float:
    """The neighbours' power places a peak between bins. The last bin is its own mirror image."""
    around = np.arange(top - LOBE, min(len(power), top + LOBE + 1))
    return float(top if top == len(power) - 1 else np.average(around, weights=power[around]))


def _multiple(power: Floats, in_line: NDArray[np.bool_], top: float) -> int:
    """From the lines below the strongest, in order of power, while they lie at simple fractions of it."""
    slower = np.arange(LOBE + 1, round(top) - LOBE)
    lines = slower[in_line[slower] & (power[slower] > np.maximum(power[slower - 1], power[slower + 1]))]
    multiple = 1
    for line in lines[np.argsort(-power[lines])] if in_line[min(round(top), len(power) - 1)] else ():
        place = _centre(power, line)
        fraction = Fraction(place / top).limit_denominator(MOST_MULTIPLE)
        wider = math.lcm(multiple, fraction.denominator)
        if power[line] < FAINTEST or abs(place - top * fraction) > IN_TUNE or wider > MOST_MULTIPLE:
            break
        multiple = wider
    return multiple


def _recurrence(correlation: Floats) -> float:
    """Catches a few cycles of a sharp waveform, whose harmonics crowd too closely to show as lines."""
    opposed = first_lag_below(correlation, 0.0)
    best = 0.0 if opposed is None else float(correlation[opposed : 4 * len(correlation) // 5].max(initial=0))
    return best if best > 0.95 else 0.0
