"""Follows the manual's recipe for a cluster, with this machine's loopback address for every host."""

import os
import re
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest

from mklgui.data import Simulation
from mklgui.experiments import Experiment, Session, save_session

pytest.importorskip("distributed")
ROOT = Path(__file__).parents[2]


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("openssl"), reason="needs Linux and openssl")
def test_the_cluster_serves_only_those_with_its_key(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    recipe = re.search(r"```sh\n(# Once.*?)```", (ROOT / "docs/sweeps.md").read_text("utf-8"), re.DOTALL)[1]
    recipe = recipe.replace("SCHEDULER:8786", f"127.0.0.1:{port}").replace("--nworkers 8", "--nworkers 1")
    recipe = recipe.replace("--host WORKER", "--host 127.0.0.1")
    recipe = recipe.replace("\nmklgui ", "\npython -m mklgui ").replace("C --vary epsilon", "run.seed=1")
    key, settings, scheduler, worker, sweep = recipe.split("\n\n")
    experiment = Experiment.on(Simulation(length=100).generate(), method="persistence")
    save_session(Session(experiment=experiment), tmp_path / "henon.json")
    paths = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "PYTHONPATH": str(ROOT)}
    shell = {"cwd": tmp_path, "env": os.environ | paths, "shell": True, "text": True}

    def listening(process):
        family = [root := psutil.Process(process.pid), *root.children(recursive=True)]
        return {each.laddr for one in family for each in one.net_connections() if each.status == "LISTEN"}

    subprocess.run(key, check=True, **shell)
    assert (tmp_path / "cluster.pem").stat().st_mode & 0o077 == 0
    with ExitStack() as stack:
        started = []
        for command in scheduler, worker:
            process = subprocess.Popen(f"{settings}\n{command}", start_new_session=True, **shell)
            started.append(stack.enter_context(process))
            stack.callback(os.killpg, process.pid, signal.SIGKILL)
            while process.poll() is None and ("127.0.0.1", port) not in listening(started[0]):
                time.sleep(0.1)
        assert subprocess.check_output(f"{settings}\n{sweep}", timeout=120, **shell).count("\n") == 2
        assert {address.ip for process in started for address in listening(process)} == {"127.0.0.1"}

        keyless = ssl.create_default_context(cafile=tmp_path / "cluster.pem")
        stranger = keyless.wrap_socket(socket.socket(), server_hostname="mklgui")
        with stranger, suppress(ssl.SSLError, ConnectionError):
            stranger.connect(("127.0.0.1", port))
            # The scheduler greets anyone that it accepts.
            assert stranger.recv(1) == b""
