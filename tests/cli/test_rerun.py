import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

from mklgui.cli import main
from mklgui.data import Dataset, Simulation
from mklgui.experiments import Experiment, Pairs, Run, Session, TableTask, run, save_session


def test_a_rerun_needs_no_display_and_no_system_font(tmp_path, pytestconfig):
    experiment = Experiment.on(Simulation(length=200).generate(), pairs=Pairs(count=40))
    results = [run(experiment), run(experiment.replace(method="persistence"))]
    # The saved forecasts are dropped, so that only running again can bring them back.
    runs = tuple(
        Run(name=f"run {place}", result=each.replace(forecast=None)) for place, each in enumerate(results)
    )
    save_session(Session(experiment=experiment, runs=runs, selected=(0,)), tmp_path / "session.json")
    (tmp_path / "fonts.conf").write_text("<fontconfig></fontconfig>")
    bare = {
        name: value for name, value in os.environ.items() if not name.endswith(("DISPLAY", "QPA_PLATFORM"))
    }
    bare |= {"FONTCONFIG_FILE": str(tmp_path / "fonts.conf"), "PYTHONPATH": str(pytestconfig.rootpath)}
    command = [sys.executable, "-m", "mklgui", "run", "session.json", "--out", "new/out"]
    done = subprocess.run(command, cwd=tmp_path, env=bare, capture_output=True, text=True, check=True)

    out = tmp_path / "new" / "out"
    assert {tmp_path / line for line in done.stdout.splitlines()} == set(out.glob("[!.]*"))
    assert {"series.png", "weights.svg", "results.xlsx", "report.html"} <= {
        path.name for path in out.iterdir()
    }
    forecasts = pd.read_csv(out / "forecast.csv").forecast
    np.testing.assert_allclose(
        forecasts, np.concatenate([each.forecast.values[:, 0] for each in results]), rtol=1e-6
    )
    assert "Gaussian σ=2.5" in " ".join(PdfReader(out / "weights.pdf").pages[0].extract_text().split())


def test_a_session_without_runs_runs_its_settings(tmp_path, qapp):
    data = Dataset.from_array(np.random.default_rng(0).random((10, 2)))
    save_session(
        Session(experiment=Experiment(data=data, task=TableTask(inputs=("x1",), target="x2"))),
        tmp_path / "s.json",
    )
    with pytest.raises(SystemExit, match="Could not make the folder"):
        main(["run", str(tmp_path / "s.json"), "--out", str(tmp_path / "s.json")])
    with pytest.raises(SystemExit, match=r"^0$"):
        main(["run", str(tmp_path / "s.json"), "--out", str(tmp_path)])
    assert pd.read_csv(tmp_path / "predictions.csv").held_out.count() == 10
    assert (tmp_path / "agreement.pdf").exists()


def test_only_files_that_an_export_wrote_are_replaced(tmp_path, qapp):
    data = Dataset.from_array(np.random.default_rng(0).random((10, 2)))
    experiment = Experiment(data=data, task=TableTask(inputs=("x1",), target="x2"))
    save_session(Session(experiment=experiment), tmp_path / "s.json")
    command = ["run", str(tmp_path / "s.json"), "--out", str(tmp_path)]
    (tmp_path / "predictions.csv").write_text("my own")
    with pytest.raises(SystemExit, match=r"predictions\.csv would be replaced"):
        main(command)
    assert {path.name for path in tmp_path.iterdir()} == {"s.json", "predictions.csv"}
    assert (tmp_path / "predictions.csv").read_text() == "my own"
    (tmp_path / "predictions.csv").unlink()
    with pytest.raises(SystemExit, match=r"^0$"):
        main(command)
    (tmp_path / "results.tex").write_text("polished")
    with pytest.raises(SystemExit, match=r"results\.tex would be replaced, and it may have been edited"):
        main(command)
    with pytest.raises(SystemExit, match=r"^0$"):
        main([*command, "--overwrite"])
    assert "tabular" in (tmp_path / "results.tex").read_text("utf-8")
