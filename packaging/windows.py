"""Builds the Windows bundle under Wine, from the same recipe as any other, and checks its archive."""

import argparse
import hashlib
import os
import shutil
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

from build_bundle import DIST, HERE, ROOT
from check_bundle import check_size, check_window
from locks import pins
from wine import ICU_VERSION, Wine, make_stand_ins, windows_path

WORK = ROOT / "build" / "wine"
PYTHON, STAND_INS = WORK / "python", WORK / "stand-ins"
PYTHON_VERSION = "3.11"
MARKERS = {
    "os_name": "nt",
    "sys_platform": "win32",
    "platform_system": "Windows",
    "platform_machine": "AMD64",
    "python_version": PYTHON_VERSION,
    "python_full_version": f"{PYTHON_VERSION}.0",
}
# Dask waits for the coarse tick of Windows' clock, and Wine's has none. Its tests skip without it.
NOT_UNDER_WINE = {"dask", "distributed"}
AWKWARD_FOLDER = "Lab PC/Данные 数据"


def conda_install(folder: Path, package: str) -> None:
    if not shutil.which("micromamba"):
        sys.exit("Windows' Python comes from conda-forge. Install micromamba, and run this again.")
    command = ["micromamba", "create", "--quiet", "--yes", "--platform=win-64", f"--prefix={folder}"]
    subprocess.run(
        [*command, "--override-channels", "--channel=conda-forge", package],
        env=os.environ | {"CONDA_OVERRIDE_WIN": "10"},
        check=True,
    )


def install_wheels(wanted: list[str], folder: Path) -> None:
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps"]
    system = ["--platform=win_amd64", f"--python-version={PYTHON_VERSION}", "--only-binary=:all:"]
    subprocess.run([*command, *system, "--no-compile", f"--target={folder}", *wanted], check=True)


def with_python() -> Wine:
    """Sets everything up, unless it is there from a run with the same locks."""
    wine = Wine(WORK / "prefix", [PYTHON, PYTHON / "Library/bin"])
    wanted, stamp = list(pins("bundle", **MARKERS).values()), WORK / "installed"
    if not stamp.exists() or stamp.read_text().split() != wanted:
        print("Setting up Windows' Python under Wine. This happens once.", flush=True)
        shutil.rmtree(WORK, ignore_errors=True)
        conda_install(PYTHON, f"python={PYTHON_VERSION}")
        # micromamba puts pip here, as on Linux, and Wine would take it for Lib.
        shutil.rmtree(PYTHON / "lib", ignore_errors=True)
        conda_install(WORK / "icu", f"icu={ICU_VERSION}")
        install_wheels(wanted, PYTHON / "Lib/site-packages")
        make_stand_ins(STAND_INS, PYTHON, WORK / "icu")
        wine.install(STAND_INS)
        stamp.write_text("\n".join(wanted))
    return wine


def test(arguments: list[str]) -> None:
    """The tests' own libraries go in a folder apart, where the bundle cannot pick them up."""
    with with_python() as wine:
        known = pins("bundle", **MARKERS).keys() | NOT_UNDER_WINE
        extra = [pin for name, pin in pins("test", **MARKERS).items() if name not in known]
        folder = WORK / f"test-{hashlib.sha256(repr(extra).encode()).hexdigest()[:8]}"
        site = folder / f"Python{PYTHON_VERSION.replace('.', '')}" / "site-packages"
        if not site.exists():
            install_wheels(extra, site)
        wine.environment["PYTHONUSERBASE"] = windows_path(folder)
        wine.run(PYTHON / "python.exe", "-m", "pytest", *arguments, folder=ROOT)


def contents(folder: Path) -> dict[Path, bytes]:
    return {file: hashlib.sha256(file.read_bytes()).digest() for file in folder.rglob("*") if file.is_file()}


def require_nothing_of_wine(files: dict[Path, bytes]) -> None:
    stand_ins = set(contents(STAND_INS).values())
    for file, digest in files.items():
        with file.open("rb") as opened:
            if digest in stand_ins or b"Wine builtin DLL" in opened.read(256):
                sys.exit(f"{file.name} stands in for Windows, and must not be in the bundle.")


def check(archive: Path, times: int) -> None:
    """As a lab PC has it: with no Python, in a read-only folder whose name has spaces and other scripts."""
    with tempfile.TemporaryDirectory() as scratch, Wine(Path(scratch, "prefix")) as wine:
        wine.install(STAND_INS)
        folder = wine.prefix / "drive_c" / AWKWARD_FOLDER
        shutil.unpack_archive(archive, folder)
        bundle = folder / "mklgui"
        files = contents(bundle)
        require_nothing_of_wine(files)
        check_size(bundle)
        for path in bundle, *bundle.rglob("*"):
            path.chmod(path.stat().st_mode & ~(stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH))
        for attempt in range(times):
            for program in "mklgui.exe", "mklgui-window.exe":
                wine.run(bundle / program, "selftest", folder=folder, minutes=15)
                print(f"{program} passed its self-test, {attempt + 1} of {times}.", flush=True)
        check_window(["wine", bundle / "mklgui-window.exe"], folder, wine.environment)
        if contents(bundle) != files:
            sys.exit("The program wrote in its own folder.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="start.py windows", description=__doc__)
    parser.add_argument("--times", type=int, default=1, help="how often to run each program's self-test")
    parser.add_argument("--no-build", action="store_true", help="check the archive that is there")
    parser.add_argument("--test", nargs=argparse.REMAINDER, help="run pytest instead, with these arguments")
    options = parser.parse_args()
    if options.test is not None:
        test(options.test)
        return
    with with_python() as wine:
        if not options.no_build:
            wine.run(PYTHON / "python.exe", windows_path(HERE / "build_bundle.py"), folder=ROOT)
    if not (archives := sorted(DIST.glob("mklgui-*-windows-amd64.zip"), key=os.path.getmtime)):
        sys.exit(f"There is no Windows archive in {DIST}.")
    check(archives[-1], options.times)


if __name__ == "__main__":
    main()
