"""Builds dist/mklgui, the stand-alone bundle, and its archive."""

import platform
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
DIST = ROOT / "dist"
WORK = ROOT / "build" / sys.platform
BUNDLE = DIST / "mklgui"
PROGRAM = BUNDLE / ("mklgui.exe" if sys.platform == "win32" else "mklgui")
# Built with debugging symbols. Others are left alone: stripping breaks libraries that wheels have patched.
WITH_SYMBOLS = ("libpython*", "python3*/lib-dynload/*.so", "cvxpy/**/*.so", "qdldl*.so")


def strip_symbols() -> None:
    libraries = [file for pattern in WITH_SYMBOLS for file in (BUNDLE / "_internal").glob(pattern)]
    subprocess.run(["strip", "--strip-debug", *libraries], check=True)


def main() -> None:
    command = [sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level=WARN", f"--workpath={WORK}"]
    subprocess.run([*command, HERE / "mklgui.spec"], cwd=ROOT, check=True)
    if sys.platform == "linux":
        strip_symbols()
    version = subprocess.check_output([PROGRAM, "--version"], text=True).split()[-1]
    (BUNDLE / "VERSION").write_text(f"{version}\n")
    extras = [ROOT / "LICENSE", WORK / "mklgui" / "THIRD-PARTY-LICENCES.txt"]
    if sys.platform == "linux":
        extras += [ROOT / "resources" / "icons" / "mklgui.png", *(HERE / "linux").iterdir()]
    for extra in extras:
        shutil.copy(extra, BUNDLE)
    shutil.copytree(ROOT / "docs", BUNDLE / "manual", ignore=shutil.ignore_patterns("*.py", "__pycache__"))
    if sys.platform == "darwin":
        (DIST / "mklgui.app").rename(BUNDLE / "mklgui.app")
    name = f"mklgui-{version}-{platform.system()}-{platform.machine()}".lower()
    kind = "zip" if sys.platform == "win32" else "gztar"
    print("Built", shutil.make_archive(str(DIST / name), kind, DIST, BUNDLE.name))


if __name__ == "__main__":
    main()
