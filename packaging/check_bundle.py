"""Tries the built bundle as a lab machine would: from another folder, with an empty environment."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from build_bundle import BUNDLE, PROGRAM

MOST_MEGABYTES = 400
PATIENCE_SECONDS = 120


def check_size(bundle: Path) -> None:
    megabytes = sum(file.lstat().st_size for file in bundle.rglob("*") if file.is_file()) / 1e6
    print(f"The bundle takes {megabytes:.0f} MB.", flush=True)
    # A Mac's bundle holds everything twice: in the folder, and in the application.
    if megabytes > MOST_MEGABYTES and sys.platform != "darwin":
        sys.exit(f"That is over the limit of {MOST_MEGABYTES} MB.")


def check_window(command: Sequence[str | Path], folder: str | Path, environment: dict[str, str]) -> None:
    """On an X display."""
    began = time.perf_counter()
    # Under Wine, Python cannot start if one of its streams is a file.
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=folder, env=environment, **streams) as app:
        subprocess.Popen(["cat"], stdin=app.stdout)
        try:
            while app.poll() is None and time.perf_counter() - began < PATIENCE_SECONDS:
                # In another locale, xwininfo cannot print the title's dash.
                windows = subprocess.getoutput("LC_ALL=C.UTF-8 xwininfo -root -tree", errors="replace")
                for identifier in re.findall(r'(0x\w+) "[^"]*mklgui"', windows):
                    if "IsViewable" in subprocess.getoutput(f"xwininfo -id {identifier}", errors="replace"):
                        print(f"The window appeared after {time.perf_counter() - began:.2f} s.", flush=True)
                        return
                time.sleep(0.03)
        finally:
            app.kill()
    sys.exit("The bundle opened no window.")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        if "--window" in sys.argv:
            display = {name: os.environ[name] for name in ("DISPLAY", "XAUTHORITY")}
            check_window([PROGRAM], folder, {"HOME": folder} | display)
            return
        # Windows cannot start a process without knowing where Windows is.
        environment = {"SYSTEMROOT": os.environ["SYSTEMROOT"]} if sys.platform == "win32" else {}
        # The window's own program, where there is one, has no streams, so only its exit status tells.
        for program in PROGRAM, *BUNDLE.glob("mklgui-window*"):
            subprocess.run([program, "selftest"], cwd=folder, env=environment, check=True)
    check_size(BUNDLE)
    if sys.platform == "linux":
        screen = "--server-args=-screen 0 1366x768x24"
        subprocess.run(["xvfb-run", "-a", screen, sys.executable, __file__, "--window"], check=True)


if __name__ == "__main__":
    main()
