"""A built-in system, sampled as an instrument would sample it."""

from itertools import chain
from typing import Literal, NamedTuple

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.core.spec import Spec, setting
from mklgui.data import systems
from mklgui.data.systems import AnySystem
from mklgui.data.time_axis import StepAxis

UPDATES_BETWEEN_REPORTS = 20_000
MOST_UPDATES_PER_SAMPLE = 50_000
ESCAPED = 1e6
"""No attractor of a built-in system comes near this size."""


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
    seed: int = setting(
        0, "Noise seed", "Another seed draws other noise on the same orbit.", ge=0, le=2**31 - 1
    )

    @property
    def sampling_step(self) -> float:
        return self.system.sampling_step(self.step)

    def sample(self, monitor: Monitor) -> Samples:
        system, step = self.system, self.sampling_step
        states = self._orbit(monitor)[self.transient :]
        at_rest = np.allclose(states[-1], states[-10:], rtol=1e-9, atol=1e-12)
        exponent = None if at_rest else system.published_exponent
        notes = [f"With these settings, the {system.label} system comes to rest."] if at_rest else []
        if self.step not in (None, step):
            notes.append(f"A map moves in whole iterations, so the step is {step:g}, not {self.step:g}.")
        if self.noise:
            draws = np.random.default_rng(self.seed).standard_normal(states.shape)
            states = states + self.noise * states.std(axis=0) * draws
        time = StepAxis(start=self.transient * step, step=step, name=system.time_name(step))
        return Samples(states, time, tuple(notes), None if exponent is None else exponent * step)

    def _orbit(self, monitor: Monitor) -> Floats:
        updates = self.system.updates_per_sample(self.sampling_step)
        if updates > MOST_UPDATES_PER_SAMPLE:
            raise Refusal(
                f"Each sample would take {updates:,} steps of the system, and the limit is "
                f"{MOST_UPDATES_PER_SAMPLE:,}. Shorten the step between samples.",
                "step",
            )
        states = np.empty((self.transient + self.length, len(self.system.coordinates)))
        numbers = chain.from_iterable(self.system.orbit(self.sampling_step))
        rows = max(1, UPDATES_BETWEEN_REPORTS // updates)
        for first in range(0, len(states), rows):
            monitor.report("Simulating", first / len(states))
            block = states[first : first + rows]
            try:
                block[:] = np.fromiter(numbers, np.float64, block.size).reshape(block.shape)
            except (OverflowError, ValueError):  # What powers and cosines make of infinity.
                block.fill(np.inf)
            if not (np.abs(block) < ESCAPED).all():
                raise Refusal(
                    f"The {self.system.label} system runs off to infinity. {self.system.remedy}", "system"
                )
        return states
