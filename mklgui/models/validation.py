"""Scores from rows that a machine, its scaling and its tuning never saw."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from mklgui.core.arrays import Floats, StoredFloats
from mklgui.core.monitor import Monitor, Progress
from mklgui.core.parallel import parallel_list
from mklgui.core.spec import Spec
from mklgui.models.machine import fit_machine
from mklgui.models.metrics import mse, scc
from mklgui.models.settings import MachineSettings
from mklgui.models.splits import Split, Validation
from mklgui.models.tuning import Tuning, tune

__all__ = ["CrossValidation", "FoldFit", "Spread", "Validation", "cross_validate", "summarise_folds"]

# Below this many rows in all the folds together, one core is done before workers would have started.
_ROWS_WORTH_WORKERS = 5000


class Spread(Spec):
    """A mean and a standard deviation, or None where the values do not define one."""

    mean: float | None = None
    deviation: float | None = None

    @classmethod
    def of(cls, values: Iterable[float], mean: float | None = None) -> "Spread":
        known = [value for value in values if np.isfinite(value)]
        if mean is None:
            mean = float(np.mean(known)) if known else np.nan
        deviation = float(np.std(known, ddof=1)) if len(known) > 1 else None
        return cls(mean=mean, deviation=deviation) if np.isfinite(mean) else cls()

    def __float__(self) -> float:
        return np.nan if self.mean is None else self.mean

    def __str__(self) -> str:
        if self.mean is None:
            return "–"
        return f"{self.mean:.4g}" + ("" if self.deviation is None else f" ± {self.deviation:.2g}")


class CrossValidation(Spec):
    predicted: StoredFloats
    """Each row's prediction when the first pass held it out. NaN for rows that were never held out."""
    mse: Spread
    """In the target's units, squared. Like SCC, it is taken over all the held-out rows of a pass."""
    scc: Spread
    spread_over: Literal["repeats", "folds"]
    """What the deviations of MSE and SCC run over. That of the support vectors is always over folds."""
    support_vectors: Spread
    fold_mse: StoredFloats
    fold_weights: StoredFloats
    """Shaped (folds of all passes, active kernels)."""
    nested: bool = False
    notes: tuple[str, ...] = ()


class FoldFit(NamedTuple):
    predicted: Floats
    weights: Floats
    support_vectors: int
    converged: bool
    outside_domain: int = 0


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


def summarise_folds(y: Floats, passes: Sequence[Sequence[Split]], fits: Sequence[FoldFit]) -> CrossValidation:
    """`fits` has one entry for each fold of each pass, in order."""
    predicted = np.full((len(passes), len(y)), np.nan)
    places = [(repeat, split.held_out) for repeat, folds in enumerate(passes) for split in folds]
    for (repeat, rows), fit in zip(places, fits, strict=True):
        predicted[repeat, rows] = fit.predicted
    by_fold = [(y[rows], predicted[repeat, rows]) for repeat, rows in places]
    fold_mse = [mse(*fold) for fold in by_fold]
    if len(passes) > 1:
        errors, correlations = (Spread.of(score(y, row) for row in predicted) for score in (mse, scc))
    else:
        errors = Spread.of(fold_mse, mse(y, predicted[0]))
        # Any two points lie on a line, so smaller folds say nothing about correlation.
        correlations = Spread.of((scc(*fold) for fold in by_fold if len(fold[0]) > 2), scc(y, predicted[0]))
    return CrossValidation(
        predicted=predicted[0],
        mse=errors,
        scc=correlations,
        spread_over="repeats" if len(passes) > 1 else "folds",
        support_vectors=Spread.of(fit.support_vectors for fit in fits),
        fold_mse=np.array(fold_mse),
        fold_weights=np.array([fit.weights for fit in fits]),
        notes=_notes(fits),
    )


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
        machine.converged,
        machine.outside_domain(inputs),
    )


def _report_fold(monitor: Monitor, index: int, count: int, progress: Progress) -> None:
    monitor.report(f"Tuning inside fold {index + 1} of {count}", (index + (progress.fraction or 0)) / count)


def _notes(fits: Sequence[FoldFit]) -> tuple[str, ...]:
    notes = []
    if failed := sum(not fit.converged for fit in fits):
        notes.append(
            f"{failed} of the {len(fits)} validation fits did not converge, so the scores are approximate."
        )
    if outside := sum(fit.outside_domain for fit in fits):
        total = sum(len(fit.predicted) for fit in fits)
        notes.append(
            f"{outside} of {total} held-out points lay outside a kernel's domain, "
            "and were predicted by mirroring the fit at its edge."
        )
    return tuple(notes)
