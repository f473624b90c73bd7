"""Times one job on one series, and prints JSON. It runs under either release, so it imports only mklgui."""

import json
import resource
import sys
import time

import numpy as np

from mklgui import Forecaster
from mklgui.core.monitor import Monitor
from mklgui.data import Dataset
from mklgui.experiments import Experiment, run
from mklgui.forecasting import BASELINES
from mklgui.models.tuning import Tuning


def seconds(work) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def auto(values) -> dict:
    began, arrivals, forecaster = time.perf_counter(), [], Forecaster()
    monitor = Monitor(lambda progress: progress.partial and arrivals.append(time.perf_counter() - began))
    times = {"whole": seconds(lambda: forecaster.fit(values, monitor)), "first": arrivals[0]}
    times["forecast"] = seconds(lambda: forecaster.forecast(200).upper)
    if hasattr(forecaster, "update"):
        rows = forecaster.forecast(10).paths[1]
        times["update"] = seconds(lambda: forecaster.update(rows))
    return times


def pieces(values) -> dict:
    """Auto's independent pieces run one after another, and only the longest of each batch is on the path."""
    from mklgui.core import thread_pool

    spared = []

    class OneThread(thread_pool.ThreadPoolExecutor):
        def map(self, work, items):
            def timed(item):
                began = time.thread_time()
                return work(item), time.thread_time() - began

            outcomes, times = zip(*(self.submit(timed, item).result() for item in items), strict=True)
            spared.append(sum(times) - max(times))
            return outcomes

    thread_pool.ThreadPoolExecutor, began = OneThread, time.process_time()
    Forecaster().fit(values)
    return {"share": 1 - sum(spared) / (time.process_time() - began)}


def buttons(values) -> dict:
    experiment = Experiment.on(Dataset.from_array(values))
    run(Experiment.on(Dataset.from_array(values[:60]), method="neighbours"))
    return {
        "Run": seconds(lambda: run(experiment)),
        "Tune": seconds(lambda: run(experiment.replace(tuning=Tuning()))),
        "Five baselines": seconds(lambda: [run(experiment.replace(method=name)) for name in BASELINES]),
    }


if __name__ == "__main__":
    found = globals()[sys.argv[1]](np.load(sys.argv[2]))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(json.dumps(found | {"peak": peak}))
