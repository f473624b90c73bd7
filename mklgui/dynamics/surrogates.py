"""Whether a series is more predictable than noise with the same spectrum and the same values."""

import numpy as np
from numpy.typing import NDArray

from mklgui.core.arrays import Floats, StoredFloats
from mklgui.core.gaps import fill_gaps
from mklgui.core.monitor import Monitor
from mklgui.core.spec import Spec
from mklgui.dynamics.conditioning import fullest_stretch
from mklgui.dynamics.neighbours import complete_rows, sample, unfolded

SURROGATES = 19
LONGEST = 4096
CENTRES = 120
ERROR_FLOOR = 1e-3
"""Added to both errors, so that two near-perfect forecasts count as equal."""


class SurrogateTest(Spec):
    """The statistic is a nonlinear forecast's error over a linear one's, on held-out stretches."""

    observed: float
    surrogates: StoredFloats

    @property
    def p_value(self) -> float:
        return float((1 + np.sum(self.surrogates <= self.observed)) / (1 + len(self.surrogates)))

    @property
    def nonlinear(self) -> bool:
        return self.p_value <= 0.05

    @property
    def ratio(self) -> float:
        """The size of the effect: the series' statistic over that of a typical surrogate."""
        return self.observed / float(np.median(self.surrogates))


def surrogate(values: Floats, random: np.random.Generator) -> Floats:
    """Schreiber and Schmitz's iterated surrogate: the same values, reordered to keep only the spectrum."""
    ordered, amplitudes = np.sort(values), np.abs(np.fft.rfft(values))
    shuffled = random.permutation(values)
    for _ in range(20):
        transform = np.fft.rfft(shuffled)
        matched = np.fft.irfft(amplitudes * transform / (np.abs(transform) + 1e-300), len(values))
        shuffled[np.argsort(matched)] = ordered
    return shuffled


def surrogate_test(
    values: Floats, dimension: int, delay: int, random: np.random.Generator, monitor: Monitor
) -> SurrogateTest | None:
    """None where too few delay vectors are complete."""
    stretch = fullest_stretch(values, LONGEST)
    # A flow is followed at half its delay, and further ahead, where linear forecasts give out.
    lag, leads = (1, [1, 2]) if delay == 1 else ((delay + 1) // 2, [1, 2, 4, 8])
    count = dimension if delay == 1 else max(7, dimension)
    rows = complete_rows(unfolded(stretch, count + leads[-1], lag))
    if len(rows) < 60:
        return None
    held_out = np.arange(len(rows)) * 12 // len(rows) % 3 == 1
    centres = sample(np.flatnonzero(~held_out), min(CENTRES, len(rows) // 8), random)
    whole = fill_gaps(stretch)

    def statistic(series: Floats) -> float:
        monitor.check()
        windows = unfolded(series, count + leads[-1], lag, rows)
        inputs, targets = windows[:, :count], windows[:, count - 1 + np.array(leads)]
        linear = np.column_stack([inputs, np.ones(len(rows))])
        squares = np.einsum("ij,ij->i", inputs, inputs)
        bumps = np.exp((2 * inputs @ inputs[centres].T - squares[:, None] - squares[centres]) * (2 / count))
        nonlinear = _errors(np.hstack([linear, bumps]), targets, held_out)
        return float((nonlinear / _errors(linear, targets, held_out)).min())

    return SurrogateTest(
        observed=statistic(whole),
        surrogates=np.array([statistic(surrogate(whole, random)) for _ in range(SURROGATES)]),
    )


def _errors(features: Floats, targets: Floats, held_out: NDArray[np.bool_]) -> Floats:
    """The mean absolute error of ridge regression on the held-out rows, for each target."""
    training = features[~held_out]
    gram = training.T @ training + 1e-7 * len(training) * np.eye(features.shape[1])
    weights = np.linalg.solve(gram, training.T @ targets[~held_out])
    return np.asarray(np.abs(features[held_out] @ weights - targets[held_out]).mean(axis=0) + ERROR_FLOOR)
