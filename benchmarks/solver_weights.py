"""Whether ℓp or equal kernel weights forecast better than sparse ones."""

import itertools

import numpy as np
from mklgui.forecasting.kernel_predictor import Pairs, fit_kernel_predictor
from threadpoolctl import threadpool_limits

from benchmarks.tables import markdown_table, publish
from mklgui.data import EXAMPLES, SYSTEM_PRESETS
from mklgui.dynamics import Embedding
from mklgui.forecasting.horizon import held_out_errors
from mklgui.kernels import MKL_PAPER_SET, PRESETS
from mklgui.models import MachineSettings

SYSTEMS = ("Lorenz", "Hénon", "Mackey-Glass, τ = 17", "Rössler", "Chua", "Ikeda")
KERNEL_SETS = {"Paper's set": MKL_PAPER_SET, "Gaussian ladder": PRESETS["Gaussian ladder"]}
WEIGHTINGS = ("sparse", "lp", "equal")
STEPS = 30


def simulated(noise):
    simulations = (SYSTEM_PRESETS[name].replace(length=2000, noise=noise) for name in SYSTEMS)
    return [simulation.generate().columns[0].values for simulation in simulations]


def errors(series, settings):
    """RMSE one step ahead, and its geometric mean over the free run."""
    values, start = series[:, None], int(0.7 * len(series))
    predictor = fit_kernel_predictor(values[:start], Embedding(), settings, Pairs())
    rmse = held_out_errors(predictor, values, start, STEPS).rmse[:, 0]
    return rmse[0], np.exp(np.log(rmse).mean())


def main():
    groups = {
        "Clean": simulated(0),
        "2% noise": simulated(0.02),
        "Measured": [load().columns[0].values for load in EXAMPLES.values()],
    }
    ratios = {}
    for (group, members), (name, kernels) in itertools.product(groups.items(), KERNEL_SETS.items()):
        choices = [MachineSettings(kernels=kernels, weighting=weighting) for weighting in WEIGHTINGS]
        scores = np.array([[errors(series, settings) for settings in choices] for series in members])
        ratios[group, name] = scores[:, 1:] / scores[:, :1]
    ratios["All", "Both"] = np.concatenate(list(ratios.values()))

    def cell(values):
        return f"{np.exp(np.log(values).mean()):.2f} ({np.sum(values < 1)} of {len(values)})"

    rows = [[*case, *map(cell, values.reshape(len(values), -1).T)] for case, values in ratios.items()]
    header = ["Series", "Kernels", "ℓ2, one step", "ℓ2, free run", "Equal, one step", "Equal, free run"]
    publish("solver-weights", markdown_table(header, rows))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
