"""Writes that either finish or leave the old file whole."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mklgui.core.errors import Refusal


@contextmanager
def atomic_path(path: str | Path) -> Iterator[Path]:
    """Yield a scratch file beside `path`, which takes its place once the block succeeds."""
    target = Path(path).resolve()
    scratch = target.parent / f".{secrets.token_hex(6)}.partial{target.suffix}"
    try:
        if target.exists() and not target.is_file():
            raise OSError(0, "it is a folder or a device, not a file")
        # Renaming needs only the folder's permission, so it would override a read-only file.
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(0, "the file is read-only")
        scratch.touch(exist_ok=False)
        if target.is_file():
            shutil.copymode(target, scratch)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(target)
    except OSError as error:
        raise Refusal(f"Could not write {path}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_atomically(path: str | Path, content: bytes | str) -> None:
    with atomic_path(path) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)
