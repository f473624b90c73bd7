"""Turns the work so far into results that can be plotted, without slowing the work much."""

from collections.abc import Callable
from time import perf_counter

from mklgui.core.monitor import Monitor, Progress

# Work that ends sooner than the first pause would only be slowed by a draft.
_FIRST_PAUSE = 0.15
_SHORTEST_PAUSE = 0.05
_PAUSE_PER_COST = 4


def drafting(monitor: Monitor, draft: Callable[[object], object]) -> Monitor:
    """A monitor that passes reports on. Now and then one carries `draft(partial)`; the rest carry None."""
    if not monitor.listening:
        return monitor.child()
    due = perf_counter() + _FIRST_PAUSE
    pending: object = None

    def relay(progress: Progress) -> None:
        nonlocal due, pending
        if progress.partial is not None:
            pending = progress.partial
        began, shown = perf_counter(), None
        if pending is not None and began >= due:
            shown, pending = draft(pending), None
            ended = perf_counter()
            due = ended + max(_SHORTEST_PAUSE, _PAUSE_PER_COST * (ended - began))
        monitor.report(progress.stage, progress.fraction, shown)

    return monitor.child(relay)


def captioned(monitor: Monitor, stage: str) -> Monitor:
    """A monitor for a side job, whose own stages and partial results would only confuse."""
    if not monitor.listening:
        return monitor.child()
    return monitor.child(lambda progress: monitor.report(stage, progress.fraction))
