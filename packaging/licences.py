"""Gathers the licences of everything that goes into the bundle."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

_LOCK = Path(__file__).resolve().parents[1] / "requirements" / "app.txt"
_LICENCE_FILE = re.compile(r"LICEN[CS]E|COPYING|NOTICE", re.IGNORECASE)
_COMMON_LICENCES = Path("/usr/share/common-licenses")


def write_licences(path: Path, binaries: Iterable[str]) -> None:
    sections = [*_python(), *_python_packages(), *_qt(), *_system_libraries(binaries)]
    rule = "=" * 100
    path.write_text("".join(f"{rule}\n{title}\n{rule}\n{text}\n\n" for title, text in sections), "utf-8")


def _read(path: Path) -> str:
    return path.read_text("utf-8", errors="replace")


def _python() -> Iterator[tuple[str, str]]:
    places = (Path(folder) / "LICENSE.txt" for folder in (sysconfig.get_path("stdlib"), sys.base_prefix))
    yield f"Python {sys.version.split()[0]}", _read(next(filter(Path.exists, places)))


def _python_packages() -> Iterator[tuple[str, str]]:
    for name in [*re.findall(r"^([\w.-]+)==", _LOCK.read_text(), re.MULTILINE), "pyinstaller"]:
        package = metadata.distribution(name)
        files = [file for file in package.files or () if _LICENCE_FILE.search(file.name)]
        texts = [_read(Path(str(file.locate()))) for file in files if file.suffix not in (".py", ".pyc")]
        terms = package.metadata.get("License-Expression") or package.metadata.get("License") or ""
        yield f"{package.name} {package.version}", "\n\n".join([terms, *texts])


def _qt() -> Iterator[tuple[str, str]]:
    """Qt's wheels name their licences without quoting them, and the LGPL asks for a copy of both."""
    for path in sorted(Path(__file__).with_name("qt-licences").iterdir()):
        yield path.stem, _read(path)


def _system_libraries(binaries: Iterable[str]) -> Iterator[tuple[str, str]]:
    """On Linux, PyInstaller copies in libraries of the build machine."""
    if not shutil.which("dpkg-query"):
        return
    patterns = [f"*/{Path(path).name}" for path in binaries if path.startswith(("/lib", "/usr/lib"))]
    owners = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True).stdout
    for package in sorted(set(re.findall(r"^([\w.+-]+):", owners, re.MULTILINE))):
        notice = Path("/usr/share/doc", package, "copyright")
        yield package, _read(notice) if notice.exists() else f"See the Debian package {package}."
    # Debian's notices name these without quoting them.
    for name in "Apache-2.0", "GPL-2", "LGPL-2.1":
        yield name, _read(_COMMON_LICENCES / name)
