"""Cross-validated errors of many candidates, each dropped once it is clearly behind the best so far.

This is racing (Maron and Moore), with a paired test on the squared errors of the rows held out so far.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.core.parallel import parallel_list
from mklgui.models.batched_scores import USABLE_GAP
from mklgui.models.machine import fit_machine
from mklgui.models.settings import MachineSettings
from mklgui.models.splits import Split
from mklgui.solvers import Hint

# In standard errors. It is under 1, which is all that a single wild prediction can amount to.
_CLEARLY_BEHIND = 0.9
_FEWEST_COMPARED = 30
# These run first, to give the rest a leader. A single one would run outside the workers, beyond a cancel.
_PACEMAKERS = 2
# On fewer rows, starting workers and sending them the data costs more than they save.
_ROWS_WORTH_WORKERS = 40


class Trial(NamedTuple):
    error: float
    """The MSE. For a trial that was dropped, the leader's times their ratio on the folds that both ran."""
    squares: dict[int, Floats] | None = None
    """The squared errors in each fold, if it ran them all."""


class Race:
    """The leader changes only between calls, so the outcome does not depend on the number of cores."""

    def __init__(self, X: Floats, y: Floats, splits: Sequence[Split], scheduler: str | None = None) -> None:
        self.X, self.y, self.splits, self.scheduler = X, y, splits, scheduler
        self.leader = Trial(math.inf)

    def __call__(self, candidates: Sequence[MachineSettings], monitor: Monitor) -> list[float]:
        ahead = 0 if self.leader.squares else _PACEMAKERS
        return [*self._heat(candidates[:ahead], monitor.child()), *self._heat(candidates[ahead:], monitor)]

    def _heat(self, candidates: Sequence[MachineSettings], monitor: Monitor) -> list[float]:
        if not candidates:
            return []
        attempt = partial(run_trial, X=self.X, y=self.y, splits=self.splits, leader=self.leader)
        workers = 1 if len(self.y) < _ROWS_WORTH_WORKERS else None
        trials = parallel_list(attempt, candidates, monitor, workers=workers, scheduler=self.scheduler)
        self.leader = min([self.leader, *(trial for trial in trials if trial.squares)], key=lambda t: t.error)
        return [trial.error for trial in trials]


def run_trial(
    settings: MachineSettings, X: Floats, y: Floats, splits: Sequence[Split], leader: Trial
) -> Trial:
    """The first fold's solution is a hint for the others. Each still ends at its own optimum."""
    rival, squares = leader.squares or {}, dict[int, Floats]()
    # The folds that the leader fits worst leave the most to gain, so they come first.
    order = sorted(rival, key=lambda fold: -rival[fold].sum()) or range(len(splits))[::-1]
    first: Hint | None = None
    for fold in order:
        if squares and rival and (ratio := _lag(squares, rival)):
            return Trial(leader.error * ratio)
        training, held_out = splits[fold]
        hint = replace(first, errors=first.errors[training]) if first else None
        try:
            machine = fit_machine(settings, X[training], y[training], hint=hint)
        except Refusal:
            return Trial(math.inf)
        if machine.gap > USABLE_GAP:
            return Trial(math.inf)
        squares[fold] = (y[held_out] - machine.predict(X[held_out])) ** 2
        if first is None:
            # Only a working set starts from the rows that were fitted worst.
            errors = y - machine.predict(X) if machine.route == "working-set" else np.zeros(len(y))
            first = Hint(machine.route, machine.weights, len(machine.support), np.abs(errors))
    return Trial(float(np.concatenate([squares[fold] for fold in sorted(squares)]).mean()), squares)


def _lag(squares: dict[int, Floats], rival: dict[int, Floats]) -> float | None:
    """The ratio of the errors so far, if it is clear that the folds still to come will not make it up."""
    own, theirs = (np.concatenate([each[fold] for fold in squares]) for each in (squares, rival))
    if len(own) < _FEWEST_COMPARED or not theirs.any():
        return None
    lag, unseen = own - theirs, 1 - len(own) / sum(map(len, rival.values()))
    is_clear = lag.sum() > _CLEARLY_BEHIND * np.sqrt(unseen * (lag @ lag))
    return float(own.sum() / theirs.sum()) if is_clear else None
