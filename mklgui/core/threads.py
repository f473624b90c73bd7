"""Linear algebra runs on one thread, and other cores take whole pieces of work instead.

Sums split between threads round differently, which chaos turns into a different forecast. And BLAS threads
wait for each other at every call, so on a busy machine they make small problems many times slower.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib import import_module
from threading import Lock
from typing import Any

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")
"""The environment for a process of our own. Libraries read it as they load."""

_lock = Lock()
_limit = ExitStack()
_holders = 0


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    # SciPy has a BLAS of its own, which can only be limited once it is loaded.
    import_module("scipy.linalg")
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit holds for the whole process, so it is lifted only when the last thread is done with it."""
    global _holders
    with _lock:
        if not _holders:
            _limit.enter_context(_blas().limit(limits=1))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limit.close()
