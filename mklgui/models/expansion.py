"""A fitted sum of kernels, in the units it was solved in. `MKLSVR` and `Machine` both predict with one."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import compress
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from mklgui.core.arrays import Floats, StoredFloats, StoredIntegers
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.core.spec import Spec
from mklgui.kernels import FittedKernel, fit_kernel, gram_matrices
from mklgui.models.settings import MachineSettings
from mklgui.solvers import TOLERANCE, Problem, Route, Solution, Status, solve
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

    def predict(self, X: Floats) -> Floats:
        weights, products = self._products(X)
        return weights @ products + self.intercept

    def shares(self, X: Floats) -> Floats:
        """Each kernel's part of the prediction, without the intercept."""
        weights, products = self._products(X)
        shares = np.zeros((len(self.kernels), len(X)))
        shares[self.weights != 0] = weights[:, None] * products
        return shares

    def _products(self, X: Floats) -> tuple[Floats, Floats]:
        """The weights that are not zero, and Σ_i coefficients_i K_j(vectors_i, x) for their kernels."""
        kernels = list(compress(self.kernels, self.weights.tolist()))
        weights, vectors = self.weights[self.weights != 0], self.vectors
        if not len(X) or not len(vectors):
            return weights, np.zeros((len(kernels), len(X)))
        chunk = max(2 * TILE // len(vectors), 16)
        parts = [
            gram_matrices(kernels, X[rows], vectors) @ self.coefficients for rows in slices(len(X), chunk)
        ]
        return weights, parts[0] if len(parts) == 1 else np.hstack(parts)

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


def fit_expansion(
    settings: MachineSettings,
    X: Floats,
    y: Floats,
    monitor: Monitor | None,
    wrap: Callable[[Expansion], Model],
    tolerance: float = TOLERANCE,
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
    )
    return model(solution)


def training_arrays(X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
    inputs, targets = input_array(X), _numbers(y, "y")
    if targets.shape == (len(inputs), 1):
        targets = targets[:, 0]
    if targets.shape != (len(inputs),):
        raise Refusal(
            f"y must hold one value for each of the {len(inputs)} rows of X, not shape {targets.shape}."
        )
    if not inputs.size:
        raise Refusal(f"There is nothing to fit: X has shape {inputs.shape}.")
    require_finite(inputs, "X")
    require_finite(targets, "y")
    return inputs, targets


def input_array(X: ArrayLike, columns: int | None = None) -> Floats:
    inputs = _numbers(X, "X")
    if inputs.ndim != 2:
        raise Refusal(
            "X must have a row for each point. Reshape your data with X.reshape(-1, 1) for one input."
        )
    if columns is not None and inputs.shape[1] != columns:
        raise Refusal(f"X has {inputs.shape[1]} inputs, but the model was fitted with {columns}.")
    return inputs


def require_finite(values: Floats, name: str) -> None:
    if not np.isfinite(values).all():
        raise Refusal(f"{name} has missing (NaN) or infinite values. Drop those rows or fill them in.")


def _numbers(values: ArrayLike, name: str) -> Floats:
    try:
        return np.asarray(values).astype(float, order="C", casting="unsafe", copy=False)
    except (TypeError, ValueError) as error:
        raise Refusal(f"{name} must be a dense array of real numbers.") from error
