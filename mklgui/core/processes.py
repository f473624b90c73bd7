"""Child processes that end with their parent, and leave Ctrl+C to it."""

import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Thread
from typing import Any

_WATCH_SECONDS = 0.5


def process_context() -> Any:
    """loky's way of starting processes does not rerun the user's script, but a bundle needs "spawn"."""
    from loky.backend import get_context

    return get_context("spawn" if getattr(sys, "frozen", False) else "loky")


@contextmanager
def starting_children() -> Iterator[None]:
    """A terminal sends Ctrl+C to children too. They inherit this block, which so covers their imports."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def end_with_parent(parent: int) -> None:
    """Call first in a child. A parent that is killed has no chance to end its children."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_watch, args=(parent,), daemon=True).start()


def _watch(parent: int) -> None:
    import psutil

    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_WATCH_SECONDS)
    os._exit(1)
