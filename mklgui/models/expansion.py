"""A fitted sum of kernels, in the units it was solved in. `MKLSVR` and `Machine` both predict with one."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import compress
from typing import Generic, Self, TypeVar

import numpy as np
from pydantic import model_validator

from mklgui.core.arrays import Floats, StoredFloats, StoredIntegers
from mklgui.core.errors import Refusal
from mklgui.core.memory import cached_property
from mklgui.core.monitor import Monitor
from mklgui.core.spec import Spec
from mklgui.core.threads import one_blas_thread
from mklgui.kernels import FittedKernel, fit_kernel, gram_products
from mklgui.models.settings import MachineSettings
from mklgui.solvers import TOLERANCE, Hint, Problem, Route, Solution, Status, solve
from mklgui.solvers.grams import TILE, slices

Model = TypeVar("Model", covariant=True)


class History(Spec):
    """One row for each iteration. Until the last, a gap is that of the part then being solved."""

    gaps: StoredFloats
    weights: StoredFloats


class Expansion(Spec):
    """Σ_j weights_j Σ_i coefficients_i K_j(vectors_i, x) + intercept, and how it was found."""

    kernels: tuple[FittedKernel, ...]
    weights: StoredFloats
    support: StoredIntegers
    vectors: StoredFloats
    coefficients: StoredFloats
    intercept: float
    objective: float
    gap: float
    status: Status
    route: Route
    history: History

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        rows = (self.support.shape, self.coefficients.shape, self.vectors.shape[:-1])
        if len(set(rows)) > 1 or self.support.ndim != 1 or self.weights.shape != (len(self.kernels),):
            raise ValueError("The sizes of the model's parts do not match")
        return self

    def predict(self, X: Floats) -> Floats:
        weights, products = self._products(X)
        return np.asarray(weights.dot(products) + self.intercept)

    def shares(self, X: Floats) -> Floats:
        """Each kernel's part of the prediction, without the intercept."""
        weights, products = self._products(X)
        shares = np.zeros((len(self.kernels), len(X)))
        shares[self.weights != 0] = weights[:, None] * products
        return shares

    @cached_property
    def _in_use(self) -> tuple[Floats, list[FittedKernel]]:
        return self.weights[self.weights != 0], list(compress(self.kernels, self.weights.tolist()))

    def _products(self, X: Floats) -> tuple[Floats, Floats]:
        """The weights that are not zero, and Σ_i coefficients_i K_j(vectors_i, x) for their kernels."""
        (weights, kernels), vectors = self._in_use, self.vectors
        if not len(X) or not len(vectors):
            return weights, np.zeros((len(kernels), len(X)))
        chunk = max(2 * TILE // len(vectors), 16)
        if len(X) <= chunk:
            return weights, gram_products(kernels, X, vectors, self.coefficients)
        parts = [
            gram_products(kernels, X[rows], vectors, self.coefficients) for rows in slices(len(X), chunk)
        ]
        return weights, np.hstack(parts)

    def outside_domain(self, X: Floats) -> int:
        """How many rows lie beyond the domain of the kernel in use that most of them leave."""
        return max(
            kernel.outside_domain(X)
            for kernel, weight in zip(self.kernels, self.weights, strict=True)
            if weight
        )

    @property
    def notes(self) -> tuple[str, ...]:
        notes = [note for kernel in self.kernels for note in kernel.notes]
        if self.status in (Status.STALLED, Status.ITERATION_LIMIT):
            advice = "Try the automatic solver." if self.route == "clarabel" else "Lower C or raise ε."
            notes.append(f"The solver did not converge: it stopped at a gap of {self.gap:.1e}. {advice}")
        return tuple(dict.fromkeys(notes))


@dataclass(frozen=True)
class Snapshot(Generic[Model]):
    """One iteration of a running solve. It stays valid after the solver has moved on."""

    iteration: int
    gap: float
    weights: Floats
    machine: Callable[[], Model]
    """Builds the fit so far, which costs nothing until it is called."""


@one_blas_thread()
def fit_expansion(
    settings: MachineSettings,
    X: Floats,
    y: Floats,
    monitor: Monitor | None,
    wrap: Callable[[Expansion], Model],
    tolerance: float = TOLERANCE,
    hint: Hint | None = None,
) -> Model:
    """Solve on X and y as they are. `wrap` makes the caller's model of the result and of each snapshot."""
    if not settings.active_kernels:
        raise Refusal("There is no kernel to fit with. Add one, or switch one on.", "kernels")
    kernels = tuple(fit_kernel(kernel, X, settings.normalization) for kernel in settings.active_kernels)

    def model(solution: Solution) -> Model:
        support = np.flatnonzero(solution.dual)
        return wrap(
            Expansion(
                kernels=kernels,
                weights=solution.weights,
                support=support,
                vectors=X[support],
                coefficients=solution.dual[support],
                intercept=solution.intercept,
                objective=solution.objective,
                gap=solution.gap,
                status=solution.status,
                route=solution.route,
                history=History(gaps=solution.gaps, weights=solution.weight_history),
            )
        )

    def preview(iteration: int, gap: float, weights: Floats, so_far: Callable[[], Solution]) -> None:
        assert monitor is not None
        fraction = math.log(max(gap, tolerance)) / math.log(tolerance)
        monitor.report("Solving", fraction, Snapshot(iteration, gap, weights, lambda: model(so_far())))

    p = settings.p if settings.weighting == "lp" else 1.0
    solution = solve(
        Problem(y, settings.C, settings.epsilon, settings.loss, p),
        kernels,
        X,
        equal_weights=settings.weighting == "equal",
        solver=settings.solver,
        tolerance=tolerance,
        monitor=monitor,
        preview=preview if monitor is not None and monitor.listening else None,
        hint=hint,
    )
    return model(solution)
