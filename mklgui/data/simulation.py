"""A system, sampled as an instrument would sample it."""

from itertools import chain, count
from typing import Literal, NamedTuple

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.core.spec import Spec, setting
from mklgui.data import systems
from mklgui.data.integrators import Kicks
from mklgui.data.systems import AnySystem
from mklgui.data.time_axis import StepAxis
from mklgui.data.typed import Equations

UPDATES_BETWEEN_REPORTS = 60_000
"""Of one coordinate."""
MOST_UPDATES_PER_SAMPLE = 50_000
MOST_NUMBERS = 20_000_000


class Samples(NamedTuple):
    states: Floats
    time: StepAxis
    notes: tuple[str, ...]
    lyapunov_per_step: float | None


class Sampling(Spec):
    """The settings and the work of a `Simulation`, which stands beside the dataset that it makes."""

    type: Literal["simulation"] = "simulation"
    system: AnySystem = systems.Lorenz()
    length: int = setting(
        3000, "Length", "How many samples to keep.", ge=2, le=5_000_000, usual=(300, 10_000), log=True
    )
    step: float | None = setting(
        None,
        "Step",
        "The time between samples; whole iterations for a map. Longer steps are harder to predict.",
        ge=1e-6,
        le=1e6,
        labels=("Usual for the system",),
    )
    transient: int = setting(
        500, "Transient", "Samples dropped at the start, while the motion settles.", ge=0, le=1_000_000
    )
    noise: float = setting(
        0.0,
        "Noise",
        "Gaussian measurement noise, as a fraction of each coordinate's standard deviation: 0.01 is 1%.",
        ge=0,
        le=10,
        usual=(0, 0.1),
    )
    dynamic_noise: float = setting(
        0.0,
        "Dynamic noise",
        "Random kicks to the state itself, which the system carries on. Between two samples they add up to "
        "this fraction of each coordinate's standard deviation.",
        ge=0,
        le=10,
        usual=(0, 0.005),
    )
    seed: int = setting(0, "Noise seed", "Another seed draws other noise.", ge=0, le=2**31 - 1)

    @property
    def sampling_step(self) -> float:
        return self.system.sampling_step(self.step)

    def sample(self, monitor: Monitor) -> Samples:
        system, step = self.system, self.sampling_step
        states = self._orbit(monitor)
        if self.dynamic_noise:
            states = self._orbit(monitor, self._kicks(states))
        at_rest = np.allclose(states[-1], states[-10:], rtol=1e-9, atol=1e-12)
        exponent = None if at_rest or self.dynamic_noise else system.published_exponent
        notes = ["With these settings, the system comes to rest."] if at_rest else []
        if self.step not in (None, step):
            notes.append(f"A map moves in whole iterations, so the step is {step:g}, not {self.step:g}.")
        if self.noise:
            draws = np.random.default_rng(self.seed).standard_normal(states.shape)
            states = states + self.noise * states.std(axis=0) * draws
        time = StepAxis(start=self.transient * step, step=step, name=system.time_name(step))
        return Samples(states, time, tuple(notes), None if exponent is None else exponent * step)

    def checked_updates(self) -> int:
        """The updates between two samples. A simulation that is too large is refused."""
        system, samples = self.system, self.transient + self.length
        updates = system.updates_per_sample(self.sampling_step)
        if updates > MOST_UPDATES_PER_SAMPLE:
            raise Refusal(
                f"Each sample would take {updates:,} steps of the system, and the limit is "
                f"{MOST_UPDATES_PER_SAMPLE:,}. Shorten the step between samples.",
                "step",
            )
        most = int(min(system.most_updates / updates, MOST_NUMBERS / len(system.coordinates)))
        if samples > most:
            raise Refusal(
                f"At this step, this system is limited to {most:,} samples, the transient included. "
                "Lower the length.",
                "length",
            )
        return updates

    def _kicks(self, calm: Floats) -> Kicks:
        """Additive white noise, by Euler and Maruyama's rule: variances add up over the updates."""
        spread = calm.std(axis=0)
        spread[spread <= 1e-9 * np.abs(calm[-1]) + 1e-12] = 1.0
        size = self.dynamic_noise * spread / self.checked_updates() ** 0.5
        # A stream of its own, so that the kicks are independent of the measurement noise.
        random = np.random.default_rng([self.seed, 1])
        return chain.from_iterable(
            (size * random.standard_normal((1000, len(size)))).tolist() for _ in count()
        )

    def _orbit(self, monitor: Monitor, kicks: Kicks = None) -> Floats:
        """As observed, and without the transient."""
        system, samples, width = self.system, self.transient + self.length, len(self.system.coordinates)
        rows = max(1, UPDATES_BETWEEN_REPORTS // (self.checked_updates() * max(3, width)))
        states = np.empty((samples, width))
        numbers = chain.from_iterable(system.orbit(self.sampling_step, kicks))
        for first in range(0, samples, rows):
            monitor.report("Simulating", first / samples)
            block = states[first : first + rows]
            try:
                block[:] = np.fromiter(numbers, np.float64, block.size).reshape(block.shape)
            except (ArithmeticError, ValueError):  # What powers and cosines make of infinity.
                block.fill(np.inf)
            if not (np.abs(block) < system.escaped).all():
                raise self._escape(kicked=kicks is not None)
        return system.observed(states[self.transient :])

    def _escape(self, kicked: bool) -> Refusal:
        if kicked:
            return Refusal("The dynamic noise throws the orbit off to infinity. Lower it.", "dynamic_noise")
        shorter = ", or shorten the integration step" if self.system.is_flow else ""
        if isinstance(self.system, Equations):
            return Refusal(
                "The orbit runs off to infinity, or to where an equation has no value, as in 1/0 or log(−1). "
                f"Check the equations, the parameters and the start{shorter}.",
                "system",
            )
        return Refusal(
            f"The {self.system.label} system runs off to infinity. "
            f"Bring its parameters and its start nearer to the defaults{shorter}.",
            "system",
        )
