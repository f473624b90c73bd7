"""One Gaussian kernel: the default solver beside LIBSVM, through scikit-learn."""

import itertools
import warnings
from statistics import geometric_mean

import numpy as np
from sklearn.svm import SVR

from benchmarks.solver_problems import LAGS, one_step_problem, timed_fit
from benchmarks.tables import markdown_table, publish
from mklgui.kernels import Gaussian, fit_kernel
from mklgui.models import MKLSVR
from mklgui.solvers import TOLERANCE, Problem
from mklgui.solvers.grams import TrueGrams

SIZES = (150, 500, 1500, 5000)
KERNEL = Gaussian(sigma=1.0)
# LIBSVM is stopped after this many iterations × rows, which take it a few seconds.
MOST_WORK = 5e8


def libsvm(X, y, C, epsilon):
    """Time and gap at the loosest tolerance that reaches the wanted gap, or the best it can reach."""
    grams = TrueGrams([fit_kernel(KERNEL, X)], X, lambda: None)
    previous = None
    for tolerance in 10.0 ** -np.arange(3, 10):
        most = int(MOST_WORK / len(y))
        model = SVR(C=C, epsilon=epsilon, gamma=0.5, tol=tolerance, cache_size=500, max_iter=most)
        with warnings.catch_warnings(action="ignore"):
            seconds = timed_fit(model, X, y)
        dual = np.zeros(len(y))
        dual[model.support_] = model.dual_coef_[0]
        gap = Problem(y, C, epsilon).point_at(grams, dual, np.ones(1)).gap
        if gap <= TOLERANCE or model.n_iter_ >= most:
            break
        # Its single-precision kernel cache puts a floor under the gap. Time spent there is not counted.
        if previous and previous[1] / 2 < gap < 0.1:
            return previous
        previous = seconds, gap
    return seconds, gap


def main():
    ratios, lost, short, worst = {n: [] for n in SIZES}, [], dict.fromkeys(SIZES, 0), dict.fromkeys(SIZES, 0)
    grid = list(itertools.product((0, 0.05), (1, 100, 1000), (0.001, 0.01, 0.1)))
    for (i, n), (j, (noise, C, epsilon)) in itertools.product(enumerate(SIZES), enumerate(grid)):
        system = list(LAGS)[(i + j) % 2]
        X, y = one_step_problem(system, n, noise)
        model = MKLSVR([KERNEL], C=C, epsilon=epsilon)
        ours = timed_fit(model, X, y)
        theirs, gap = libsvm(X, y, C, epsilon)
        ratios[n].append(theirs / ours)
        short[n] += gap > TOLERANCE
        worst[n] = max(worst[n], model.gap_)
        row = [
            system,
            f"{noise:.0%}",
            n,
            C,
            epsilon,
            f"{1000 * ours:.1f}",
            f"{1000 * theirs:.1f}",
            f"{gap:.0e}",
        ]
        print(*row, flush=True)
        if theirs < ours:
            lost.append(row)

    def summary(name, values, short, worst):
        return [
            name,
            f"{geometric_mean(values):.2f}×",
            f"{sum(v > 1 for v in values)} of {len(values)}",
            f"{worst:.0e}",
            short,
        ]

    rows = [summary("All", list(itertools.chain(*ratios.values())), sum(short.values()), max(worst.values()))]
    rows += [summary(n, ratios[n], short[n], worst[n]) for n in SIZES]
    header = ["n", "Geometric mean", "mklgui faster", "Largest mklgui gap", "LIBSVM gaps above 1e-6"]
    losses = markdown_table(["Series", "Noise", "n", "C", "ε", "mklgui, ms", "LIBSVM, ms", "Its gap"], lost)
    publish("solver-libsvm", f"{markdown_table(header, rows)}\n\nThe cases that LIBSVM wins:\n\n{losses}")


if __name__ == "__main__":
    main()
