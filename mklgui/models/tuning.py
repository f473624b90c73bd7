"""Choosing settings by their cross-validated error."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.models.batched_scores import BatchedScorer, ScaledFold, can_batch
from mklgui.models.racing import Race
from mklgui.models.scaling import Scaler
from mklgui.models.search import Tuned, search
from mklgui.models.search_space import Tuning
from mklgui.models.settings import MachineSettings
from mklgui.models.splits import Split, Validation

__all__ = ["Tuned", "Tuning", "tune"]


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
    race = Race(X, y, splits, scheduler)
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
        errors.update(zip(rest, race(rest, watcher), strict=True))
        return np.array([errors[candidate] for candidate in candidates])

    return search(settings, tuning, score, seed, monitor)


def _scaled_fold(settings: MachineSettings, X: Floats, y: Floats, split: Split) -> ScaledFold:
    rows = np.concatenate(split)
    inputs, target = (Scaler.learn(values[split.training], settings.scaling) for values in (X, y))
    return ScaledFold(inputs.apply(X[rows]), target.apply(y[rows]), len(split.training), float(target.spread))
