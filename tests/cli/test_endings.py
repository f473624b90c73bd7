import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

ROOT = Path(__file__).parents[2]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("arguments", [["--version"], ["inspect", "resources/data/sunspots.csv"]])
def test_a_full_disk_under_the_output_is_one_sentence(arguments):
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "mklgui", *arguments]
        done = subprocess.run(command, cwd=ROOT, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1] == "Could not write the output: No space left on device."
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("module", ["typer", "numpy"])
def test_ctrl_c_during_an_import_is_quiet_even_if_the_library_makes_an_error_of_it(module):
    script = f"""
import signal, sys
class Interrupter:
    def find_spec(self, name, *_):
        if name == {module!r}:
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                raise ImportError("initialization failed")
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Interrupter())
from mklgui.cli import main
main(["inspect", "x.csv"])
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "")


@pytest.mark.parametrize(
    "ending", [pytest.param("SIGINT", marks=posix_only), pytest.param("SIGTERM", marks=posix_only), "kill"]
)
def test_workers_end_with_the_command(tmp_path, ending):
    script = f"""
import os, pathlib, signal, time
from mklgui.cli.endings import plain_endings
from mklgui.core.parallel import parallel_list
def work(_):
    pathlib.Path({str(tmp_path)!r}, str(os.getpid())).touch()
    time.sleep(600)
signal.signal(signal.SIGINT, signal.default_int_handler)
with plain_endings():
    parallel_list(work, range(2), workers=2)
"""
    command = [sys.executable, "-c", script]
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, start_new_session=True) as parent:
        while not any(tmp_path.iterdir()) and parent.poll() is None:
            time.sleep(0.05)
        children = psutil.Process(parent.pid).children(recursive=True)
        if ending == "SIGINT":
            os.killpg(parent.pid, signal.SIGINT)
        elif ending == "SIGTERM":
            parent.terminate()
        else:
            parent.kill()
        try:
            # The pipe closes only once every process that shares it has ended.
            complaints = parent.communicate(timeout=60)[1]
        except subprocess.TimeoutExpired:
            for child in children:
                child.kill()
            raise
    if ending != "kill":
        assert (parent.returncode, complaints) == (128 + getattr(signal, ending), b"")
