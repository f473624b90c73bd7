"""Tune's time on one core, and the error that it reaches, beside release 0.2.0."""

import time
from unittest import mock

import numpy as np

from benchmarks.released import call_with, released_code
from benchmarks.scores import ROOT
from benchmarks.tables import markdown_table, publish
from mklgui.data import SYSTEM_PRESETS
from mklgui.experiments import Experiment, training_problem
from mklgui.models import MachineSettings, Tuning, Validation, tune

# Racing was developed on none of these.
SERIES = ("Rössler", 0.01), ("Mackey-Glass, τ = 17", 0), ("Ikeda", 0.03), ("Chua", 0.1)
# One swarm's winner is partly luck.
SEEDS = range(4)


def measure(system, noise, seed):
    data = SYSTEM_PRESETS[system].replace(length=1000, noise=noise).generate()
    X, y, gap = training_problem(Experiment.on(data))
    with mock.patch("mklgui.core.parallel.core_count", return_value=1):
        start = time.process_time()
        tuned = tune(MachineSettings(), X, y, Tuning(), Validation(), seed=seed, gap=gap)
    return time.process_time() - start, tuned.errors.min()


def both(released, *case):
    return [call_with(code, "benchmarks.solver_tuning", "measure", *case) for code in (ROOT, released)]


def cells(logs):
    """From the logarithms of time and error, shaped (seeds, the two releases, 2)."""
    (own, _), (theirs, _) = np.exp(logs.mean(axis=0))
    errors = logs[:, 0, 1] - logs[:, 1, 1]
    by_seed = ", ".join(f"{ratio:.3f}" for ratio in np.exp(errors))
    return [f"{own:.1f} s", f"{theirs:.1f} s", f"{own / theirs:.2f}", f"{np.exp(errors.mean()):.3f}", by_seed]


def main():
    with released_code() as released:
        logs = np.log([[both(released, *series, seed) for seed in SEEDS] for series in SERIES])
    rows = [[name, f"{noise:.0%}", *cells(each)] for (name, noise), each in zip(SERIES, logs, strict=True)]
    rows.append(["Geometric mean", "", *cells(logs.mean(axis=0))])
    header = ["Series", "Noise", "Time", "0.2.0", "Time ratio", "Best MSE, ratio", "For each seed"]
    publish("solver-tuning", markdown_table(header, rows))


if __name__ == "__main__":
    main()
