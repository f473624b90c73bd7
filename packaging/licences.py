"""Gathers the licences of everything that goes into the bundle."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Collection, Iterable, Iterator
from importlib import metadata
from pathlib import Path

from locks import pins

_LICENCE_FILE = re.compile(r"LICEN[CS]E|COPYING|NOTICE", re.IGNORECASE)
_COMMON_LICENCES = Path("/usr/share/common-licenses")


def write_licences(path: Path, binaries: Collection[str]) -> None:
    sections = [
        *_python(),
        *_conda_libraries(binaries),
        *_python_packages(),
        *_qt(),
        *_system_libraries(binaries),
    ]
    rule = "=" * 100
    path.write_text("".join(f"{rule}\n{title}\n{rule}\n{text}\n\n" for title, text in sections), "utf-8")


def _read(path: Path) -> str:
    return path.read_text("utf-8", errors="replace")


def _python() -> Iterator[tuple[str, str]]:
    folders = sysconfig.get_path("stdlib"), sys.base_prefix
    places = (Path(folder, name) for folder in folders for name in ("LICENSE.txt", "LICENSE_PYTHON.txt"))
    yield f"Python {sys.version.split()[0]}", _read(next(filter(Path.exists, places)))


def _conda_libraries(binaries: Iterable[str]) -> Iterator[tuple[str, str]]:
    """conda's Python takes OpenSSL, zlib and the like from packages of their own."""
    bundled = set(map(Path, binaries))
    for record in sorted(Path(sys.base_prefix).glob("conda-meta/*.json")):
        package = json.loads(_read(record))
        if package["name"] != "python" and any(Path(sys.base_prefix, f) in bundled for f in package["files"]):
            files = filter(Path.is_file, Path(package["extracted_package_dir"], "info/licenses").rglob("*"))
            texts = [_read(file) for file in files if file.suffix.lower() != ".rtf"]
            yield f"{package['name']} {package['version']}", "\n\n".join([package["license"], *texts])


def _python_packages() -> Iterator[tuple[str, str]]:
    for name in [*pins("app"), "pyinstaller"]:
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
