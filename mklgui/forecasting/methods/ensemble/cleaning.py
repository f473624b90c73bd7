"""Takes measurement noise out of a series, by an errors-in-variables Gaussian process."""

from dataclasses import dataclass, replace

import numpy as np
from pydantic import PositiveFloat

from mklgui.core.arrays import Floats, Integers
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.core.spec import Spec
from mklgui.forecasting.methods.ensemble.members import GaussianMachine, cleaned_rows
from mklgui.forecasting.record import Record
from mklgui.models.gaussian_process import Optimum, Prior
from mklgui.models.gaussian_process.denoising import NoisyPairs
from mklgui.models.gaussian_process.evidence import Evidence, ascend
from mklgui.models.gaussian_process.gram import Gram

_NEWTON_STEPS = 4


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

    @classmethod
    def start(cls, machine: GaussianMachine, plain: Optimum, record: Record, noise: Floats) -> "Cleaning":
        """From a fit that took the values as exact. The `noise` is relative to the kernel's variance."""
        return cls(machine, replace(plain, noise=noise), record)

    def improved(
        self, record: Record, rows: Integers, steps: int, monitor: Monitor, mixing: bool = False
    ) -> "Cleaning":
        """Learns the widths and the noise for some steps."""
        latest, machine = self, self.machine
        pairs = NoisyPairs(record.values, rows, machine.lags, *machine.pairs(record, rows))

        def solve(prior: Prior, noise: Floats | None, gram: Gram) -> Evidence:
            nonlocal latest
            X = machine.pairs(latest.cleaned, rows)[0]
            evidence, cleaned = pairs.step(latest.fit.posterior, X, prior, noise, gram)
            latest = Cleaning(machine, evidence.fit, replace(record, values=cleaned))
            return evidence

        fit = ascend(solve, machine.prior(record), [len(rows)] * (steps + 1), monitor, mixing, self.fit.noise)
        return Cleaning(machine.with_prior(fit.prior), fit, latest.cleaned)


class Cleaner(Spec):
    machine: GaussianMachine = GaussianMachine()
    noise: tuple[PositiveFloat, ...] = (1e-4,)
    """Each channel's measurement variance, relative to the kernel's."""

    def clean(self, record: Record, monitor: Monitor) -> Floats:
        machine, noise = self.machine, np.array(self.noise)
        if len(noise) != record.channels:
            raise Refusal(f"This filter was made for {len(noise)} columns, not {record.channels}.", "columns")
        if machine.delay > 1:
            raise Refusal("A machine that cleans the series must have a delay of 1.", "delay")
        rows = record.latest(machine.rows(record), cleaned_rows(machine.windows, record))
        # Taken as exact, the values leave an error of some three times the noise's variance.
        plain = machine.replace(ridge=machine.ridge + 3 * float(noise.mean())).tuned(record, rows, 0, monitor)
        cleaning = Cleaning.start(machine, plain[1], record, noise)
        for _ in range(_NEWTON_STEPS):
            cleaning = cleaning.improved(record, rows, 0, monitor)
        return cleaning.cleaned.values
