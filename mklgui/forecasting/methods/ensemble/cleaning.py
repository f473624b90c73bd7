"""Takes measurement noise out of a series, by an errors-in-variables Gaussian process.

With measurement noise the inputs are wrong as well as the targets. About the current estimate of the clean
series, the residuals are then B·noise for a banded B that holds the model's gradients, so the noise adds
σ² B Bᵀ to the Gram matrix. One solve gives both a better model and a cleaner series: a Gauss-Newton step.
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from pydantic import PositiveFloat

from mklgui.core.arrays import Floats, Integers
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.core.spec import Spec
from mklgui.forecasting.methods.ensemble.members import GaussianMachine
from mklgui.forecasting.record import Record
from mklgui.models.gaussian_process import Optimum, Prior
from mklgui.models.gaussian_process.evidence import Evidence, ascend
from mklgui.models.gaussian_process.gram import Gram, bands

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_NEWTON_STEPS = 3


@dataclass(frozen=True)
class Cleaning:
    """A fit, and the series as it sees it."""

    machine: GaussianMachine
    fit: Optimum
    cleaned: Record

    @property
    def variances(self) -> Floats:
        """Of each channel's measurement noise."""
        assert self.fit.noise is not None
        return self.fit.noise * self.fit.amplitude

    @property
    def cleaner(self) -> "Cleaner":
        assert self.fit.noise is not None
        return Cleaner(machine=self.machine, noise=tuple(self.fit.noise))

    def improved(
        self,
        record: Record,
        rows: Integers,
        noise: Floats,
        steps: int,
        monitor: Monitor,
        mixing: bool = False,
    ) -> "Cleaning":
        """Learns the widths and the `noise` for some steps. That is relative to the kernel's variance."""
        latest, machine = self, self.machine
        observed, targets = machine.pairs(record, rows)
        size = machine.lags * record.channels

        def solve(prior: Prior, noise: Floats | None, gram: Gram) -> Evidence:
            nonlocal latest
            X, posterior = machine.pairs(latest.cleaned, rows)[0], latest.fit.posterior
            slopes = np.concatenate([posterior.estimate(X[band], True).gradient for band in bands(len(X))])
            linearised = targets - (slopes @ (observed - X)[..., None])[..., 0]
            mixings = _noise_mixing(slopes[..., :size], rows, len(record))
            evidence = Evidence(prior, X, linearised, gram, noise, [(B @ B.T).tocoo() for B in mixings])
            errors = np.column_stack([B.T @ evidence.duals[:, 0] for B in mixings])
            latest = Cleaning(machine, evidence.fit, replace(record, values=record.values - noise * errors))
            return evidence

        fit = ascend(solve, machine.prior(record), len(rows), steps, monitor, mixing, noise)
        return Cleaning(machine.with_prior(fit.prior), fit, latest.cleaned)


class Cleaner(Spec):
    machine: GaussianMachine = GaussianMachine()
    noise: tuple[PositiveFloat, ...] = (1e-4,)
    """Each channel's measurement variance, relative to the kernel's."""

    def clean(self, record: Record, monitor: Monitor) -> Floats:
        machine, noise = self.machine, np.array(self.noise)
        if len(noise) != record.channels:
            raise Refusal(f"This filter was made for {len(noise)} columns, not {record.channels}.", "columns")
        rows = machine.rows(record)[-max(machine.windows // record.channels, 3) :]
        # Taken as exact, the values leave an error of some three times the noise's variance.
        plain = machine.replace(ridge=machine.ridge + 3 * float(noise.mean())).tuned(record, rows, 0, monitor)
        cleaning = Cleaning(machine, plain[1], record)
        for _ in range(_NEWTON_STEPS):
            cleaning = cleaning.improved(record, rows, noise, 0, monitor)
        return cleaning.cleaned.values


def _noise_mixing(gradients: Floats, rows: Integers, length: int) -> "list[csr_array]":
    """B: for each channel, how its noise at every row enters every residual."""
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
