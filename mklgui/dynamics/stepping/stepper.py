"""What a system and a fitted model have in common."""

from abc import ABC, abstractmethod

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.monitor import Monitor

STEPS_PER_CHECK = 50


class Stepper(ABC):
    """Moves many states at once, each a row.

    The first columns of a state move with the dynamics, one for each of `scales`. Any others are carried
    along, such as a clock. Where a parameter is varied, it is the last.
    """

    scales: Floats
    """The usual size of each moving column's swings."""
    is_flow: bool
    most_steps: int
    columns = 600
    """A diagram with so many steps and columns takes a few seconds."""
    stride = 1
    """Runs are best taken in multiples of this many steps."""
    nudge = 1e-7
    """A displacement, in scales, that is small against the curvature and large against rounding."""

    @property
    def block(self) -> int:
        """The steps for which a displacement may be left to grow. A map can soon shrink one to rounding."""
        return self.stride * (10 if self.is_flow else 2)

    @abstractmethod
    def run(self, states: Floats, steps: int) -> tuple[Floats, Floats]:
        """What is observed after each step, shaped (states, steps, coordinates), and the last states."""

    @abstractmethod
    def visited(self, count: int) -> Floats:
        """Up to `count` states from along its usual orbit, in order."""

    def scattered(self, count: int) -> Floats:
        """Starts for runs that are to go their own ways."""
        return self.visited(count)

    def starts(self, values: Floats) -> Floats:
        """A state for each value of the varied parameter."""
        states = np.repeat(self.visited(1), len(values), axis=0)
        states[:, -1] = values
        return states

    def follow(self, states: Floats, steps: int, monitor: Monitor) -> Floats:
        """The paths of a long run, which reports its progress."""
        parts = []
        for done in range(0, steps, STEPS_PER_CHECK):
            monitor.report("Running free", done / steps)
            path, states = self.run(states, min(STEPS_PER_CHECK, steps - done))
            parts.append(path)
        return np.concatenate(parts, axis=1)

    def displaced(self, states: Floats, offsets: Floats) -> Floats:
        """Each state with each of its offsets, which are in scales and shaped (states, offsets, scales)."""
        moved = np.repeat(states[:, None], offsets.shape[1], axis=1)
        moved[..., : len(self.scales)] += offsets * self.scales
        return moved
