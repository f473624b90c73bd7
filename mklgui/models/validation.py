"""Scores from rows that a machine, its scaling and its tuning never saw."""

from functools import partial

from mklgui.core.arrays import Floats
from mklgui.core.monitor import Monitor, Progress
from mklgui.core.parallel import parallel_list
from mklgui.models.fold_scores import CrossValidation, FoldFit, Spread, summarise_folds
from mklgui.models.machine import fit_machine
from mklgui.models.settings import MachineSettings
from mklgui.models.splits import Split, Validation
from mklgui.models.tuning import Tuning, tune

__all__ = ["CrossValidation", "Spread", "Validation", "cross_validate"]

# Below this many rows in all the folds together, one core is done before workers would have started.
_ROWS_WORTH_WORKERS = 5000


def cross_validate(
    settings: MachineSettings,
    X: Floats,
    y: Floats,
    validation: Validation,
    seed: int = 0,
    gap: int = 0,
    monitor: Monitor | None = None,
    *,
    tuning: Tuning | None = None,
    scheduler: str | None = None,
) -> CrossValidation:
    """`gap` rows are left unused on each side of a held-out block, for series whose windows overlap.

    With `tuning` the score is nested: each fold is tuned afresh on its own training rows, in one pass.
    """
    monitor = monitor or Monitor()
    passes = validation.passes(len(y), seed, gap)[: 1 if tuning else None]
    splits = [split for folds in passes for split in folds]
    chosen = [settings] * len(splits)
    if tuning is not None:
        for index, (rows, _) in enumerate(splits):
            inner = monitor.child(partial(_report_fold, monitor, index, len(splits)))
            chosen[index] = tune(
                settings, X[rows], y[rows], tuning, validation, seed, gap, inner, scheduler
            ).settings

    fit, jobs = partial(_fit_fold, X=X, y=y), list(zip(chosen, splits, strict=True))
    if scheduler is None and len(y) * len(jobs) < _ROWS_WORTH_WORKERS:
        fits: list[FoldFit] = []
        for job in jobs:
            monitor.report("Cross-validating", len(fits) / len(jobs))
            fits.append(fit(job, monitor=monitor.child()))
    else:
        fits = parallel_list(fit, jobs, monitor, stage="Cross-validating", scheduler=scheduler)

    result = summarise_folds(y, passes, fits)
    notes = list(result.notes)
    if validation.for_gap(gap) != validation:
        notes.append(
            "The folds are blocked, since shuffling a series would train on each held-out row's neighbours."
        )
    return result.replace(nested=tuning is not None, notes=tuple(notes))


def _fit_fold(
    job: tuple[MachineSettings, Split], X: Floats, y: Floats, monitor: Monitor | None = None
) -> FoldFit:
    settings, (training, held_out) = job
    machine = fit_machine(settings, X[training], y[training], monitor)
    inputs = X[held_out]
    return FoldFit(
        machine.predict(inputs),
        machine.weights,
        len(machine.support),
        machine.gap,
        machine.outside_domain(inputs),
    )


def _report_fold(monitor: Monitor, index: int, count: int, progress: Progress) -> None:
    monitor.report(f"Tuning inside fold {index + 1} of {count}", (index + (progress.fraction or 0)) / count)
