"""Keeps what has been worked out, without making threads wait for work that is not theirs."""

import functools
from collections.abc import Callable, Hashable
from contextlib import nullcontext
from threading import Lock
from typing import TYPE_CHECKING, Any, TypeVar

from mklgui.core.thread_pool import lending_core

Value = TypeVar("Value")

if TYPE_CHECKING:
    from functools import cached_property as cached_property  # noqa: TID251
else:

    def cached_property(function):
        """Python 3.11's has one lock for all the objects of a class, so threads would take turns."""
        cached = functools.cached_property(function)  # noqa: TID251
        cached.lock = nullcontext()
        return cached


class Memory:
    """Each key's value is worked out once. A thread that asks for it meanwhile waits."""

    def __init__(self) -> None:
        self._values: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, Lock] = {}

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """A copy for another process starts empty."""
        return Memory, ()

    def remember(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        if key not in self._values:
            lock = self._locks.setdefault(key, Lock())
            if not lock.acquire(blocking=False):
                with lending_core():
                    lock.acquire()
            try:
                if key not in self._values:
                    self._values[key] = compute()
            finally:
                lock.release()
        known: Value = self._values[key]
        return known
