"""Linear algebra runs on one thread, and other cores take whole pieces of work instead.

Sums split between threads round differently, which chaos turns into a different forecast. And BLAS threads
wait for each other at every call, so on a busy machine they make small problems many times slower.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from threading import Lock, Thread, local
from typing import Any

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")
"""The environment for a process of our own. Libraries read it as they load."""


class _Limit:
    """One thread for each library, until the last holder has left."""

    def __init__(self) -> None:
        self._holders = 0
        self._before: dict[Any, int] = {}

    def hold(self) -> None:
        self._holders += 1
        for library in _libraries():
            if (count := library.num_threads) != 1:
                self._set(library, 1)
                if library.num_threads == 1:
                    self._before[library] = count

    def release(self) -> None:
        self._holders -= 1
        while self._before and not self._holders:
            library, count = self._before.popitem()
            # Any other number is one that the caller has chosen meanwhile.
            if library.num_threads == 1:
                self._set(library, count)

    def _set(self, library: Any, count: int) -> None:
        library.set_num_threads(count)


class _ProcessLimit(_Limit):
    def _set(self, library: Any, count: int) -> None:
        # While a thread that has set OpenBLAS's limit lives, threadpoolctl ignores every other thread.
        setter = Thread(target=library.set_num_threads, args=(count,))
        setter.start()
        setter.join()


class _ThreadLimit(_Limit, local):
    """For what only this thread can set: MKL, or OpenBLAS inside the caller's own `threadpool_limits`."""


_lock = Lock()
_limits = (_ProcessLimit(), _ThreadLimit())


@cache
def _libraries() -> list[Any]:
    from threadpoolctl import ThreadpoolController

    # SciPy has a BLAS of its own, which can only be limited once it is loaded.
    import_module("scipy.linalg")
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Afterwards the caller's settings are as they were, however the calls of several threads overlap."""
    held = []
    try:
        with _lock:
            for limit in _limits:
                held.append(limit)
                limit.hold()
        yield
    finally:
        with _lock:
            for limit in reversed(held):
                limit.release()
