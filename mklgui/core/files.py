"""Writes that either finish or leave the old file whole."""

import hashlib
import os
import secrets
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from mklgui.core.access import copy_access
from mklgui.core.errors import Refusal

Outcome = TypeVar("Outcome")

_OPEN_FILES_ARE_LOCKED = sys.platform == "win32"
_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.5)
"""In seconds. Three in all outlast a scan, yet soon tell the user who has the file open in Excel."""


@contextmanager
def atomic_path(path: str | Path) -> Iterator[Path]:
    """Yield a scratch file beside `path`, which takes its place once the block succeeds."""
    target = Path(path).resolve()
    scratch = scratch_in(target.parent, target.suffix)
    try:
        with writing(path):
            require_replaceable(target)
            scratch.touch(exist_ok=False)
            if target.is_file():
                copy_access(target, scratch)
            yield scratch
            with patiently(lambda: scratch.open("rb+")) as written:
                os.fsync(written.fileno())
            move(scratch, target)
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_atomically(path: str | Path, content: bytes | str) -> None:
    raw = content.encode() if isinstance(content, str) else content
    with atomic_path(path) as scratch:
        patiently(lambda: scratch.write_bytes(raw))


def scratch_in(folder: Path, suffix: str = "") -> Path:
    return folder / f".{secrets.token_hex(6)}.partial{suffix}"


@contextmanager
def writing(path: str | Path) -> Iterator[None]:
    """Turns the system's errors into a refusal that names the file."""
    try:
        yield
    except OSError as error:
        raise Refusal(f"Could not write {path}: {error.strerror or error}.") from error


def require_replaceable(path: Path) -> None:
    if path.exists() and not path.is_file():
        raise OSError(0, "it is a folder or a device, not a file")
    # Renaming needs only the folder's permission, so it would override a read-only file.
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(0, "the file is read-only")


def move(source: Path, target: Path) -> None:
    patiently(lambda: source.replace(target))


def patiently(attempt: Callable[[], Outcome]) -> Outcome:
    """On Windows a virus scanner, the indexer or OneDrive may lock any file for a moment."""
    if not _OPEN_FILES_ARE_LOCKED:
        return attempt()
    for pause in _PAUSES:
        with suppress(PermissionError):
            return attempt()
        time.sleep(pause)
    try:
        return attempt()
    except PermissionError as error:
        reason = "it is open in another program, such as Excel, or protected. Close it there and try again"
        raise PermissionError(error.errno, reason) from error


def fingerprint(path: Path) -> str | None:
    """Tells whether a file has changed, which its date cannot. None unless it is a file that can be read."""
    if not os.path.isfile(path):  # noqa: PTH113  Path.is_file raises in a folder that may not be read.
        return None
    try:
        with patiently(lambda: path.open("rb")) as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None
