"""Sets up a virtual environment from the locked versions, then runs mklgui or one of its checks.

    python3 start.py [ARGUMENTS]   open the window, or run any mklgui command
    python3 start.py test          run the tests (further arguments go to pytest)
    python3 start.py lint          run ruff, mypy and import-linter
    python3 start.py bundle        build the stand-alone bundle and check it
    python3 start.py benchmark X   run benchmarks/X

It needs only Python's standard library.
"""

# So that an old Python gets as far as the message that it is too old.
from __future__ import annotations

import ctypes
import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")

# What Qt loads from the system, and the Debian or Ubuntu package that supplies it.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}
TEST_PROGRAMS = {"pdftoppm": "poppler-utils", "rsvg-convert": "librsvg2-bin"}
BUNDLE_PROGRAMS = {"objdump": "binutils", "xvfb-run": "xvfb", "xauth": "xauth", "xwininfo": "x11-utils"}


def call(*command: object, folder: Path | None = ROOT) -> None:
    if status := subprocess.call([str(word) for word in command], cwd=folder):
        sys.exit(status)


def loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def install_system_packages(programs: dict[str, str]) -> None:
    if sys.platform != "linux":
        return
    missing = [package for library, package in QT_LIBRARIES.items() if not loads(library)]
    missing += [package for program, package in programs.items() if not shutil.which(program)]
    if not importlib.util.find_spec("ensurepip"):
        missing.append("python3-venv")
    if not missing:
        return
    print(f"These system packages are missing: {' '.join(missing)}", file=sys.stderr)
    if shutil.which("apt-get"):
        as_root = [] if os.geteuid() == 0 else ["sudo"]
        apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "--quiet", "--yes"]
        call(*apt, "update")
        call(*apt, "install", "--no-install-recommends", *missing)


def prepare(lock_name: str, programs: dict[str, str]) -> None:
    """Once a lock file is installed this needs no network, until that file changes."""
    lock = ROOT / "requirements" / f"{lock_name}.txt"
    stamp = ENVIRONMENT / f"installed-{lock_name}"
    digest = hashlib.sha256(lock.read_bytes() + repr(programs).encode()).hexdigest()
    if stamp.exists() and stamp.read_text() == digest:
        return
    install_system_packages(programs)
    if not shutil.which("pip", path=PROGRAMS):
        call(sys.executable, "-m", "venv", ENVIRONMENT)
    print("Installing the locked Python packages. This happens once.", file=sys.stderr)
    call(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--requirement", lock)
    stamp.write_text(digest)


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("mklgui needs Python 3.11 or later.")
    task, rest = arguments[0] if arguments else "", arguments[1:]
    if task == "test":
        prepare("test", TEST_PROGRAMS)
        call(PYTHON, "-m", "pytest", "--numprocesses=auto", "--maxprocesses=4", *rest)
    elif task == "lint":
        prepare("test", TEST_PROGRAMS)
        call(PYTHON, "-m", "ruff", "check")
        call(PYTHON, "-m", "ruff", "format", "--check")
        call(PYTHON, "-m", "mypy")
        call(PROGRAMS / "lint-imports")
    elif task == "bundle":
        prepare("bundle", BUNDLE_PROGRAMS)
        call(PYTHON, "packaging/build_bundle.py")
        call(PYTHON, "packaging/check_bundle.py")
    elif task == "benchmark" and rest:
        prepare("benchmark", {})
        call(PYTHON, "-m", f"benchmarks.{rest[0]}", *rest[1:])
    else:
        prepare("app", {})
        call(PYTHON, ROOT / "main.py", *arguments, folder=None)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
