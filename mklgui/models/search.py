"""Grid and particle-swarm search, for the settings to which some scoring function gives the least error."""

import itertools
import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from mklgui.core.arrays import Floats, StoredFloats
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor, Progress
from mklgui.core.spec import Spec
from mklgui.models.search_space import SearchSpace, Tuning
from mklgui.models.settings import MachineSettings

Scorer = Callable[[Sequence[MachineSettings], Monitor], Floats]
"""The error of each candidate, or infinity for one that could not be fitted."""

# The usual constriction constants, with which a swarm settles without a limit on its speed.
_INERTIA, _PULL = 0.7298, 1.4962
_MOST_PARTICLES = 40
_GRID_BATCH = 32


class Tuned(Spec):
    settings: MachineSettings
    errors: StoredFloats
    """The validation MSE of each trial, in order, from the starting settings on. Infinite where a fit failed.

    That of a trial that fell clearly behind is estimated from the folds that it ran.
    The least of them flatters the winner, which was chosen for it: report a nested score instead.
    """


def search(
    start: MachineSettings, tuning: Tuning, score: Scorer, seed: int = 0, monitor: Monitor | None = None
) -> Tuned:
    """The starting settings are tried too, and win any tie. Progress carries the best so far."""
    space = SearchSpace(start, tuning)
    if not space.axes:
        raise Refusal(
            "There is nothing to tune. Choose the loss, C, ε or a kernel with parameters.", "tuning"
        )
    trials = _Trials(space, score, tuning.budget, monitor or Monitor())
    if tuning.method == "swarm":
        swarm(trials.errors_at, space.origin, tuning.budget - 1, np.random.default_rng(seed))
    else:
        points = grid(space, tuning.budget - 1)
        for first in range(0, len(points), _GRID_BATCH):
            trials.errors_at(points[first : first + _GRID_BATCH])
    best = trials.best()
    if np.isinf(best.errors).all():
        raise Refusal("No trial could be fitted. Run without tuning to see why.", "tuning")
    return best


def swarm(
    errors_at: Callable[[Floats], Floats], origin: Floats, budget: int, random: np.random.Generator
) -> None:
    """Fly through the unit cube, asking for the errors at no more than `budget` points."""
    count = min(budget, _MOST_PARTICLES, math.ceil(1.2 * math.sqrt(budget)))
    # A Latin hypercube: along every axis, each particle starts in a slice of its own.
    slices = random.permuted(np.tile(np.arange(count), (len(origin), 1)), axis=1).T
    points = (slices + random.random(slices.shape)) / count
    points[0] = origin
    velocity = np.zeros_like(points)
    best_points, best_errors = points.copy(), np.full(count, np.inf)
    for _ in range(budget // count):
        errors = errors_at(points)
        better = errors < best_errors
        best_points[better], best_errors[better] = points[better], errors[better]
        own, social = _PULL * random.random((2, *points.shape))
        leader = best_points[best_errors.argmin()]
        velocity = _INERTIA * velocity + own * (best_points - points) + social * (leader - points)
        points = points + velocity
        velocity[(points < 0) | (points > 1)] *= -0.5
        points = points.clip(0, 1)


def grid(space: SearchSpace, budget: int) -> Floats:
    """The finest even grid within the budget. An axis that gets one level stays at its starting value."""
    levels = [1] * len(space.axes)
    for _ in range(budget):
        before = levels.copy()
        for index, axis in enumerate(space.axes):
            grown = math.prod(levels) // levels[index] * (levels[index] + 1)
            if grown <= budget and levels[index] != len(axis.choices):
                levels[index] += 1
        if levels == before:
            break
    ticks = [
        (np.arange(count) + 0.5) / count if count > 1 else [start]
        for count, start in zip(levels, space.origin, strict=True)
    ]
    return np.array(list(itertools.product(*ticks)))


class _Trials:
    """Scores each distinct candidate once, and reports progress."""

    def __init__(self, space: SearchSpace, score: Scorer, budget: int, monitor: Monitor) -> None:
        self._space, self._score, self._budget, self._monitor = space, score, budget, monitor
        self._errors: dict[MachineSettings, float] = {}
        self._asked = 0
        monitor.report("Tuning", 0.0)

    def errors_at(self, points: Floats) -> Floats:
        candidates = [self._space.settings(point) for point in points]
        new = [c for c in dict.fromkeys([self._space.start, *candidates]) if c not in self._errors]
        if new:
            errors = self._score(new, self._monitor.child(partial(self._report_within, len(points))))
            self._errors.update(zip(new, np.where(np.isnan(errors), np.inf, errors).tolist(), strict=True))
        self._asked += len(points)
        self._monitor.report(
            "Tuning", self._asked / self._budget, self.best() if self._monitor.listening else None
        )
        return np.array([self._errors[candidate] for candidate in candidates])

    def _report_within(self, batch: int, progress: Progress) -> None:
        self._monitor.report("Tuning", (self._asked + batch * (progress.fraction or 0)) / self._budget)

    def best(self) -> Tuned:
        errors = np.array(list(self._errors.values()))
        return Tuned(settings=list(self._errors)[errors.argmin()], errors=errors)
