"""Multiple kernel learning over time, by the debiased Whittle likelihood (Sykulski and others, 2019).

The expected periodogram is linear in the kernels' weights, so each step of Fisher's scoring is a small
non-negative least-squares problem, however long the series is.
"""

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.monitor import Monitor
from mklgui.forecasting.methods.lattice.components import Component
from mklgui.forecasting.series import strongest_period

_TAPER = 0.1
_PEAKS = 3
_MOST_CYCLES, _TRIED_AT_ONCE = 6, 4
_LEAST_GAIN = 4.0
"""In log likelihood, for each cycle or season. It is the best of about a hundred."""


class Periodogram:
    """Of a series' changes, which are tapered, and count as 0 in a gap."""

    def __init__(self, changes: Floats) -> None:
        self.count = len(changes)
        inward = np.minimum(np.arange(self.count), np.arange(self.count)[::-1]) + 0.5
        taper = np.isfinite(changes) * np.sin(np.pi / 2 * np.minimum(inward / (_TAPER * self.count), 1)) ** 2
        self.tapered = taper * np.nan_to_num(changes)
        # Twice as many frequencies as are independent, so that no peak falls between two.
        self.size = 2 << (self.count - 1).bit_length()
        self.power = np.abs(np.fft.rfft(self.tapered, self.size)) ** 2
        self._overlaps = np.fft.irfft(np.abs(np.fft.rfft(taper, self.size)) ** 2)[: self.count]
        self._overlaps[1:] *= 2
        self._independent = np.count_nonzero(taper) / self.size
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
        power = np.abs(np.fft.rfft(self.tapered, 8 * self.size)) ** 2
        places = np.arange(len(power))
        excess = power / np.interp(places / 8, np.arange(len(expected)), expected)
        tops = (
            (power >= np.roll(power, 1))
            & (power > np.roll(power, -1))
            & (places * self.count >= 16 * self.size)
        )
        return [8 * self.size / place for place in places[tops][np.argsort(-excess[tops])[:_PEAKS]].tolist()]


def learn_components(
    values: Floats, changes: Floats, season: float | None, monitor: Monitor
) -> tuple[Component, ...]:
    """The kernels without a period are all fitted. Those with one are added while each gains enough."""
    periodogram, count = Periodogram(changes), len(changes)
    memories = [memory for memory in (1.5, 4.0, 12.0, 36.0, 108.0) if memory < count / 4]
    chosen = [Component(kind="noise"), Component(kind="walk"), Component(kind="slope")]
    for memory in memories:
        chosen += [Component(kind="rough", memory=memory), Component(kind="smooth", memory=memory)]
    spectra = periodogram.expected(chosen)
    loss, weights, expected = periodogram.fitted(
        spectra, np.full(spectra.shape[1], periodogram.power.mean() + 1e-100), 20
    )
    others = _periodic(
        count, [*filter(None, [season]), strongest_period(values[:, None])], periodogram.peaks(expected)
    )
    other_spectra = periodogram.expected(others)
    for _ in range(_MOST_CYCLES):
        monitor.check()
        likeliest = np.argsort(-periodogram.promise(other_spectra, expected))[:_TRIED_AT_ONCE].tolist()
        fits = {i: periodogram.fitted(np.vstack([spectra, other_spectra[i]]), expected, 8) for i in likeliest}
        best = min(fits, key=lambda index: fits[index][0])
        if fits[best][0] > loss - _LEAST_GAIN:
            break
        chosen, spectra = [*chosen, others[best]], np.vstack([spectra, other_spectra[best]])
        loss, weights, expected = periodogram.fitted(spectra, fits[best][2], 12)
    matters = (weights[:, None] * spectra / expected).max(axis=1) > 0.01
    kept = (each.replace(weight=w) for each, w, keep in zip(chosen, weights, matters, strict=True) if keep)
    return tuple(kept) or (Component(kind="walk"),)


def _periodic(count: int, seasons: list[float], peaks: list[float]) -> list[Component]:
    """Seasons and lasting cycles at the periods that stand out, and fading cycles at every period."""
    # A peak places its period to about a tenth of a cycle over the series. Calendars have whole ones.
    peaks = [round(p) if abs(round(p) - p) < 0.1 * p * p / count else p for p in peaks]
    found = []
    for period in dict.fromkeys(p for p in [*seasons, *peaks] if p >= 2):
        for memory in 4 * period, 20 * period, None:
            found.append(Component(kind="cycle", period=period, memory=memory))
            if period >= 4 and period in [*seasons, *peaks[:1]]:
                found += [
                    Component(kind="season", period=period, memory=memory, smoothness=s) for s in (0, 2, 4)
                ]
    for period in 1.25 ** np.arange(4, np.log(max(count / 3, 3)) / np.log(1.25)):
        found.append(Component(kind="cycle", period=period, memory=period))
        found.append(Component(kind="cycle", period=period, memory=period / 3, smoothness=1))
    return found
