"""What a system and a fitted model have in common."""

from abc import ABC, abstractmethod

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.monitor import Monitor

DOUBT = 0.01
"""How well the start of a system's cloud is known, in standard deviations: a good measurement."""
STEPS_PER_CHECK = 50


class Stepper(ABC):
    """Moves many states at once, each a row.

    The first columns of a state move with the dynamics, one for each of `scales`. Any others are carried
    along, such as a clock. Where a parameter is varied, it is the last.
    """

    names: tuple[str, ...]
    """Of the observed coordinates."""
    scales: Floats
    """The usual size of each moving column's swings."""
    is_flow: bool
    most_steps: int
    """How many steps a diagram's worth of states can take in a few seconds."""
    nudge = 1e-7
    """A displacement, in scales, that is small against the curvature and large against rounding."""

    @abstractmethod
    def run(self, states: Floats, steps: int) -> tuple[Floats, Floats]:
        """What is observed after each step, shaped (states, steps, names), and the last states."""

    @abstractmethod
    def visited(self, count: int) -> Floats:
        """Up to `count` states from along its usual orbit, in order."""

    def starts(self, values: Floats) -> Floats:
        """A state for each value of the varied parameter."""
        states = np.repeat(self.visited(1), len(values), axis=0)
        states[:, -1] = values
        return states

    def clouds(self, states: Floats, steps: int, members: int, monitor: Monitor, seed: int = 0) -> Floats:
        """Equally likely futures, shaped (states, members, steps, names). The first is unperturbed."""
        errors = np.random.default_rng(seed).standard_normal((len(states), members, len(self.scales)))
        errors[:, 0] = 0
        moved = self.displaced(states, DOUBT * errors).reshape(len(states) * members, -1)
        parts = []
        for done in range(0, steps, STEPS_PER_CHECK):
            monitor.report("Following the cloud", done / steps)
            path, moved = self.run(moved, min(STEPS_PER_CHECK, steps - done))
            parts.append(path)
        return np.concatenate(parts, axis=1).reshape(len(states), members, steps, -1)

    def displaced(self, states: Floats, offsets: Floats) -> Floats:
        """Each state with each of its offsets, which are in scales and shaped (states, offsets, scales)."""
        moved = np.repeat(states[:, None], offsets.shape[1], axis=1)
        moved[..., : len(self.scales)] += offsets * self.scales
        return moved
