"""A thousand awkward problems: how many converge, and whether the rest say that they did not."""

import time
import warnings

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.solver_problems import awkward_problem, recomputed_gap
from benchmarks.tables import markdown_table, publish
from mklgui.models import ConvergenceWarning, Status
from mklgui.solvers import TOLERANCE

# The solver was developed on lower seeds.
SEEDS = range(40_000, 41_000)


def main():
    confirmed, unconfirmed, not_finite, slowest, misses = 0, 0, 0, 0.0, []
    for seed in SEEDS:
        model, X, y = awkward_problem(seed)
        start = time.process_time()
        with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit(X, y)
        slowest = max(slowest, time.process_time() - start)
        gap = recomputed_gap(model, X, y)
        not_finite += not np.isfinite(model.predict(X)).all()
        if model.status_ is Status.CONVERGED:
            confirmed += gap <= TOLERANCE
            unconfirmed += gap > TOLERANCE
        else:
            settings = [f"{model.C:.0e}", f"{model.epsilon:.0e}"]
            misses.append([seed, len(y), len(model.kernels), *settings, model.status_, f"{model.gap_:.0e}"])
    outcomes = [
        ["Converged, and the recomputed gap is at most 1e-6", confirmed],
        ["Converged, but the recomputed gap is larger", unconfirmed],
        ["Said that it did not converge", len(misses)],
        ["Gave a value that is not finite", not_finite],
        ["Longest solve", f"{slowest:.1f} s"],
    ]
    text = markdown_table([f"Of {len(SEEDS)} problems", ""], outcomes)
    if misses:
        text += "\n\n" + markdown_table(["Seed", "n", "Kernels", "C", "ε", "Status", "Gap"], misses)
    publish("solver-robustness", text)


if __name__ == "__main__":
    main()
