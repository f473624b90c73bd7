"""Time and memory as the number of rows grows, beside release 0.2.0."""

import sys

import psutil

from benchmarks.released import call_with, released_code
from benchmarks.scores import ROOT
from benchmarks.solver_problems import one_step_problem, timed_fit
from benchmarks.tables import markdown_table, publish
from mklgui.kernels import Gaussian, Linear
from mklgui.models import MKLSVR

KERNELS = [Linear(), *(Gaussian(sigma=sigma) for sigma in (1, 2.5, 5))]
CASES = [*((n, 0) for n in (100, 1000, 10_000, 100_000)), *((n, 0.05) for n in (200, 2000, 20_000))]


def peak_bytes():
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def measure(n, noise):
    model = MKLSVR(KERNELS, C=1000, epsilon=0.01)
    model.fit(*one_step_problem("Lorenz", 30, noise))
    seconds = timed_fit(model, *one_step_problem("Lorenz", n, noise))
    result = [model.route_, f"{len(model.support_):,}", f"{model.gap_:.0e}"]
    return result, seconds, peak_bytes()


def main():
    rows = []
    with released_code() as released:
        for n, noise in CASES:
            (result, own, peak), (_, theirs, _) = (
                call_with(code, "benchmarks.solver_scale", "measure", n, noise) for code in (ROOT, released)
            )
            times = [f"{own:.3g} s", f"{theirs:.3g} s", f"{own / theirs:.2f}"]
            rows.append([f"{noise:.0%}", f"{n:,}", *result, *times, f"{peak / 1e6:.0f} MB"])
    header = ["Noise", "n", "Route", "Support vectors", "Gap", "Time", "0.2.0", "Ratio", "Peak memory"]
    publish("solver-scale", markdown_table(header, rows))


if __name__ == "__main__":
    main()
