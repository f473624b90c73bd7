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
    """The longest chain of work in which each part needs the last, as a share of all the work.

    Pieces run one after another, beside a clock that shows the time on a machine with cores to spare.
    """
    from mklgui.core import memory, thread_pool

    spared, ready, remember = 0.0, {}, memory.Memory.remember

    def now() -> float:
        return time.process_time() - spared

    def set_clock(moment: float) -> None:
        nonlocal spared
        spared = time.process_time() - moment

    class InTurn(thread_pool.ThreadPoolExecutor):
        def map(self, work, items):
            began, outcomes, ends = now(), [], []
            for item in items:
                set_clock(began)
                outcomes.append(work(item))
                ends.append(now())
            set_clock(max(ends))
            return outcomes

    def remember_when(self, key, compute):
        """A piece that uses what another has worked out must wait for it."""
        value = remember(self, key, compute)
        set_clock(max(now(), ready.setdefault((self, key), now())))
        return value

    # Loading libraries is no part of the search.
    Forecaster().fit(np.random.default_rng(0).standard_normal(60))
    thread_pool.ThreadPoolExecutor, memory.Memory.remember = InTurn, remember_when
    began = time.process_time()
    Forecaster().fit(values)
    return {"share": (now() - began) / (time.process_time() - began)}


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
