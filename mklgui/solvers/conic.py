"""The paper's QCQP through cvxpy and Clarabel, as its conic dual, which survives noisy data.

With K_j = F_jᵀF_j it minimises ½ (Σ‖w_j‖)² + Σ loss(y − Σ F_jᵀw_j − b). The coefficients are the multipliers
of the residuals, and each kernel's weight grows with ‖w_j‖.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import Any

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.solvers.problem import Problem

_ACCURACY = 1e-9
_LARGE_RANK = 600
# cvxpy rounds a norm's exponent to a fraction, and calls the norm concave if that makes it 1. Exact power
# cones are no way out: Clarabel can stall on them, even at p = 2.
_FINEST_FRACTION = 2**20


@dataclass(frozen=True)
class ConicAnswer:
    dual: Floats
    weights: Floats
    residuals: Floats
    out_of_iterations: bool


def solve_conic(
    problem: Problem, factors: list[Floats], report: Callable[[float], None]
) -> ConicAnswer | None:
    """Clarabel's last iterate, or None if it has none. `report` gets Clarabel's own gap, and may raise."""
    import cvxpy

    cp: Any = cvxpy
    # Clarabel's tolerances expect targets near 1 in size. Scaling C and ε with them changes nothing else.
    scale = float(np.abs(problem.y).max())
    problem = replace(problem, y=problem.y / scale, epsilon=problem.epsilon / scale)
    if problem.loss == "epsilon":
        problem = replace(problem, C=problem.C / scale)
    count, p = len(factors), problem.p
    parts = [cp.Variable(len(factor)) for factor in factors]
    # Residuals as variables of their own put the dense factors in the problem once, not twice.
    residuals = cp.Variable(len(problem.y))
    fit = residuals + np.concatenate(factors).T @ cp.hstack(parts) + cp.Variable() == problem.y
    if count == 1:
        size = cp.sum_squares(parts[0])
    elif p == 1:
        size = cp.square(sum(cp.norm(part) for part in parts))
    else:
        lengths = cp.hstack([cp.norm(part) for part in parts])
        exponent = max(2 * p / (p + 1), 1 + 2 / _FINEST_FRACTION)
        size = count ** (1 - 1 / p) * cp.square(cp.pnorm(lengths, exponent, max_denom=_FINEST_FRACTION))
    if problem.loss == "squared":
        loss, tube = cp.sum_squares(residuals) / 2, []
    else:
        beyond = cp.Variable(len(problem.y), nonneg=True)
        loss = cp.sum(beyond)
        tube = [residuals <= problem.epsilon + beyond, -residuals <= problem.epsilon + beyond]
    # Clarabel's relative gap is an absolute one for objectives under 1. The flat fit's is an upper bound.
    unit = min(problem.origin(count).objective, 1.0)
    program = cp.Problem(cp.Minimize((size / 2 + problem.C * loss) / unit), [fit, *tube])

    status = _run_clarabel(program, sum(map(len, factors)), report)
    weights = np.array([np.linalg.norm(part.value) for part in parts]) ** (2 / (p + 1))
    dual = -unit * np.asarray(fit.dual_value, float)
    if not (np.isfinite(dual).all() and np.isfinite(weights).all()):
        return None
    return ConicAnswer(
        scale * dual,
        weights if weights.any() else weights + 1,
        scale * residuals.value,
        status == "MaxIterations",
    )


def _run_clarabel(program: Any, rank: int, report: Callable[[float], None]) -> str:
    """Stands in for cvxpy's `solve`, which shows no iterations and cannot be stopped. Returns the status."""
    import clarabel
    from cvxpy.reductions.solvers.conic_solvers.clarabel_conif import dims_to_solver_cones
    from scipy import sparse

    # The bundle leaves out the large package behind cvxpy's default, which is a little quicker.
    backend = None if find_spec("sparsediffpy") else "SCIPY"
    with warnings.catch_warnings(action="ignore"):
        data, chain, inverse = program.get_problem_data("CLARABEL", canon_backend=backend, solver_opts={})
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    settings.max_threads = 1
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = _ACCURACY
    # Clarabel's own choice, the supernodal solver, is the slower one until the factors are large.
    settings.direct_solve_method = "faer" if rank > _LARGE_RANK else "qdldl"
    cones = dims_to_solver_cones(data["dims"])  # type: ignore[no-untyped-call]
    quadratic = sparse.triu(data["P"], format="csc")
    solver = clarabel.DefaultSolver(quadratic, data["c"], data["A"], data["b"], cones, settings)
    interruptions: list[BaseException] = []

    def should_stop(info: Any) -> bool:
        # Clarabel would not pass on an exception from its callback.
        try:
            report(float(np.fmin(info.gap_rel, 1.0)))
        except BaseException as interruption:
            interruptions.append(interruption)
        return bool(interruptions)

    solver.set_termination_callback(should_stop)
    answer = solver.solve()
    if interruptions:
        raise interruptions[0]
    program.unpack_results(_AsSolved(answer), chain, inverse)
    return str(answer.status)


class _AsSolved:
    """cvxpy drops the iterate of a solve that failed. Here the certificate judges it instead."""

    status = "Solved"

    def __init__(self, answer: Any) -> None:
        self._answer = answer

    def __getattr__(self, name: str) -> Any:
        return getattr(self._answer, name)
