"""What the folds of a validation add up to."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from mklgui.core.arrays import Floats, StoredFloats
from mklgui.core.spec import Spec
from mklgui.models.metrics import mse, scc
from mklgui.models.splits import Split
from mklgui.solvers import TOLERANCE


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
    gap: float
    outside_domain: int = 0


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


def _notes(fits: Sequence[FoldFit]) -> tuple[str, ...]:
    notes = []
    if failed := [fit.gap for fit in fits if fit.gap > TOLERANCE]:
        notes.append(
            f"{len(failed)} of the {len(fits)} validation fits did not converge: their gaps reach "
            f"{max(failed):.1e}, against a tolerance of {TOLERANCE:.0e}."
        )
    if outside := sum(fit.outside_domain for fit in fits):
        total = sum(len(fit.predicted) for fit in fits)
        notes.append(
            f"{outside} of {total} held-out points lay outside a kernel's domain, "
            "and were predicted by mirroring the fit at its edge."
        )
    return tuple(notes)
