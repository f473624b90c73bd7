"""A system's equations as a stepper. Its noise is left out."""

from collections import deque
from itertools import islice

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.data import MackeyGlass, MackeyGlassMap, Simulation
from mklgui.data.delayed import feedback
from mklgui.data.equations import updater
from mklgui.data.system import Written
from mklgui.dynamics.stepping.stepper import Stepper

SAMPLES, FEWEST_STEPS = 2000, 100
DELAY_TOKENS = 60
WORK = 3e6
"""Updates times tokens in one diagram: about five seconds."""
LONGEST_PAST = 5000
"""The most updates within a delay, each of which is a column of the state."""
OFF_CENTRE = 1e-3
"""A diagram's starts are moved by this many scales, lest they sit on an unstable orbit or a symmetry axis."""


def system_stepper(
    simulation: Simulation, control: str | None = None, monitor: Monitor | None = None
) -> Stepper:
    """One step is one sample of `simulation`. `control` names the parameter that states carry."""
    system = simulation.system
    if control is not None and control not in system.controls:
        known = ", ".join(system.controls) or "none"
        raise Refusal(f"The system has no parameter {control!r} to vary. It has {known}.", "control")
    calm = simulation.replace(
        length=SAMPLES, transient=min(simulation.transient, SAMPLES), noise=0, dynamic_noise=0
    )
    if _affordable_steps(calm) < FEWEST_STEPS:
        raise Refusal(
            f"Each sample takes {calm.checked_updates():,} steps of this system, which is too slow to "
            "explore. Shorten the step between samples, or lengthen the integration step."
        )
    spread = calm.sample(monitor or Monitor()).states.std(axis=0)
    spread[spread < 1e-9] = 1.0
    if isinstance(system, Written):
        return _Equations(calm, system, control, spread)
    return _Delay(calm, system, control, spread)


def _affordable_steps(simulation: Simulation) -> int:
    tokens = simulation.system.rules.size if isinstance(simulation.system, Written) else DELAY_TOKENS
    return int(WORK / simulation.checked_updates() / tokens)


class _System(Stepper):
    def __init__(self, simulation: Simulation, control: str | None) -> None:
        system = simulation.system
        self.names, self.is_flow = system.coordinates, system.is_flow
        self._control, self._transient = control, simulation.transient
        self._values = {name: getattr(system.parameters, name) for name in system.controls}
        self._step, self._updates = simulation.sampling_step, simulation.checked_updates()
        self.most_steps = _affordable_steps(simulation)

    def scattered(self, count: int) -> Floats:
        """Unmoved, they would all retrace the one orbit that they were taken from."""
        states = self.visited(count)
        offsets = OFF_CENTRE * np.random.default_rng(0).standard_normal((len(states), 1, len(self.scales)))
        return self.displaced(states, offsets)[:, 0]

    def _parameters(self, states: Floats) -> dict[str, Floats]:
        return self._values | ({self._control: states[:, -1].copy()} if self._control else {})

    def _chosen(self, states: Floats, count: int) -> Floats:
        rows = np.unique(np.linspace(0, len(states) - 1, count).astype(np.int64))
        return np.column_stack([states[rows], np.full(len(rows), self._values.get(self._control or "", 0.0))])


class _Equations(_System):
    """A state is the variables, the time and the control."""

    def __init__(self, simulation: Simulation, system: Written, control: str | None, spread: Floats) -> None:
        super().__init__(simulation, control)
        self._system, self._rules, self.scales = system, system.rules, spread

    def run(self, states: Floats, steps: int) -> tuple[Floats, Floats]:
        update = updater(self._rules, self._parameters(states), self._step / self._updates, on_arrays=True)
        moving, path = tuple(states.T[:-1].copy()), np.empty((steps, len(self.names), len(states)))
        with np.errstate(all="ignore"):
            for sample in path:
                for _ in range(self._updates):
                    moving = update(*moving)
                for row, values in zip(sample, moving, strict=False):
                    row[:] = values
            path[~(np.abs(path) < self._system.escaped)] = np.nan
            ends = np.column_stack([path[-1].T, moving[-1], states[:, -1]])
            return self._system.observed(path.transpose(2, 0, 1)), ends

    def visited(self, count: int) -> Floats:
        orbit = np.array(list(islice(self._system.orbit(self._step), self._transient + SAMPLES)))
        timed = np.column_stack([orbit, self._step * np.arange(len(orbit))])
        return self._chosen(timed[self._transient :], count)

    def starts(self, values: Floats) -> Floats:
        """From the system's own start, so that a column shows what that parameter's series does."""
        start = self._rules.start + OFF_CENTRE * np.minimum(self.scales, 1) * np.cos(range(len(self.scales)))
        return np.column_stack([np.tile([*start, 0.0], (len(values), 1)), values])


class _Delay(_System):
    """A state is x after each update of the recent past, oldest first, and the control."""

    def __init__(
        self,
        simulation: Simulation,
        system: MackeyGlass | MackeyGlassMap,
        control: str | None,
        spread: Floats,
    ) -> None:
        super().__init__(simulation, control)
        self._system, self._h = system, self._step / self._updates
        self._spread = float(spread[0])
        self._reach(system.tau)

    def _reach(self, tau: float) -> None:
        if tau / self._h > LONGEST_PAST:
            raise Refusal(f"A delay of over {LONGEST_PAST:,} integration steps is too long to explore.")
        self.scales = np.full(int(tau / self._h) + 2, self._spread)

    def run(self, states: Floats, steps: int) -> tuple[Floats, Floats]:
        p, h, known = self._parameters(states), self._h, states.shape[1] - 1
        line = np.empty((known + steps * self._updates, len(states)))
        line[:known] = states.T[:-1]
        lag = np.maximum(p["tau"] / h, 1) if self.is_flow else np.rint(np.maximum(p["tau"], 0))
        whole, runs = np.broadcast_to(lag, len(states)).astype(np.int64), np.arange(len(states))

        def fed(row: int) -> Floats:
            near, far = line[row - whole, runs], line[row - whole - 1, runs]
            return np.asarray(feedback(p["beta"], p["n"], near + lag % 1 * (far - near)))

        with np.errstate(all="ignore"):
            before, loss = fed(known - 1), p["gamma"] * h
            for row in range(known, len(line)):
                after = fed(row)
                if self.is_flow:  # The trapezoidal rule, which is as accurate as the delay's interpolation.
                    line[row] = ((1 - loss / 2) * line[row - 1] + h / 2 * (before + after)) / (1 + loss / 2)
                else:
                    line[row] = (1 - loss) * line[row - 1] + before
                before = after
        line[~(np.abs(line) < self._system.escaped)] = np.nan
        path = line[known - 1 + self._updates :: self._updates].T[..., None]
        return path, np.column_stack([line[-known:].T, states[:, -1]])

    def visited(self, count: int) -> Floats:
        past = deque([self._system.x0] * len(self.scales), len(self.scales))
        orbit, states = islice(self._system.orbit(self._h), 1, None), []
        for _ in range(self._transient + SAMPLES):
            states.append(np.array(past))
            past.extend(x for (x,) in islice(orbit, self._updates))
        return self._chosen(np.array(states[self._transient :]), count)

    def starts(self, values: Floats) -> Floats:
        if self._control == "tau":
            self._reach(max(values.max(), self._system.tau))
        return np.column_stack([np.full((len(values), len(self.scales)), self._system.x0), values])
