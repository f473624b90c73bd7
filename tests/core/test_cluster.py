"""A real Dask scheduler on loopback, with one worker process."""

import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import pytest

from mklgui.core.errors import Refusal
from mklgui.core.parallel import parallel_list

distributed = pytest.importorskip("distributed")
ANY_PORT = "127.0.0.1:0"


@contextmanager
def cluster(folder, python_path):
    with distributed.LocalCluster(
        n_workers=0,
        host="127.0.0.1",
        scheduler_port=0,
        dashboard_address=ANY_PORT,
        scheduler_kwargs={"dashboard": False, "allowed_failures": 0},
    ) as local:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address]
        command += ["--host=127.0.0.1", "--nthreads=1", "--no-nanny", "--no-dashboard"]
        command += [f"--dashboard-address={ANY_PORT}", f"--local-directory={folder}"]
        with subprocess.Popen(
            command, cwd=folder, env=os.environ | {"PYTHONPATH": str(python_path)}
        ) as worker:
            try:
                local.wait_for_workers(1, timeout=120)
                yield local
            finally:
                worker.kill()


def test_a_worker_with_another_version_or_none_is_refused(tmp_path):
    (package := tmp_path / "mklgui.py").write_text("raise ImportError")
    with cluster(tmp_path, tmp_path) as local:
        with pytest.raises(Refusal, match=r"worker at .* cannot import mklgui"):
            parallel_list(abs, [1], scheduler=local.scheduler_address)
        package.write_text("__version__ = '0.0.1'")
        with pytest.raises(Refusal, match=r"has mklgui 0\.0\.1"):
            parallel_list(abs, [1], scheduler=local.scheduler_address)


def test_a_task_that_kills_its_worker_and_a_lost_scheduler_are_put_into_words(tmp_path, pytestconfig):
    with cluster(tmp_path, pytestconfig.rootpath) as local:
        address = local.scheduler_address
        with pytest.raises(Refusal, match="worker process died"):
            parallel_list(os._exit, [1], scheduler=address)

        def stop_once_a_task_waits():
            while not any(
                task.state in ("queued", "no-worker") for task in list(local.scheduler.tasks.values())
            ):
                time.sleep(0.02)
            local.close()

        threading.Thread(target=stop_once_a_task_waits, daemon=True).start()
        with pytest.raises(Refusal, match="stopped answering"):
            parallel_list(abs, [1], scheduler=address)
