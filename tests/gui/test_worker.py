import threading
import weakref

import pytest
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QWidget

from mklgui.core.errors import Refusal
from mklgui.gui.state.worker import Job, running_jobs


def watched(function, parent=None):
    job, seen = Job(function, parent), []
    job.succeeded.connect(lambda value: seen.append(("succeeded", value)))
    job.failed.connect(lambda error: seen.append(("failed", str(error))))
    job.cancelled.connect(lambda: seen.append(("cancelled", None)))
    return job, seen


def refuse(monitor):
    raise Refusal("No.")


def panic(monitor):
    """As a fault in Clarabel or calamine does, since PyO3's panics are not `Exception`s."""
    raise BaseException("Panicked.")


def until_cancelled(monitor):
    while True:
        monitor.report("Waiting")
        threading.Event().wait(0.002)


@pytest.mark.parametrize(
    ("function", "outcome"),
    [
        (lambda monitor: 7, ("succeeded", 7)),
        (refuse, ("failed", "No.")),
        (panic, ("failed", "Panicked.")),
        (until_cancelled, ("cancelled", None)),
    ],
)
def test_a_job_ends_in_one_way_and_only_through_the_event_loop(qtbot, function, outcome):
    job, seen = watched(function)
    with qtbot.waitSignal(job.ended):
        job.start()
        job.cancel()
        assert seen == []
    assert seen == [outcome]
    assert not job.running
    assert running_jobs() == 0


def test_progress_is_coalesced_and_keeps_the_newest_partial(qtbot):
    reported, release = threading.Event(), threading.Event()

    def work(monitor):
        for count in range(1000):
            monitor.report("Counting", partial=count)
        monitor.report("Finishing")
        reported.set()
        release.wait(10)

    job, reports = Job(work), []
    job.progressed.connect(reports.append)
    job.start()
    assert reported.wait(10)
    qtbot.waitUntil(lambda: bool(reports))
    with qtbot.waitSignal(job.ended):
        release.set()
    assert [(each.stage, each.partial) for each in reports] == [("Finishing", 999)]


def test_destroying_the_parent_cancels_the_work_in_silence(qtbot):
    parent = QWidget()
    job, seen = watched(until_cancelled, parent)
    job.start()
    parent.deleteLater()
    qtbot.waitUntil(lambda: running_jobs() == 0)
    assert seen == []


def test_what_failed_work_made_is_freed_on_its_own_thread(qtbot):
    threads = []

    def work(monitor):
        threads.append(threading.get_ident())
        document = QTextDocument()
        weakref.finalize(document, lambda: threads.append(threading.get_ident()))
        raise Refusal("No.")

    job = Job(work)
    with qtbot.waitSignal(job.ended):
        job.start()
    assert threads == [threads[0]] * 2
