"""A sweep on a real Dask scheduler, with worker processes, all on loopback."""

import subprocess
import sys
from pathlib import Path

import pytest

from mklgui.core.monitor import Monitor
from mklgui.data import Henon, Simulation
from mklgui.experiments import Experiment, Pairs
from mklgui.experiments.sweep import Sweep, run_sweep

distributed = pytest.importorskip("distributed")
ANY_PORT = "127.0.0.1:0"


@pytest.fixture
def cluster(tmp_path):
    with distributed.LocalCluster(
        n_workers=0,
        host="127.0.0.1",
        scheduler_port=0,
        dashboard_address=ANY_PORT,
        scheduler_kwargs={"dashboard": False},
    ) as local:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address]
        command += ["--host=127.0.0.1", "--nthreads=1", "--no-nanny", "--no-dashboard"]
        command += [f"--dashboard-address={ANY_PORT}", f"--local-directory={tmp_path}"]
        workers = {
            name: subprocess.Popen([*command, f"--name={name}"], cwd=Path(__file__).parents[2])
            for name in ("first", "second")
        }
        try:
            local.wait_for_workers(2, timeout=120)
            yield local, workers
        finally:
            for worker in workers.values():
                worker.kill()
                worker.wait()


def scores(result):
    return {
        point: (cell.problem, [pair for pair in cell.measures if pair[0] != "seconds"])
        for point, cell in result.cells.items()
    }


def test_losing_a_worker_midway_changes_no_result(cluster):
    local, workers = cluster
    experiment = Experiment.on(Simulation(system=Henon(), length=120).generate(), pairs=Pairs(count=30))
    sweep = Sweep.of(experiment, [("dimension", "1..5, 500"), ("noise", "0..0.1:3")])
    stopped = []

    def stop_a_busy_worker(progress):
        busy = [state.name for state in list(local.scheduler.workers.values()) if state.processing]
        if progress.fraction > 0 and busy and not stopped:
            stopped.append(busy[0])
            workers[busy[0]].kill()

    result = run_sweep(sweep, Monitor(stop_a_busy_worker), scheduler=local.scheduler_address)
    assert workers[stopped[0]].wait(60) != 0
    assert len(result.failures) == 3
    assert scores(result) == scores(run_sweep(sweep, workers=1))
