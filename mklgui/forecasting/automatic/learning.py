"""Learns a design's widths and kernel weights from the marginal likelihood, and the noise where there is any.

With measurement noise the inputs are wrong as well as the targets. About the current estimate of the clean
series, the residuals are then B·noise for a banded B that holds the model's gradients, so the noise adds
σ² B Bᵀ to the Gram matrix. One solve gives both a better model and a cleaner series: a Gauss-Newton step.
"""

from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from typing import TYPE_CHECKING

import numpy as np

from mklgui.core import cholesky
from mklgui.core.arrays import Floats, Integers
from mklgui.core.monitor import Monitor
from mklgui.forecasting.automatic.design import Design, windows
from mklgui.forecasting.automatic.gram import Gram, bands
from mklgui.forecasting.automatic.members import KernelMember

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_RATE = 0.3
_ROUGH = -3.3
"""Above this cost, a metric that mixes many lags has so much freedom that it would learn the noise."""


@dataclass(frozen=True)
class Learned:
    design: Design
    cost: float
    """The negative log likelihood of each value, less a constant: about the log of the one-step error."""
    amplitude: float
    """The distance kernel's variance, which the design's weights are relative to."""
    member: KernelMember
    cleaned: Floats
    noise: Floats | None
    """Each channel's measurement variance."""
    freedom: float = 0.0
    """The model's effective number of parameters for each value, when its weights were last learned."""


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


def _stretch(gradient: Floats, adam: _Adam, rate: float, rotating: bool) -> Floats:
    """The matrix that the metric is multiplied by. Only a rotating one mixes lags."""
    if not rotating:
        along = np.diag(gradient)
        return np.diag(np.exp(-rate * adam(along, along**2)))
    square = np.full(1, np.sum(gradient**2) / len(gradient))
    sizes, axes = np.linalg.eigh(adam(gradient, square))
    steps = sizes / (np.abs(sizes) + 0.05 * np.abs(sizes).max() + 1e-3)
    return np.asarray((axes * np.exp(-rate * steps)) @ axes.T)


def learn(
    values: Floats,
    rows: Integers,
    design: Design,
    steps: int,
    monitor: Monitor,
    *,
    rotating: bool = False,
    start: Learned | None = None,
    noise: Floats | None = None,
) -> Learned:
    """Improve `design` for some steps, on the targets `values[rows]`.

    Given `noise`, a first guess at each channel's variance relative to the kernel, the series is cleaned
    too, beginning from the model and the cleaned series of `start`.
    """
    gram, adam = Gram(len(rows), len(design.signs) if steps else 0), _Adam()
    best: Learned | None = None
    latest, freedom = start, start.freedom if start else 0.0
    for step in range(steps + 1):
        monitor.check()
        fit = _Fit(values, rows, design, gram, latest, noise)
        latest = fit.learned
        if best is None or noise is not None or latest.cost < best.cost:
            best = latest
        if step < steps:
            rate = _RATE * min(1.0, 2 * (1 - step / (steps + 1)))
            design, noise, gradient, freedom = fit.reweighted()
            if step == 0 and latest.cost > _ROUGH:
                rotating &= len(design.metric) ** 2 <= len(rows) / 3
            design = design.replace(metric=design.metric @ _stretch(gradient, adam, rate, rotating))
    assert best is not None
    return replace(best, freedom=freedom)


class _Fit:
    """One solve. Without noise the channels share one system; with it they are coupled, row by row."""

    def __init__(
        self,
        values: Floats,
        rows: Integers,
        design: Design,
        gram: Gram,
        previous: Learned | None,
        noise: Floats | None,
    ) -> None:
        self._gram, self._noise = gram, noise
        channels = values.shape[1]
        self._coupled = 1 if noise is None else channels
        cleaned = values if noise is None or previous is None else previous.cleaned
        inputs = windows(cleaned, rows, design.lags)
        targets = values[rows] - design.centre
        self._mixing: list[csr_array] = []
        if noise is not None and previous is not None:
            gradients = _gradients(previous.member, inputs)
            targets -= (gradients @ (windows(values, rows, design.lags) - inputs)[..., None])[..., 0]
            self._mixing = _noise_mixing(gradients, rows, len(values))
        self._bands = [(mixing @ mixing.T).tocoo() for mixing in self._mixing]
        banded = None
        if noise is not None:
            banded = reduce(add, (variance * band for variance, band in zip(noise, self._bands, strict=True)))
        self._design = design = gram.factorise(design, inputs, banded)
        self._factor = gram.factor

        targets = targets.reshape(len(self._factor), -1)
        self._duals = cholesky.solve(self._factor, targets)
        self._amplitudes = np.maximum(np.mean(targets * self._duals, axis=0), 1e-300)
        amplitude = float(np.exp(np.log(self._amplitudes).mean()))
        if noise is not None:
            errors = np.column_stack([mixing.T @ self._duals[:, 0] for mixing in self._mixing])
            cleaned = values - noise * errors
        duals = self._duals.reshape(len(rows), channels)
        member = KernelMember(
            design=design,
            points=gram.points,
            dual=duals[None, ..., None],
            primal=(gram.features.T @ duals)[None, ..., None],
            least_variance=np.full(channels, amplitude * design.ridge),
        )
        cost = float(0.5 * np.log(amplitude) + np.log(np.diag(self._factor)).mean())
        self.learned = Learned(
            design, cost, amplitude, member, cleaned, None if noise is None else noise * amplitude
        )

    def reweighted(self) -> tuple[Design, Floats | None, Floats, float]:
        """MacKay's update: each weight moves by how much its part explains, over the freedom that it uses."""
        design, gram, coupled = self._design, self._gram, self._coupled
        duals = self._duals / np.sqrt(self._amplitudes)
        outputs, by_row = duals.shape[1], duals.reshape(len(gram.points), -1)
        features = np.asarray(np.kron(gram.features, np.eye(coupled)), float)
        whitened = cholesky.solve_triangular(self._factor, features)
        inverse: Floats = self._factor
        cholesky.invert(inverse)
        explained = [np.sum((gram.features.T @ by_row) ** 2), design.ridge * np.sum(duals**2)]
        freedom = [outputs * np.sum(whitened**2), outputs * design.ridge * np.trace(inverse)]
        for variance, band in zip(() if self._noise is None else self._noise, self._bands, strict=True):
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
        gradient = gram.metric_gradient(design, inverse, by_row / np.sqrt(outputs)) * outputs
        linear, ridge = np.clip(factors[:2] * (design.linear, design.ridge), 1e-16, 1e4)
        # Rounding in a heavy linear kernel would force the ridge up, and cost the other kernel its digits.
        linear = min(linear, max(1.0, ridge / 1e-13))
        noise = None if self._noise is None else np.clip(self._noise * factors[2:], 1e-30, 1e4)
        return (
            design.replace(linear=linear, ridge=ridge),
            noise,
            gradient,
            float(1 - sum(freedom[1:]) / duals.size),
        )


def _gradients(member: KernelMember, inputs: Floats) -> Floats:
    """A member with a shorter window ignores the older lags, and one with a longer window is cut short."""
    size = len(member.design.metric)
    gradients = np.concatenate(
        [member.guess(inputs[band, :size], True).gradient for band in bands(len(inputs))]
    )
    return np.pad(gradients, ((0, 0), (0, 0), (0, inputs.shape[1] - size)))


def _noise_mixing(gradients: Floats, rows: Integers, length: int) -> "list[csr_array]":
    """For each channel, how its noise at every row enters every residual."""
    from scipy.sparse import csr_array

    count, channels, _ = gradients.shape
    own = np.broadcast_to(np.eye(channels), (count, channels, channels))
    entries = np.concatenate([own, -gradients], axis=2).reshape(count * channels, -1, channels)
    span = entries.shape[1]
    places = (np.repeat(rows, channels)[:, None] - np.arange(span)).ravel()
    starts = span * np.arange(count * channels + 1)
    return [
        csr_array((entries[..., channel].ravel(), places, starts), shape=(count * channels, length))
        for channel in range(channels)
    ]
