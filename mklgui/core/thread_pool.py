"""Independent pieces of numerical work that share large arrays, on every core of this process."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from threading import Event, Semaphore
from time import perf_counter
from typing import Any, NamedTuple, TypeVar

from mklgui.core.errors import Cancelled
from mklgui.core.parallel import core_count
from mklgui.core.threads import one_blas_thread

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_MOST_THREADS = 8
_WORTH_TRIMMING = 0.3
"""Seconds. Briefer work has used little memory."""


class _Cores(NamedTuple):
    """One job's. Each of its pieces holds a core while it works, however deeply they are nested."""

    threads: int
    free: Semaphore
    abandoned: Event


_held = ContextVar[_Cores | None]("held_core", default=None)


def thread_map(
    function: Callable[[Item], Outcome], items: Iterable[Item], report: Callable[[float], None] | None = None
) -> list[Outcome]:
    """Each item is worked out alone, so the outcomes do not depend on the number of threads.

    `report` is told the share that is done, on the caller's thread.
    """
    waiting = list(items)
    if len(waiting) < 2:
        return [function(item) for item in waiting]
    outer, context = _held.get(), copy_context()
    cores = outer or _Cores(count := min(core_count(), _MOST_THREADS), Semaphore(count), Event())
    context.run(_held.set, cores)

    def work(item: Item) -> Outcome:
        with cores.free, one_blas_thread():
            if cores.abandoned.is_set():
                raise Cancelled
            return context.copy().run(function, item)

    outcomes, began = [], perf_counter()
    with lending_core(), ThreadPoolExecutor(cores.threads) as threads:
        try:
            for outcome in threads.map(work, waiting):
                outcomes.append(outcome)
                if report is not None:
                    report(len(outcomes) / len(waiting))
        finally:
            # After a failure or Ctrl+C, pieces that are under way start no more of their own.
            if outer is None:
                cores.abandoned.set()
    if outer is None and perf_counter() - began > _WORTH_TRIMMING:
        import psutil

        # Each thread's heap would keep its own freed matrices, and together they double the peak.
        psutil.heap_trim()
    return outcomes


def side_by_side(
    first: Callable[[], Item], second: Callable[[], Outcome], worthwhile: bool = True
) -> tuple[Item, Outcome]:
    if not worthwhile:
        return first(), second()
    pieces: list[Callable[[], Any]] = [first, second]
    one, other = thread_map(lambda piece: piece(), pieces)
    return one, other


@contextmanager
def lending_core() -> Iterator[None]:
    """For a piece that waits for others, which could otherwise never start."""
    if cores := _held.get():
        cores.free.release()
    try:
        yield
    finally:
        if cores:
            cores.free.acquire()
