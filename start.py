"""Sets up a virtual environment from the locked versions, then runs mklgui or one of its checks.

    python3 start.py [ARGUMENTS]   open the window, or run any mklgui command
    python3 start.py test          run the tests (further arguments go to pytest)
    python3 start.py lint          run ruff, mypy and import-linter
    python3 start.py bundle        build the stand-alone bundle and check it
    python3 start.py windows       on Debian, build the Windows bundle under Wine and check it
    python3 start.py benchmark X   run benchmarks/X

It needs only Python's standard library.
"""

# So that an old Python gets as far as the message that it is too old.
from __future__ import annotations

import ctypes
import hashlib
import importlib.util
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")

# Every locked package has a wheel for these, which requirements/check.py verifies.
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
OLDEST_SYSTEMS = {
    ("Linux with glibc", "x86_64"): "2.34",
    ("Linux with glibc", "aarch64"): "2.39",
    ("macOS", "x86_64"): "13",
    ("macOS", "arm64"): "13",
    ("Windows", "amd64"): "10",
}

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
WINE_PROGRAMS = {
    "wine": "wine",
    "/usr/lib/wine/wine64": "wine64",
    "x86_64-w64-mingw32-ld": "binutils-mingw-w64-x86-64",
    **BUNDLE_PROGRAMS,
}


def call(*command: object, folder: Path | None = ROOT) -> None:
    if status := subprocess.call([str(word) for word in command], cwd=folder):
        sys.exit(status)


def this_system() -> tuple[str, str, str]:
    """Its name and the processor that this Python is for, as in OLDEST_SYSTEMS, and its version."""
    if sys.platform == "win32":
        return "Windows", sysconfig.get_platform().replace("win-", ""), platform.version()
    if sys.platform == "darwin":
        return "macOS", platform.machine(), platform.mac_ver()[0]
    library, version = platform.libc_ver()
    return f"{platform.system()} with {library or 'another C library'}", platform.machine(), version


def obstacle(python: str, system: str, processor: str, version: str) -> str | None:
    """Why the locked packages cannot be installed, where pip would fail at length or start compiling."""

    def numbers(text: str) -> list[int]:
        return [int(number) for number in re.findall(r"\d+", text)]

    oldest = OLDEST_SYSTEMS.get((system, processor))
    if python not in PYTHONS:
        return f"mklgui needs Python {PYTHONS[0]} to {PYTHONS[-1]}, and this is {python}."
    if oldest is None:
        advice = " Install the Python for 64-bit Intel, which also runs on ARM." * (system == "Windows")
        return f"Some of mklgui's libraries are not built for {system} on {processor}.{advice}"
    if numbers(version) < numbers(oldest):
        return f"mklgui needs {system} {oldest} or later, and this is {version}."
    return None


def environment_works() -> bool:
    """It borrows the Python that made it, which may since have been upgraded or removed."""
    try:
        return subprocess.run([PYTHON, "-I", "-c", "import pip"], capture_output=True).returncode == 0
    except OSError:
        return False


def make_environment(programs: dict[str, str]) -> None:
    python = "{}.{}{}".format(*sys.version_info[:2], "t" * bool(sysconfig.get_config_var("Py_GIL_DISABLED")))
    if problem := obstacle(python, *this_system()):
        sys.exit(problem)
    install_system_packages(programs)
    if ENVIRONMENT.exists():
        print(f"The Python behind {ENVIRONMENT.name} has changed, so it is made anew.", file=sys.stderr)
    call(sys.executable, "-m", "venv", "--clear", ENVIRONMENT)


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
    if not environment_works():
        make_environment(programs)
    elif stamp.exists() and stamp.read_text() == digest:
        return
    else:
        install_system_packages(programs)
    print("Installing the locked Python packages. This happens once.", file=sys.stderr)
    call(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--requirement", lock)
    stamp.write_text(digest)


def main(arguments: list[str]) -> None:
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
    elif task == "windows":
        if sys.platform != "linux":
            sys.exit("This builds under Wine, on Debian. On Windows itself, use: py start.py bundle")
        prepare("windows", WINE_PROGRAMS)
        call("xvfb-run", "-a", "--server-args=-screen 0 1600x900x24", PYTHON, "packaging/windows.py", *rest)
    elif task == "benchmark" and rest:
        prepare("benchmark", {})
        call(PYTHON, "-m", f"benchmarks.{rest[0]}", *rest[1:])
    else:
        prepare("app", {})
        if os.name == "posix":
            # With no process in between, whatever ends this command ends the work too.
            os.execv(PYTHON, [str(PYTHON), str(ROOT / "main.py"), *arguments])
        call(PYTHON, ROOT / "main.py", *arguments, folder=None)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
