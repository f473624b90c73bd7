"""Chebyshev polynomials of the first kind against the second, on the user's data."""

import math
from functools import partial
from typing import Any

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.monitor import Monitor
from mklgui.core.parallel import parallel_list
from mklgui.core.spec import Spec
from mklgui.kernels import KERNELS, AnyKernel, ChebyshevKernel
from mklgui.models.settings import MachineSettings
from mklgui.models.validation import CrossValidation, Validation, cross_validate

_KIND_NAMES = {1: "first", 2: "second"}


class KindPair(Spec):
    """One Chebyshev kernel in each kind, and MKL given both, all scored on the same folds."""

    kernels: tuple[AnyKernel, AnyKernel]
    first: CrossValidation
    second: CrossValidation
    both: CrossValidation
    better: int | None
    """The kind with the lower error, or None where the folds do not agree well enough to say."""

    @property
    def label(self) -> str:
        return self.kernels[0].label

    @property
    def weights(self) -> Floats:
        """What MKL gave each kind, averaged over the folds."""
        weights: Floats = self.both.fold_weights.mean(axis=0)
        return weights

    @property
    def verdict(self) -> str:
        return "No clear difference" if self.better is None else f"{_KIND_NAMES[self.better].title()} kind"


class KindComparison(Spec):
    pairs: tuple[KindPair, ...]

    @property
    def best(self) -> AnyKernel:
        """The single kernel with the least cross-validated error."""
        return self._best()[0]

    @property
    def sentence(self) -> str:
        kernel, pair = self._best()
        kind = _KIND_NAMES[pair.kernels.index(kernel) + 1]
        doubt = "" if pair.better else ", but its lead over the other kind is within the scatter of the folds"
        return f"{kernel.label} of the {kind} kind has the least error{doubt}."

    def _best(self) -> tuple[AnyKernel, KindPair]:
        entries = [
            (float(score.mse), kernel, pair)
            for pair in self.pairs
            for kernel, score in zip(pair.kernels, (pair.first, pair.second), strict=True)
        ]
        return min(entries, key=lambda entry: entry[0])[1:]


def compare_kinds(
    settings: MachineSettings,
    X: Floats,
    y: Floats,
    validation: Validation,
    seed: int = 0,
    gap: int = 0,
    monitor: Monitor | None = None,
    scheduler: str | None = None,
) -> KindComparison:
    """Each kernel takes its order and γ from `settings` if it is there, and otherwise its defaults."""
    pairs: list[tuple[Any, Any]] = []
    for family in KERNELS:
        if issubclass(family, ChebyshevKernel):
            model = next((k for k in settings.active_kernels if isinstance(k, family)), None) or family()
            pairs.append((model.replace(kind=1), model.replace(kind=2)))
    jobs = [settings.replace(kernels=kernels) for pair in pairs for kernels in (pair[:1], pair[1:], pair)]
    validate = partial(cross_validate, X=X, y=y, validation=validation, seed=seed, gap=gap)
    scores = parallel_list(validate, jobs, monitor, stage="Comparing the kinds", scheduler=scheduler)
    results = []
    for index, kernels in enumerate(pairs):
        first, second, both = scores[3 * index : 3 * index + 3]
        better = _clearly_better(first, second, min(validation.folds, len(y)))
        results.append(KindPair(kernels=kernels, first=first, second=second, both=both, better=better))
    return KindComparison(pairs=tuple(results))


def _clearly_better(first: CrossValidation, second: CrossValidation, folds: int) -> int | None:
    """A lead of two standard errors, widened because folds share training rows and so are not independent."""
    winner, loser = sorted((first, second), key=lambda scores: float(scores.mse))
    # As shares, so that one fold with large errors does not drown what the others agree on.
    leads = (loser.fold_mse - winner.fold_mse) / (loser.fold_mse + winner.fold_mse + np.finfo(float).tiny)
    error = np.std(leads, ddof=1) * math.sqrt(1 / len(leads) + 1 / (folds - 1))
    if leads.mean() <= 2 * error:
        return None
    return 1 if winner is first else 2
