"""Time and memory as the number of rows grows."""

import multiprocessing
import sys

import psutil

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
    return [f"{noise:.0%}", f"{n:,}", *result, f"{seconds:.3g} s", f"{peak_bytes() / 1e6:.0f} MB"]


def main():
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        rows = pool.starmap(measure, CASES, chunksize=1)
    header = ["Noise", "n", "Route", "Support vectors", "Gap", "Time", "Peak memory"]
    publish("solver-scale", markdown_table(header, rows))


if __name__ == "__main__":
    main()
