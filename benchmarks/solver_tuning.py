"""Tune's time on one core, and the error that it reaches, beside another checkout's."""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path
from statistics import geometric_mean
from unittest import mock

from benchmarks.tables import markdown_table, publish

ROOT = Path(__file__).resolve().parents[1]
# Racing was developed on none of these.
SERIES = ("Rössler", 0.01), ("Mackey-Glass, τ = 17", 0), ("Ikeda", 0.03), ("Chua", 0.1)


def measure(system, noise):
    from mklgui.data import SYSTEM_PRESETS
    from mklgui.experiments import Experiment, training_problem
    from mklgui.models import MachineSettings, Tuning, Validation, tune

    data = SYSTEM_PRESETS[system].replace(length=1000, noise=noise).generate()
    X, y, gap = training_problem(Experiment.on(data))
    with mock.patch("mklgui.core.parallel.core_count", return_value=1):
        start = time.process_time()
        tuned = tune(MachineSettings(), X, y, Tuning(), Validation(), gap=gap)
    print(json.dumps([time.process_time() - start, tuned.errors.min()]))


def in_checkout(folder, system, noise):
    """This file's code, with that folder's mklgui."""
    code = f"import runpy; runpy.run_path({__file__!r})['measure']({system!r}, {noise})"
    return json.loads(subprocess.check_output([sys.executable, "-c", code], cwd=folder))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="a checkout of 0.2.0")
    parser.add_argument("--record", action="store_true")
    other, rows, ratios = parser.parse_args().checkout, [], []
    for system, noise in SERIES:
        (own, error), (theirs, their_error) = (in_checkout(each, system, noise) for each in (ROOT, other))
        ratios.append((own / theirs, error / their_error))
        rows.append([system, f"{noise:.0%}", f"{own:.1f} s", f"{theirs:.1f} s"])
    ratios.append(tuple(map(geometric_mean, zip(*ratios, strict=True))))
    rows.append(["Geometric mean", "", "", ""])
    rows = [[*row, f"{time:.2f}", f"{error:.3f}"] for row, (time, error) in zip(rows, ratios, strict=True)]
    header = ["Series", "Noise", "Time", "0.2.0", "Time ratio", "Best MSE, ratio"]
    publish("solver-tuning", markdown_table(header, rows))


if __name__ == "__main__":
    main()
