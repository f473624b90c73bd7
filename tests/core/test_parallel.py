import os
import threading
import time

import psutil
import pytest

from mklgui.core.errors import Cancelled, Refusal
from mklgui.core.monitor import Monitor
from mklgui.core.parallel import parallel_list, parallel_map


def test_outcomes_keep_their_order_and_come_from_other_processes():
    outcomes = parallel_list(lambda n: (n * n, os.getpid()), range(6), workers=2)
    assert [square for square, _ in outcomes] == [0, 1, 4, 9, 16, 25]
    assert os.getpid() not in {pid for _, pid in outcomes}


def test_a_failure_and_a_dead_worker_cost_only_their_own_items():
    def work(n):
        if n == 2:
            os._exit(1)
        return 12 // (n - 4)

    outcomes = dict(parallel_map(work, range(7), workers=2))
    assert isinstance(outcomes.pop(2), Refusal)
    assert isinstance(outcomes.pop(4), ZeroDivisionError)
    assert outcomes == {0: -3, 1: -4, 3: -12, 5: 12, 6: 6}


def test_cancelling_ends_the_workers(tmp_path):
    monitor = Monitor()

    def work(n):
        (tmp_path / str(os.getpid())).touch()
        time.sleep(600)

    def cancel_once_started():
        while not any(tmp_path.iterdir()):
            time.sleep(0.02)
        monitor.cancel()

    threading.Thread(target=cancel_once_started, daemon=True).start()
    with pytest.raises(Cancelled):
        parallel_list(work, range(4), monitor, workers=2)
    assert not any(psutil.pid_exists(int(file.name)) for file in tmp_path.iterdir())


def test_work_inside_work_stays_in_its_process():
    def outer(_):
        return set(parallel_list(lambda _: os.getpid(), range(3), workers=2)) == {os.getpid()}

    assert parallel_list(outer, range(2), workers=2) == [True, True]
