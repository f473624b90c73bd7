"""Independent pieces of work, on every local core or on a Dask cluster."""

import atexit
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

from mklgui.core.cluster import connected, killed_its_workers
from mklgui.core.errors import Cancelled, Refusal
from mklgui.core.monitor import Monitor
from mklgui.core.processes import end_with_parent, process_context, starting_children
from mklgui.core.threads import ONE_THREAD, one_blas_thread

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_POLL_SECONDS = 0.05
_IDLE_SECONDS = 120
_WORKER_DIED = "A worker process died, perhaps for lack of memory."

_inside_task = ContextVar("inside_task", default=False)
_warm_pools: dict[int, Any] = {}


@cache
def core_count() -> int:
    """The cores that this process may use, within a container's quota and Windows' limit on workers."""
    from loky import cpu_count

    return int(cpu_count())


def parallel_map(
    function: Callable[[Item], Outcome],
    items: Iterable[Item],
    monitor: Monitor | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Iterator[tuple[int, Outcome | Exception]]:
    """Yield each item's index and outcome as it finishes. One item's failure does not stop the others."""
    monitor = monitor or Monitor()
    waiting = deque(enumerate(items))
    workers = workers or core_count()
    if _inside_task.get() or (scheduler is None and min(workers, len(waiting)) <= 1):
        for index, item in waiting:
            monitor.check()
            yield index, _attempt(function, item)
    elif scheduler is not None:
        with connected(scheduler) as (cluster, in_flight):
            for index, outcome in _drain(cluster, function, waiting, in_flight, monitor):
                yield index, Refusal(_WORKER_DIED) if killed_its_workers(outcome) else outcome
    else:
        yield from _survive_crashes(function, waiting, workers, monitor)


def parallel_list(
    function: Callable[[Item], Outcome],
    items: Iterable[Item],
    monitor: Monitor | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    stage: str = "Working",
    so_far: Callable[[dict[int, Outcome]], object] | None = None,
) -> list[Outcome]:
    """Every outcome, in the items' order, with progress reported as `stage`. The first failure is raised.

    `so_far` makes a preview, for whoever listens, from the outcomes that are in, by their index.
    """
    monitor, items = monitor or Monitor(), list(items)
    monitor.report(stage, 0.0)
    outcomes: dict[int, Outcome] = {}
    for index, outcome in parallel_map(function, items, monitor, workers=workers, scheduler=scheduler):
        if isinstance(outcome, Exception):
            raise outcome
        outcomes[index] = outcome
        preview = so_far(outcomes) if so_far and monitor.listening else None
        monitor.report(stage, len(outcomes) / len(items), preview)
    return [outcomes[index] for index in sorted(outcomes)]


def _attempt(function: Callable[[Item], Outcome], item: Item) -> Outcome | Exception:
    token = _inside_task.set(True)
    try:
        with one_blas_thread():
            return function(item)
    except Cancelled:
        raise
    except Exception as error:
        return error
    finally:
        _inside_task.reset(token)


def _drain(
    executor: Executor,
    function: Callable[[Item], Outcome],
    waiting: deque[tuple[int, Item]],
    in_flight: int,
    monitor: Monitor,
) -> Iterator[tuple[int, Outcome | Exception]]:
    """Work through `waiting`. If the executor breaks, unfinished items are put back at its front."""
    running: dict[Future[Outcome | Exception], tuple[int, Item]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < in_flight:
                with starting_children():
                    future = executor.submit(_attempt, function, waiting[0][1])
                running[future] = waiting.popleft()
            monitor.check()
            for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
                failure = future.exception()
                if isinstance(failure, BrokenExecutor):
                    raise failure
                yield running.pop(future)[0], failure if isinstance(failure, Exception) else future.result()
    finally:
        waiting.extendleft(reversed(running.values()))


def _survive_crashes(
    function: Callable[[Item], Outcome], waiting: deque[tuple[int, Item]], workers: int, monitor: Monitor
) -> Iterator[tuple[int, Outcome | Exception]]:
    """A worker that dies takes the pool with it, so the first suspect is then tried alone."""
    while waiting:
        try:
            with _local_pool(workers) as pool:
                yield from _drain(pool, function, waiting, 2 * workers, monitor)
        except BrokenExecutor:
            suspect = waiting.popleft()
            try:
                with _local_pool(workers) as pool:
                    yield from _drain(pool, function, deque([suspect]), 1, monitor)
            except BrokenExecutor:
                yield suspect[0], Refusal(_WORKER_DIED)


@contextmanager
def _local_pool(workers: int) -> Iterator[Executor]:
    """Each job has a pool to itself, so that cancelling one can kill its workers and harm no other."""
    from loky import ProcessPoolExecutor

    pool = _warm_pools.pop(workers, None) or ProcessPoolExecutor(
        workers,
        timeout=_IDLE_SECONDS,
        context=process_context(),
        env=ONE_THREAD,
        initializer=end_with_parent,
        initargs=(os.getpid(),),
    )
    try:
        yield pool
    except BaseException:
        pool.shutdown(kill_workers=True)
        raise
    if _warm_pools.setdefault(workers, pool) is not pool:
        pool.shutdown()


@atexit.register
def _close_warm_pools() -> None:
    """Left to the garbage collector, a pool would report an error while Python shuts down."""
    while _warm_pools:
        _warm_pools.popitem()[1].shutdown()
