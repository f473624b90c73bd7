"""Tries the built bundle as a lab machine would: from another folder, with an empty environment."""

import os
import subprocess
import sys
import tempfile
import time

from build_bundle import BUNDLE, PROGRAM

MOST_MEGABYTES = 350
PATIENCE_SECONDS = 60


def megabytes() -> float:
    return sum(file.lstat().st_size for file in BUNDLE.rglob("*") if file.is_file()) / 1e6


def seconds_to_window(folder: str) -> float:
    environment = {"HOME": folder} | {name: os.environ[name] for name in ("DISPLAY", "XAUTHORITY")}
    began = time.perf_counter()
    with subprocess.Popen([PROGRAM], cwd=folder, env=environment) as app:
        try:
            while app.poll() is None and time.perf_counter() - began < PATIENCE_SECONDS:
                windows = subprocess.check_output(["xwininfo", "-root", "-children"], text=True)
                for identifier in (line.split()[0] for line in windows.splitlines() if "mklgui" in line):
                    if "IsViewable" in subprocess.getoutput(f"xwininfo -id {identifier}"):
                        return time.perf_counter() - began
                time.sleep(0.03)
        finally:
            app.kill()
    sys.exit("The bundle opened no window.")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        if "--window" in sys.argv:
            print(f"The window appeared after {seconds_to_window(folder):.2f} s.")
            return
        # Windows cannot start a process without knowing where Windows is.
        environment = {"SYSTEMROOT": os.environ["SYSTEMROOT"]} if sys.platform == "win32" else {}
        # The window's own program, where there is one, has no streams, so only its exit status tells.
        for program in PROGRAM, *BUNDLE.glob("mklgui-window*"):
            subprocess.run([program, "selftest"], cwd=folder, env=environment, check=True)
    print(f"The bundle takes {megabytes():.0f} MB.", flush=True)
    if sys.platform == "linux":
        if megabytes() > MOST_MEGABYTES:
            sys.exit(f"That is over the limit of {MOST_MEGABYTES} MB.")
        screen = "--server-args=-screen 0 1366x768x24"
        subprocess.run(["xvfb-run", "-a", screen, sys.executable, __file__, "--window"], check=True)


if __name__ == "__main__":
    main()
