"""MKL-SVR: the default solver beside cvxpy with Clarabel."""

import itertools
import multiprocessing
import os
from statistics import geometric_mean

import psutil

from benchmarks.solver_problems import KERNEL_SETS, LAGS, one_step_problem, timed_fit
from benchmarks.tables import markdown_table, publish
from mklgui.models import MKLSVR

# For each n, the processor seconds after which Clarabel is stopped.
CAPS = {150: 10, 500: 15, 1000: 20, 2000: 30}


def measure(solver, system, n, kernels, noise):
    model = MKLSVR(KERNEL_SETS[kernels], C=1000, epsilon=0.01, solver=solver)
    return timed_fit(model, *one_step_problem(system, n, noise)), model.gap_


def warm_up():
    for solver in ("auto", "clarabel"):
        measure(solver, "Hénon", 30, 3, 0)
    return os.getpid()


class Worker:
    """A process with everything imported, which is replaced when a run passes its cap."""

    def __init__(self):
        self._start()

    def _start(self):
        self.pool = multiprocessing.get_context("spawn").Pool(1)
        self.process = psutil.Process(self.pool.apply(warm_up))

    def measure(self, cap, *arguments):
        start = sum(self.process.cpu_times()[:2])
        job = self.pool.apply_async(measure, arguments)
        while not job.ready():
            # The spare second covers making the data.
            if sum(self.process.cpu_times()[:2]) - start > cap + 1:
                self.pool.terminate()
                self._start()
                return cap, None
            job.wait(0.1)
        return job.get()


def main():
    worker, rows, ratios = Worker(), [], {}
    cases = itertools.product(enumerate(CAPS), enumerate(KERNEL_SETS), enumerate((0, 0.05)))
    for (i, n), (j, kernels), (k, noise) in cases:
        system = list(LAGS)[(i + j + k) % 2]
        ours, gap = worker.measure(600, "auto", system, n, kernels, noise)
        theirs, their_gap = worker.measure(CAPS[n], "clarabel", system, n, kernels, noise)
        ratios[n, kernels, noise] = theirs / ours
        peer = [f"{theirs:.3g} s", "stopped" if their_gap is None else f"{their_gap:.0e}"]
        case = [system, f"{noise:.0%}", n, kernels]
        rows.append([*case, f"{1000 * ours:.0f} ms", f"{gap:.0e}", *peer, f"{theirs / ours:.0f}×"])
        print(*rows[-1], flush=True)
    worker.pool.terminate()

    def summary(name, chosen):
        values = [ratio for case, ratio in ratios.items() if chosen(*case)]
        return [name, f"{geometric_mean(values):.0f}×", f"{min(values):.0f}×"]

    summaries = [
        summary("All", lambda *_: True),
        summary("n = 500 and 1000", lambda n, *_: n in (500, 1000)),
        *(summary(f"{m} kernels", lambda _, kernels, __, m=m: kernels == m) for m in KERNEL_SETS),
    ]
    header = ["Series", "Noise", "n", "Kernels", "mklgui", "Gap", "Clarabel", "Its gap", "Ratio"]
    tables = markdown_table(["Cases", "Geometric mean", "Lowest"], summaries), markdown_table(header, rows)
    publish("solver-mkl", "\n\n".join(tables))


if __name__ == "__main__":
    main()
