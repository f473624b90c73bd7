"""How a command ends, where mklgui is not at fault: with a sentence or a status, and no traceback."""

import errno
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from mklgui.core.errors import Cancelled, Refusal

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# Windows reports a closed pipe as an invalid argument.
_READER_GONE = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)
_SIGNALLED = 128
"""Shells report an ending by a signal as this plus its number."""


@contextmanager
def plain_endings() -> Iterator[None]:
    try:
        with _interruptible():
            try:
                yield
            finally:
                sys.stdout.flush()
    except Refusal as refusal:
        sys.exit(str(refusal))
    except MemoryError:
        sys.exit("This machine ran out of memory. Use fewer rows or fewer training pairs.")
    except (Cancelled, KeyboardInterrupt):
        sys.exit(_SIGNALLED + signal.SIGINT)
    except OSError as error:
        # Trouble with any named file is a refusal by now, so this is standard output.
        if error.filename or error.errno not in (*_NO_ROOM, *_READER_GONE):
            raise
        _drop_unwritten_output()
        sys.exit(f"Could not write the output: {error.strerror}." if error.errno in _NO_ROOM else 1)


@contextmanager
def _interruptible() -> Iterator[None]:
    """Being terminated unwinds the work as Ctrl+C does, which ends its workers and removes scratch files."""
    received: list[int] = []

    def interrupt(number: int, frame: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = {n: signal.signal(n, interrupt) for n in numbers if signal.getsignal(n) != signal.SIG_IGN}
    try:
        yield
    except BaseException:
        # A library that is interrupted as it loads may raise an error of its own instead.
        if received:
            sys.exit(_SIGNALLED + received[0])
        raise
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _drop_unwritten_output() -> None:
    """Python would try it again as it exits, and complain."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
