"""A Wine prefix that is enough like Windows 10 to run Python, numpy and Qt."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Self

ICU_VERSION = 78
_OVERRIDES = (
    "mscoree,mshtml=",  # Wine would offer to download these.
    "ucrtbase=n,b",
    "mscms=n",
    "winedbg.exe=d",  # A crash would wait in a dialog.
    "winemenubuilder.exe=d",  # It would write to the user's own desktop menu.
)


class Wine:
    """Leaving it ends every program in this prefix."""

    def __init__(self, prefix: Path, search_path: Iterable[Path] = ()) -> None:
        self.prefix = prefix
        kept = {name: os.environ[name] for name in ("DISPLAY", "XAUTHORITY", "HOME", "PATH")}
        self.environment = kept | {
            "LC_ALL": "C.UTF-8",
            "WINEPREFIX": str(prefix),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": ";".join(_OVERRIDES),
            "WINEPATH": ";".join(map(windows_path, search_path)),
        }

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        for action in "--kill", "--wait":
            subprocess.run(["wineserver", action], env=self.environment)

    def run(self, *command: object, folder: Path | None = None, minutes: float = 60) -> None:
        """Python dies at once under Wine if one of its streams is a file, so they are all pipes."""
        words = ["timeout", "--foreground", f"{minutes}m", "wine", *map(str, command)]
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(words, cwd=folder, env=self.environment, **streams) as process:
            # Wine's own services keep the pipe open after the program has ended, so this is not waited for.
            subprocess.Popen(["cat"], stdin=process.stdout)
        if process.returncode:
            sys.exit(f"This ended with status {process.returncode} under Wine: {' '.join(words[4:])}")

    def install(self, stand_ins: Path) -> None:
        self.run("wineboot", "--init")
        self.run("winecfg", "-v", "win10")
        self.stop()
        for library in stand_ins.glob("*.dll"):
            target = self.prefix / "drive_c/windows/system32" / library.name
            target.unlink(missing_ok=True)
            shutil.copy(library, target)


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def make_stand_ins(folder: Path, python: Path, icu: Path) -> None:
    """The libraries that Windows 10 has, and Wine 8 lacks wholly or in part."""
    folder.mkdir(parents=True, exist_ok=True)
    # Wine's own C runtime lacks functions that numpy calls.
    shutil.copy(python / "ucrtbase.dll", folder)
    for part in "uc", "dt":
        shutil.copy(icu / f"Library/bin/icu{part}{ICU_VERSION}.dll", folder)
    qt = python / "Lib/site-packages/PySide6"
    unicode = _imports(qt / "Qt6Core.dll", "icuuc.dll")
    _forward(folder / "icuuc.dll", {name: f"icuuc{ICU_VERSION}.{name}_{ICU_VERSION}" for name in unicode})
    _forward(folder / "bcryptprimitives.dll", {"ProcessPrng": "advapi32.SystemFunction036"})
    # Any function that returns 0 tells Qt that the screen has no colour profile.
    colour = _imports(qt / "plugins/platforms/qwindows.dll", "mscms.dll")
    _forward(folder / "mscms.dll", dict.fromkeys(colour, "user32.GetCapture"))


def _imports(library: Path, source: str) -> list[str]:
    listing = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", library], text=True)
    section = listing.partition(f"DLL Name: {source}")[2].partition("\n\n")[0]
    return re.findall(r"^\s+[0-9a-f]+\s+\d+\s+(\w+)", section, re.MULTILINE)


def _forward(library: Path, targets: dict[str, str]) -> None:
    """A library with no code, whose functions are those of others."""
    definition = library.with_suffix(".def")
    lines = [f"LIBRARY {library.name}", "EXPORTS", *(f"{name} = {to}" for name, to in targets.items())]
    definition.write_text("\n".join(lines) + "\n")
    subprocess.run(["x86_64-w64-mingw32-ld", "--dll", "-e", "0", "-o", library, definition], check=True)
