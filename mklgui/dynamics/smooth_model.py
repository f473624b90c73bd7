"""A Gaussian process for a series' next value, whose Jacobians stand in for the system's.

The data say nothing of its slopes off the attractor. A wide kernel, which forecasts best, makes them up, and
they then pass for stretching. A narrow kernel on a long window leaves them near zero, so that is used here.
"""

from dataclasses import dataclass

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.core.gaps import complete, complete_lengths
from mklgui.core.monitor import Monitor
from mklgui.dynamics.embedding import delay_vectors
from mklgui.dynamics.stepping.stepper import Stepper
from mklgui.kernels import Cauchy
from mklgui.models.gaussian_process import Optimum, Prior
from mklgui.models.gaussian_process.denoising import NoisyPairs
from mklgui.models.gaussian_process.evidence import Evidence
from mklgui.models.gaussian_process.gram import Gram

WINDOWS = (1, 2, 3, 4, 6, 9, 13, 19)
WIDE, NARROW, FINE = 2.0, 0.7, 0.3
"""Kernel widths, in deviations. The last is for a rule with many folds."""
TUNING_ROWS, TUNING_STEPS, NEWTON_STEPS = 400, 3, 2
LEAST_RIDGE = 1e-7
"""With less, the fit gains digits by making up steep slopes."""
LEAST_NOISE, CLEAR_EVIDENCE = 3e-3, 0.02
"""Smaller noise is as likely to be the model's own error, and flattens no slope."""
MARGIN = 0.3
"""A run that passes the data's range by this many deviations has left what the model knows."""


@dataclass(eq=False)
class SmoothModel(Stepper):
    """Of standardised values shaped (rows, channels), with NaN for gaps. A state is a delay vector."""

    values: Floats
    """Cleaned of noise, if the fit allows for any."""
    lags: int
    rows: Integers
    fit: Optimum
    nudge = 1e-5

    def __post_init__(self) -> None:
        self.scales = np.ones(self.lags * self.values.shape[1])
        self._bounds = np.nanmin(self.values, axis=0) - MARGIN, np.nanmax(self.values, axis=0) + MARGIN

    @property
    def cost(self) -> float:
        return self.fit.cost

    @property
    def width(self) -> float:
        return float(1 / np.linalg.norm(self.fit.prior.metric))

    @property
    def error(self) -> float:
        """About that of one step, in deviations."""
        return float(np.exp(self.cost))

    def run(self, states: Floats, steps: int) -> tuple[Floats, Floats]:
        path = np.empty((len(states), steps, self.values.shape[1]))
        for step in range(steps):
            following = self.fit.posterior.estimate(states).value
            following[(following < self._bounds[0]) | (following > self._bounds[1])] = np.nan
            path[:, step], states = following, np.hstack([following, states[:, : -path.shape[2]]])
        return path, states

    def visited(self, count: int) -> Floats:
        chosen = np.unique(np.linspace(0, len(self.rows) - 1, count).astype(np.int64))
        return _windows(self.values, self.rows[chosen], self.lags)


def _windows(values: Floats, rows: Integers, lags: int) -> Floats:
    return delay_vectors(values, rows, np.arange(1, lags + 1))


def usable_rows(values: Floats, lags: int) -> Integers:
    return np.flatnonzero(complete_lengths(complete(values)) > lags)


def _fitted(
    observed: Floats,
    lags: int,
    rows: Integers,
    prior: Prior,
    monitor: Monitor,
    steps: int = 0,
    noise: Floats | None = None,
    earlier: SmoothModel | None = None,
    learning: bool = True,
) -> SmoothModel:
    """Each further step learns the prior's weights. With `noise`, it also cleans the series again."""
    pairs = NoisyPairs(observed, rows, lags, _windows(observed, rows, lags), observed[rows])
    gram = Gram(len(rows), int(learning))
    for step in range(steps + 1):
        monitor.check()
        if noise is None or earlier is None:
            evidence, values = Evidence(prior, pairs.X, pairs.Y, gram), observed
        else:
            inputs = _windows(earlier.values, rows, lags)
            evidence, values = pairs.step(earlier.fit.posterior, inputs, prior, noise, gram)
        earlier = SmoothModel(values, lags, rows, evidence.fit)
        if learning and step < steps:
            prior, noise, _, _ = evidence.reweighted()
            prior = prior.replace(ridge=max(prior.ridge, LEAST_RIDGE))
    assert earlier is not None
    return earlier


def sketch(values: Floats, lags: int, width: float, ridge: float, monitor: Monitor) -> SmoothModel:
    """On a few hundred rows. Older lags count for less."""
    weights = np.repeat(np.exp(-np.arange(lags) / lags), values.shape[1])
    kernel = Cauchy(widths=tuple(width * np.linalg.norm(weights) / weights))
    rows = usable_rows(values, lags)[-TUNING_ROWS:]
    return _fitted(values, lags, rows, Prior(kernel=kernel, ridge=ridge), monitor, TUNING_STEPS)


def completed(rough: SmoothModel, monitor: Monitor) -> SmoothModel:
    """On every row. Measurement noise flattens every slope, so it is taken out if there is evidence of it."""
    values, lags, prior = rough.values, rough.lags, rough.fit.prior
    rows = usable_rows(values, lags)
    plain = _fitted(values, lags, rows, prior, monitor, learning=False)
    # Taken as exact, the values leave an error of some three times the noise's variance.
    start, noise = prior.replace(ridge=prior.ridge / 30), np.array([prior.ridge / 3])
    if values.shape[1] > 1 or noise[0] * plain.fit.amplitude < LEAST_NOISE**2:
        return plain
    noisy = _fitted(values, lags, rough.rows, start, monitor, TUNING_STEPS, noise, rough).fit
    if noisy.cost > rough.cost - CLEAR_EVIDENCE:
        return plain
    return _fitted(values, lags, rows, noisy.prior, monitor, NEWTON_STEPS - 1, noisy.noise, plain, False)


def linear_cost(rough: SmoothModel) -> float:
    """That of a linear model with the same window, on the same rows, by Schwarz's approximation."""
    values, rows = rough.values, rough.rows
    X = np.column_stack([_windows(values, rows, rough.lags), np.ones(len(rows))])
    errors = values[rows] - X @ np.linalg.lstsq(X, values[rows])[0]
    size = X.shape[1] * np.log(len(rows)) / len(rows)
    return float(np.log(np.mean(errors**2, axis=0) + LEAST_RIDGE).mean() + size) / 2


def survey(values: Floats, monitor: Monitor) -> list[SmoothModel]:
    """Sketches with ever longer windows, until the evidence stops growing."""
    found: list[SmoothModel] = []
    width, ridge = WIDE, 1e-3
    for lags in WINDOWS:
        if len(usable_rows(values, lags)) < 10 * lags * values.shape[1] + 40:
            break
        widths = (WIDE, NARROW, FINE) if lags == 2 else (width,)
        found.append(min((sketch(values, lags, w, ridge, monitor) for w in widths), key=lambda m: m.cost))
        width, ridge = found[-1].width, found[-1].fit.prior.ridge
        if lags > 3 and min(each.cost for each in found[-2:]) > min(each.cost for each in found[:-2]) - 0.01:
            break
    return found
