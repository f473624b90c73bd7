"""Resolves the locks, wheels only, for every system and Python that start.py accepts. Needs uv."""

import os
import shutil
import subprocess
import sys
from itertools import product

from start import OLDEST_SYSTEMS, PYTHONS, ROOT

LOCKS = [ROOT / "requirements" / f"{name}.txt" for name in ("app", "test", "bundle")]


def problem(system: str, processor: str, oldest: str, python: str) -> str:
    processor = {"amd64": "x86_64", "arm64": "aarch64"}.get(processor, processor)
    target = {"Windows": "pc-windows-msvc", "macOS": "apple-darwin"}.get(system)
    target = target or f"manylinux_{oldest.replace('.', '_')}"
    command = ["uv", "pip", "compile", *LOCKS, "--only-binary=:all:", f"--python-version={python}"]
    done = subprocess.run(
        [*command, f"--python-platform={processor}-{target}"],
        env=os.environ | ({"MACOSX_DEPLOYMENT_TARGET": f"{oldest}.0"} if system == "macOS" else {}),
        capture_output=True,
        text=True,
    )
    return done.stderr if done.returncode else ""


def main() -> None:
    if not shutil.which("uv"):
        sys.exit("This check needs uv. Install it, and run this again.")
    failed = False
    for ((system, processor), oldest), python in product(OLDEST_SYSTEMS.items(), PYTHONS):
        found = problem(system, processor, oldest, python)
        print(
            f"{'FAILED' if found else 'ok':<8}{system} {oldest}, {processor}, Python {python}\n{found}",
            end="",
        )
        failed |= bool(found)
    sys.exit(failed)


if __name__ == "__main__":
    main()
