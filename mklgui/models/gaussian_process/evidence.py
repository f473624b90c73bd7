"""Learns a prior's widths (ARD), mixing and weights by raising the evidence: the marginal likelihood."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from typing import TYPE_CHECKING

import numpy as np

from mklgui.core import cholesky
from mklgui.core.arrays import Floats
from mklgui.core.monitor import Monitor
from mklgui.models.gaussian_process.gram import Gram
from mklgui.models.gaussian_process.posterior import Posterior
from mklgui.models.gaussian_process.prior import Prior

if TYPE_CHECKING:
    from scipy.sparse import coo_array

_RATE = 0.3
_FEWEST_TO_HALVE = 500
_ROUGH = -3.3
"""Above this cost, a metric that mixes many inputs has so much freedom that it would learn the noise."""


@dataclass(frozen=True)
class Optimum:
    posterior: Posterior
    cost: float
    """The negative log evidence of each value, less a constant: about the log of the error."""
    amplitude: float
    """The radial kernel's variance, which the prior's weights and `noise` are relative to."""
    noise: Floats | None = None
    """The variance of each source of correlated noise."""
    freedom: float = 0.0
    """The fit's effective number of parameters for each value, when its weights were last learned."""

    @property
    def prior(self) -> Prior:
        return self.posterior.prior


class Evidence:
    """One solve. The outputs share one system, unless `bands` couple them.

    Each band is the covariance of one source of `noise`, with a row for each output of each point.
    """

    def __init__(
        self,
        prior: Prior,
        X: Floats,
        Y: Floats,
        gram: Gram,
        noise: Floats | None = None,
        bands: "Sequence[coo_array]" = (),
    ) -> None:
        self._gram, self._noise = gram, noise
        self._sources = list(zip(() if noise is None else noise, bands, strict=True))
        self._coupled = 1 if noise is None else Y.shape[1]
        banded = reduce(add, (variance * band for variance, band in self._sources)) if bands else None
        prior = gram.factorise(prior, X, banded)
        targets = Y.reshape(len(gram.factor), -1)
        self.duals = cholesky.solve(gram.factor, targets)
        self._amplitudes = np.maximum(np.mean(targets * self.duals, axis=0), 1e-300)
        amplitude = float(np.exp(np.log(self._amplitudes).mean()))
        duals = self.duals.reshape(Y.shape)
        posterior = Posterior(
            prior=prior,
            points=gram.points,
            dual=duals[None, ..., None],
            primal=(gram.features.T @ duals)[None, ..., None],
            least_variance=np.full(Y.shape[1], amplitude * prior.ridge),
        )
        # Equation 5.8, with the amplitude at its optimum.
        cost = float(0.5 * np.log(amplitude) + np.log(np.diag(gram.factor)).mean())
        self.fit = Optimum(posterior, cost, amplitude, noise)

    def reweighted(self) -> tuple[Prior, Floats | None, Floats, float]:
        """MacKay's update: each weight moves by how much its part explains, over the freedom that it uses.

        Gives the prior and the noise with those weights, the metric's gradient, and the fit's freedom.
        """
        prior, gram, coupled = self.fit.prior, self._gram, self._coupled
        duals = self.duals / np.sqrt(self._amplitudes)
        outputs, by_row = duals.shape[1], duals.reshape(len(gram.points), -1)
        features = np.asarray(np.kron(gram.features, np.eye(coupled)), float)
        whitened = cholesky.solve_triangular(gram.factor, features)
        inverse: Floats = gram.factor
        cholesky.invert(inverse)
        explained = [np.sum((gram.features.T @ by_row) ** 2), prior.ridge * np.sum(duals**2)]
        freedom = [outputs * np.sum(whitened**2), outputs * prior.ridge * np.trace(inverse)]
        for variance, band in self._sources:
            explained.append(variance * duals[:, 0] @ (band @ duals[:, 0]))
            entries = inverse[np.maximum(band.row, band.col), np.minimum(band.row, band.col)]
            freedom.append(variance * entries @ band.data)
        radial = max(duals.size - sum(explained), 0.1) / max(duals.size - sum(freedom), 0.1)
        factors = np.clip(np.divide(explained, np.maximum(freedom, 1e-12)) / radial, 1e-2, 1e2)
        if self._noise is not None:
            # The ridge and the noise can stand in for each other, which makes the plain update crawl.
            factors[1] = np.clip(factors[1] ** 2, 0.1, 10)

        if coupled > 1:
            inverse = np.einsum("icjc->ij", inverse.reshape(len(by_row), coupled, -1, coupled))
        gradient = gram.metric_gradient(prior, inverse, by_row / np.sqrt(outputs)) * outputs
        linear, ridge = np.clip(factors[:2] * (prior.linear, prior.ridge), 1e-16, 1e4)
        # Rounding in a heavy linear kernel would force the ridge up, and cost the other kernel its digits.
        linear = min(linear, max(1.0, ridge / 1e-13))
        noise = None if self._noise is None else np.clip(self._noise * factors[2:], 1e-30, 1e4)
        used = float(1 - sum(freedom[1:]) / duals.size)
        return prior.replace(linear=linear, ridge=ridge), noise, gradient, used


def maximise_evidence(
    prior: Prior, X: Floats, Y: Floats, steps: int, monitor: Monitor, *, mixing: bool = False
) -> Optimum:
    """Improve `prior` for some steps, for targets shaped (rows, outputs) and about a mean of 0.

    It learns a width for each input. With `mixing`, the metric may also turn. All but the last third of the
    steps see only every other row, which is six times as quick and ends in much the same place.
    """
    rough = (steps - steps // 3) * (len(X) >= _FEWEST_TO_HALVE)
    sizes = [(len(X) + 1) // 2] * rough + [len(X)] * (steps + 1 - rough)

    def solve(prior: Prior, _: Floats | None, gram: Gram) -> Evidence:
        every = 1 + (len(gram) < len(X))
        return Evidence(prior, X[::every], Y[::every], gram)

    return ascend(solve, prior, sizes, monitor, mixing)


def ascend(
    solve: Callable[[Prior, Floats | None, Gram], Evidence],
    prior: Prior,
    sizes: Sequence[int],
    monitor: Monitor,
    mixing: bool,
    noise: Floats | None = None,
) -> Optimum:
    """A solve for each of `sizes`, with a step between each two.

    With `noise`, each solve may be of another problem, so the last one counts rather than the best.
    """
    steps, gram, adam = len(sizes) - 1, Gram(0), _Adam()
    best: Optimum | None = None
    freedom = 0.0
    for step, rows in enumerate(sizes):
        monitor.check()
        if rows != len(gram):
            gram, best = Gram(rows, len(prior.signs) * (step < steps)), None
        evidence = solve(prior, noise, gram)
        if best is None or noise is not None or evidence.fit.cost < best.cost:
            best = evidence.fit
        if step < steps:
            rate = _RATE * min(1.0, 2 * (1 - step / (steps + 1)))
            prior, noise, gradient, freedom = evidence.reweighted()
            if step == 0 and evidence.fit.cost > _ROUGH:
                mixing &= len(prior.metric) ** 2 <= rows / 3
            metric = prior.metric @ _stretch(gradient, adam, rate, mixing)
            prior = prior.replace(kernel=prior.kernel.with_metric(metric))
    assert best is not None
    return replace(best, freedom=freedom)


class _Adam:
    """Adam's steps with a short memory, since there are only a dozen."""

    def __init__(self) -> None:
        self._count, self._mean, self._square = 0, np.zeros(1), np.zeros(1)

    def __call__(self, gradient: Floats, square: Floats) -> Floats:
        self._count += 1
        self._mean = 0.6 * self._mean + 0.4 * gradient
        self._square = 0.8 * self._square + 0.2 * square
        size = np.sqrt(self._square / (1 - 0.8**self._count)) + 0.3
        return np.asarray(self._mean / (1 - 0.6**self._count) / size)


def _stretch(gradient: Floats, adam: _Adam, rate: float, mixing: bool) -> Floats:
    """The matrix that the metric is multiplied by."""
    if not mixing:
        along = np.diag(gradient)
        return np.diag(np.exp(-rate * adam(along, along**2)))
    square = np.full(1, np.sum(gradient**2) / len(gradient))
    sizes, axes = np.linalg.eigh(adam(gradient, square))
    steps = sizes / (np.abs(sizes) + 0.05 * np.abs(sizes).max() + 1e-3)
    return np.asarray((axes * np.exp(-rate * steps)) @ axes.T)
