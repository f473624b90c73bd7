"""Multiple kernel learning over time, by the debiased Whittle likelihood (Sykulski and others, 2019).

The expected periodogram is linear in the kernels' weights, so each step of Fisher's scoring is a small
non-negative least-squares problem, however long the series is.
"""

import math
from itertools import compress

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.monitor import Monitor
from mklgui.forecasting.methods.lattice.components import Component
from mklgui.forecasting.series import strongest_period

_TAPER = 0.1
_PEAKS = 2
_CALENDAR = 7, 12, 24, 168, 365
"""Seasons that are always tried: with only two or three cycles, a peak places them badly."""
_MOST_CYCLES, _PROMISING, _TRIED_AT_ONCE = 12, 16, 5


class Periodogram:
    """Of each recording's changes, summed. They are tapered, and count as 0 in a gap."""

    def __init__(self, recordings: list[Floats]) -> None:
        self.count = max(map(len, recordings))
        # Twice as many frequencies as are independent, so that no peak falls between two.
        self.size = 2 << (self.count - 1).bit_length()
        self._fine_power, leakage = np.zeros(4 * self.size + 1), np.zeros(self.size // 2 + 1)
        for changes in recordings:
            inward = (np.minimum(places := np.arange(len(changes)), places[::-1]) + 0.5) / len(changes)
            taper = np.isfinite(changes) * np.sin(np.pi / 2 * np.minimum(inward / _TAPER, 1)) ** 2
            self._fine_power += np.abs(np.fft.rfft(taper * np.nan_to_num(changes), 8 * self.size)) ** 2
            leakage += np.abs(np.fft.rfft(taper, self.size)) ** 2
        self.power = self._fine_power[::8]
        self._overlaps = np.fft.irfft(leakage)[: self.count]
        self._overlaps[1:] *= 2
        self._independent = sum(int(np.isfinite(each).sum()) for each in recordings) / self.size
        self._floor = 1e-13 * self.power.mean() + 1e-100

    def expected(self, components: list[Component]) -> Floats:
        covariances = np.array([each.covariance_of_changes(self.count) for each in components])
        return np.asarray(np.fft.rfft(covariances * self._overlaps, self.size).real.clip(0))

    def fitted(self, spectra: Floats, expected: Floats, steps: int) -> tuple[float, Floats, Floats]:
        """The negative log likelihood, the weights, and the spectrum that they give, from a guess at it."""
        from scipy.optimize import nnls

        weights, loss = None, np.inf
        for _ in range(steps):
            scaled = spectra / expected
            normal = scaled @ scaled.T
            sizes = np.sqrt(np.diag(normal)) + 1e-150
            factor = np.linalg.cholesky(normal / sizes / sizes[:, None] + 1e-10 * np.eye(len(sizes)))
            projected = np.linalg.solve(factor, scaled @ (self.power / expected) / sizes)
            found = nnls(factor.T, projected, maxiter=1000)[0] / sizes
            # A full step can overshoot to a spectrum with no power where the series has some.
            weights = found if weights is None else 0.3 * weights + 0.7 * found
            expected = weights @ spectra + self._floor
            last, loss = loss, self._independent * float(np.sum(np.log(expected) + self.power / expected))
            if abs(last - loss) < 0.05:
                break
        assert weights is not None
        return loss, weights, expected

    def promise(self, spectra: Floats, expected: Floats) -> Floats:
        """Rao's score statistic for adding each spectrum."""
        scaled = spectra / expected
        return np.asarray(scaled @ (self.power / expected - 1) / (np.linalg.norm(scaled, axis=1) + 1e-150))

    def peaks(self, expected: Floats) -> list[float]:
        """The periods of the sharpest peaks above `expected` that repeat at least twice."""
        power = self._fine_power
        places = np.arange(len(power))
        excess = power / np.interp(places / 8, np.arange(len(expected)), expected)
        tops = (
            (power >= np.roll(power, 1))
            & (power > np.roll(power, -1))
            & (places * self.count >= 16 * self.size)
        )
        best = places[tops][np.argsort(-excess[tops])[:_PEAKS]]
        # The top of a parabola through each peak. A lasting cycle needs its period to many digits.
        before, top, after = np.pad(power, (0, 1), "reflect")[best + np.array([[-1], [0], [1]])]
        periods = (8 * self.size / (best + 0.5 * (after - before) / (2 * top - before - after))).tolist()
        # A peak places its period to about a tenth of a cycle over the series. Calendars have whole ones.
        return [round(p) if abs(round(p) - p) < 0.1 * p * p / self.count else p for p in periods]


def learn_components(
    recordings: list[Floats], season: float | None, monitor: Monitor
) -> tuple[Component, ...]:
    """The kernels without a period are all fitted. Those with one are added while each gains enough."""
    periodogram = Periodogram([np.diff(values) for values in recordings if len(values) > 1])
    count, longest = periodogram.count, max(recordings, key=lambda values: int(np.isfinite(values).sum()))
    memories = [memory for memory in (1.5, 4.0, 12.0, 36.0, 108.0) if memory < count / 4]
    chosen = [Component(kind="noise"), Component(kind="walk"), Component(kind="slope")]
    for memory in memories:
        chosen += [Component(kind="rough", memory=memory), Component(kind="smooth", memory=memory)]
    chosen += [Component(kind="slope", memory=memory) for memory in (16.0, 128.0)]
    spectra = periodogram.expected(chosen)
    flat = np.full(spectra.shape[1], periodogram.power.mean() + 1e-100)
    loss, weights, expected = periodogram.fitted(spectra, flat, 20)
    strongest = strongest_period(longest[:, None])
    seasons = [
        *filter(None, [season]),
        strongest,
        2 * strongest,
        *_CALENDAR,
        *periodogram.peaks(expected)[:1],
    ]
    others = [*_fading_cycles(count), *_seasons([p for p in dict.fromkeys(seasons) if 4 <= p <= count / 2])]
    other_spectra = periodogram.expected(others)
    for _ in range(_MOST_CYCLES):
        if fresh := [each for each in _lasting_cycles(periodogram.peaks(expected)) if each not in others]:
            others, other_spectra = others + fresh, np.vstack([other_spectra, periodogram.expected(fresh)])
        monitor.check()
        order = np.argsort(-periodogram.promise(other_spectra, expected)).tolist()
        # The score statistic favours sharp peaks, so the best of each family is tried.
        families = {(others[i].kind, _sharpness(others[i], count)): i for i in reversed(order[:_PROMISING])}
        likeliest = sorted(families.values(), key=order.index)[:_TRIED_AT_ONCE]
        fits = {i: periodogram.fitted(np.vstack([spectra, other_spectra[i]]), expected, 8) for i in likeliest}
        gains = {i: loss - fit[0] - _price(others[i], count) for i, fit in fits.items()}
        if gains[best := max(gains, key=gains.__getitem__)] < 0:
            break
        # Every shape and memory at that period comes in, and any that gets no weight leaves again.
        alike = [i for i, each in enumerate(others) if each.period == others[best].period]
        chosen, spectra = chosen + [others[i] for i in alike], np.vstack([spectra, other_spectra[alike]])
        loss, weights, expected = periodogram.fitted(spectra, fits[best][2], 12)
        stays = _matter(weights, spectra, expected) | [not each.period for each in chosen]
        chosen, spectra, weights = list(compress(chosen, stays)), spectra[stays], weights[stays]
    weighted = (each.replace(weight=weight) for each, weight in zip(chosen, weights, strict=True))
    return tuple(compress(weighted, _matter(weights, spectra, expected))) or (Component(kind="walk"),)


def _matter(weights: Floats, spectra: Floats, expected: Floats) -> np.typing.NDArray[np.bool_]:
    """Which kernels give a hundredth of the power at some frequency."""
    return np.asarray((weights[:, None] * spectra / expected).max(axis=1) > 0.01)


def _sharpness(component: Component, count: int) -> int:
    """About the log of the cycles that it lasts for. As many periods could be told from its own."""
    return round(math.log(max(min(component.memory or count, count) / component.period, 1)))


def _price(component: Component, count: int) -> float:
    """The log likelihood that it must gain: Occam's factor for its weight, and any period not whole."""
    return 3.0 + (0.3 if component.period % 1 == 0 else 1.5) * _sharpness(component, count)


def _seasons(periods: list[float]) -> list[Component]:
    return [
        Component(kind="season", period=period, memory=memory, smoothness=smoothness)
        for period in periods
        for memory in (4 * period, 20 * period, None)
        for smoothness in (0, 2, 4)
    ]


def _lasting_cycles(periods: list[float]) -> list[Component]:
    return [Component(kind="cycle", period=p, memory=m) for p in periods for m in (4 * p, 20 * p, None)]


def _fading_cycles(count: int) -> list[Component]:
    """At every period: those of a damped oscillator, and smoother ones."""
    periods = 1.25 ** np.arange(4, np.log(max(count / 3, 3)) / np.log(1.25))
    return [
        Component(kind="cycle", period=period, memory=period / (1 + 2 * smoothness), smoothness=smoothness)
        for period in periods.tolist()
        for smoothness in (0, 1)
    ]
