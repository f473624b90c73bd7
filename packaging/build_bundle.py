"""Builds dist/mklgui, the stand-alone bundle, and its archive."""

import platform
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
DIST = ROOT / "dist"
BUNDLE = DIST / "mklgui"


def main() -> None:
    command = [sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level=WARN", HERE / "mklgui.spec"]
    subprocess.run(command, cwd=ROOT, check=True)
    version = subprocess.check_output([BUNDLE / "mklgui", "--version"], text=True).split()[-1]
    (BUNDLE / "VERSION").write_text(f"{version}\n")
    extras = [ROOT / "LICENSE", ROOT / "build" / "mklgui" / "THIRD-PARTY-LICENCES.txt"]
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
