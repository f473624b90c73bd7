"""Choosing settings by their cross-validated error."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.core.parallel import parallel_list
from mklgui.models.batched_scores import USABLE_GAP, BatchedScorer, ScaledFold, can_batch
from mklgui.models.machine import fit_machine
from mklgui.models.scaling import Scaler
from mklgui.models.search import Tuned, search
from mklgui.models.search_space import Tuning
from mklgui.models.settings import MachineSettings
from mklgui.models.splits import Split, Validation
from mklgui.solvers import Hint

__all__ = ["Tuned", "Tuning", "tune"]

# On fewer rows, starting workers and sending them the data costs more than they save.
_ROWS_WORTH_WORKERS = 40


def tune(
    settings: MachineSettings,
    X: Floats,
    y: Floats,
    tuning: Tuning,
    validation: Validation,
    seed: int = 0,
    gap: int = 0,
    monitor: Monitor | None = None,
    scheduler: str | None = None,
) -> Tuned:
    """Search from `settings`. Every trial is scored on the folds of the validation's first pass."""
    splits = validation.passes(len(y), seed, gap)[0]
    workers = 1 if len(y) < _ROWS_WORTH_WORKERS else None
    one_at_a_time = partial(_held_out_error, X=X, y=y, splits=splits)
    batchable = partial(can_batch, rows=len(y))
    batched = None
    if batchable(settings.replace(loss="epsilon")):
        batched = BatchedScorer([_scaled_fold(settings, X, y, split) for split in splits])

    def score(candidates: Sequence[MachineSettings], watcher: Monitor) -> Floats:
        errors: dict[MachineSettings, float] = {}
        if batched and (together := list(filter(batchable, candidates))):
            # One kernel that overflows spoils the stack, whose trials are then fitted singly.
            with suppress(Refusal):
                errors.update(zip(together, batched(together, watcher), strict=True))
        rest = [candidate for candidate in candidates if candidate not in errors]
        if rest:
            outcomes = parallel_list(one_at_a_time, rest, watcher, workers=workers, scheduler=scheduler)
            errors.update(zip(rest, outcomes, strict=True))
        return np.array([errors[candidate] for candidate in candidates])

    return search(settings, tuning, score, seed, monitor)


def _held_out_error(settings: MachineSettings, X: Floats, y: Floats, splits: list[Split]) -> float:
    """The largest fold is solved first, as a hint for the others. Each still ends at its own optimum."""
    residuals = []
    first: Hint | None = None
    for training, held_out in sorted(splits, key=lambda split: -len(split.training)):
        hint = replace(first, errors=first.errors[training]) if first else None
        try:
            machine = fit_machine(settings, X[training], y[training], hint=hint)
        except Refusal:
            return math.inf
        if machine.gap > USABLE_GAP:
            return math.inf
        residuals.append(y[held_out] - machine.predict(X[held_out]))
        first = first or Hint(
            machine.route, machine.weights, len(machine.support), np.abs(y - machine.predict(X))
        )
    return float(np.mean(np.concatenate(residuals) ** 2))


def _scaled_fold(settings: MachineSettings, X: Floats, y: Floats, split: Split) -> ScaledFold:
    rows = np.concatenate(split)
    inputs, target = (Scaler.learn(values[split.training], settings.scaling) for values in (X, y))
    return ScaledFold(inputs.apply(X[rows]), target.apply(y[rows]), len(split.training), float(target.spread))
