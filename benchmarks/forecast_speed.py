"""How long the automatic forecaster takes, and how much memory. Each case runs in a new process."""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

from benchmarks.tables import markdown_table, publish
from mklgui.core.monitor import Monitor
from mklgui.data import Simulation, systems
from mklgui.forecasting import Forecaster

CASES = {
    "Lorenz, 50": Simulation(length=50),
    "Lorenz, 1,000": Simulation(length=1000),
    "Chua, 1,000": Simulation(system=systems.Chua(), length=1000),
    "Lorenz with noise, 1,000": Simulation(length=1000, noise=0.01),
    "Lorenz, 100,000": Simulation(length=100_000),
    "Lorenz with noise, 100,000": Simulation(length=100_000, noise=0.01),
    "Hénon with noise, 1,000,000": Simulation(system=systems.Henon(), length=1_000_000, noise=0.01),
}


def measure(values: np.ndarray) -> list[str]:
    arrivals = []
    monitor = Monitor(lambda progress: progress.partial and arrivals.append(time.perf_counter()))
    start = time.perf_counter()
    forecaster = Forecaster().fit(values, monitor)
    fitted = time.perf_counter()
    forecaster.forecast(1000)
    seconds = arrivals[0] - start, fitted - start, time.perf_counter() - fitted
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return [*(f"{each:.2f}" for each in seconds), f"{peak:.0f}"]


def main() -> None:
    series = (simulation.generate().columns[0].values for simulation in CASES.values())
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        rows = [
            [name, *pool.submit(measure, values).result()] for name, values in zip(CASES, series, strict=True)
        ]
    header = ["Series and length", "First model (s)", "Whole fit (s)", "1,000 steps (s)", "Peak memory (MB)"]
    publish("forecast-speed", markdown_table(header, rows))


if __name__ == "__main__":
    main()
