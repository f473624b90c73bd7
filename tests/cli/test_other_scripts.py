import os
import subprocess
import sys

import numpy as np
import pytest

from mklgui.experiments import load_session


@pytest.fixture
def legacy(pytestconfig):
    """Runs a command whose streams have the code page of an old console."""
    environment = os.environ | {"PYTHONIOENCODING": "cp437", "PYTHONPATH": str(pytestconfig.rootpath)}

    def run(*arguments):
        done = subprocess.run(
            [sys.executable, "-m", "mklgui", *arguments], env=environment, capture_output=True
        )
        return done.returncode, done.stdout.decode(), done.stderr.decode()

    return run


def test_names_in_any_script_survive_a_legacy_code_page(tmp_path, legacy):
    (folder := tmp_path / "Мои данные 实验").mkdir()
    rows = "".join(f"{np.sin(t / 3):.5f},{np.cos(t / 3):.5f}\n" for t in range(80))
    (data := folder / "опыт 1.csv").write_text(f"温度,σ\n{rows}", "utf-8")
    session = folder / "сеанс 一.json"
    options = (
        "--column",
        "温度",
        "--also",
        "σ",
        "--method",
        "persistence",
        "--horizon",
        "2",
        "--save",
        session,
    )

    status, output, _ = legacy("forecast", data, *options)
    assert status == 0
    assert len(output.splitlines()) == 3
    assert "forecast_σ" in output
    assert load_session(session).experiment.data.name == "опыт 1.csv"

    status, _, complaint = legacy("inspect", folder / "нет.csv")
    assert status == 1
    assert "нет.csv" in complaint
