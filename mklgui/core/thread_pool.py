"""Independent pieces of numerical work that share large arrays, on every core of this process."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from threading import local
from typing import Any, TypeVar

from mklgui.core.parallel import core_count
from mklgui.core.threads import one_blas_thread

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_MOST_THREADS = 8
_this_thread = local()


def thread_map(function: Callable[[Item], Outcome], items: Iterable[Item]) -> list[Outcome]:
    """Each item is worked out alone, so the outcomes do not depend on the number of threads."""
    waiting = list(items)
    if len(waiting) < 2 or getattr(_this_thread, "is_worker", False):
        return [function(item) for item in waiting]

    def work(item: Item) -> Outcome:
        _this_thread.is_worker = True
        with one_blas_thread():
            return function(item)

    with ThreadPoolExecutor(min(core_count(), _MOST_THREADS)) as threads:
        return list(threads.map(work, waiting))


def side_by_side(first: Callable[[], Item], second: Callable[[], Outcome]) -> tuple[Item, Outcome]:
    pieces: list[Callable[[], Any]] = [first, second]
    one, other = thread_map(lambda piece: piece(), pieces)
    return one, other
