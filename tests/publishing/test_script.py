import subprocess
import sys

import numpy as np
import pytest

from mklgui.data import (
    EXAMPLES,
    Dataset,
    Preparation,
    ReadOptions,
    Rossler,
    Simulation,
    read_dataset,
    read_pasted,
)
from mklgui.dynamics import Embedding
from mklgui.experiments import Experiment, Pairs, SeriesTask, TableTask, measures, run
from mklgui.kernels import Gaussian, Linear, Matern, ModifiedChebyshev
from mklgui.models.settings import MachineSettings
from mklgui.models.tuning import Tuning
from mklgui.models.validation import Validation
from mklgui.publishing import methods_paragraph, python_script

FEW = Pairs(count=50)
VALUES = (10 + np.sin(np.arange(96) / 2) + 0.05 * np.random.default_rng(1).normal(size=96)).tolist()
HOSTILE = 'x"""\'\n\\); raise SystemExit  # \u2028<b>'


def from_a_system(folder):
    data = Simulation(system=Rossler(c=5.9), length=200, noise=0.01, seed=3).generate()
    kernels = (
        Linear(enabled=False),
        Gaussian(sigma=1 / 3, widths=(1.0, 2.0, 0.5)),
        Matern(),
        ModifiedChebyshev(kind=2),
    )
    machine = MachineSettings(kernels=kernels, C=31.7, epsilon=1e-3)
    return Experiment.on(data, machine=machine, embedding=Embedding(dimension=3, delay=2), pairs=FEW)


def from_a_file(folder):
    lines = [
        f"{2000 + month // 12}-{month % 12 + 1:02}-01,{value!r},{-value!r}"
        for month, value in enumerate(VALUES)
    ]
    (folder / "it's here.csv").write_text("\n".join(["date,=1+1,b", *lines]))
    data = read_dataset(folder / "it's here.csv", ReadOptions(column="b", first_line=5))
    return Experiment.on(data, method="autoregression")


def from_a_file_with_spacing(folder):
    (folder / "a.txt").write_text("\n".join(map(str, [*VALUES[:30], "", *VALUES[30:]])))
    return Experiment.on(read_dataset(folder / "a.txt", ReadOptions(blank_lines="skip")), pairs=FEW)


def from_an_example(folder):
    data = EXAMPLES["Yearly sunspots"]()
    task = SeriesTask(columns=(data.preferred,), preparation=Preparation(first=20, detrend=True), steps=9)
    return Experiment(data=data, task=task, pairs=FEW)


def from_a_paste(folder):
    lines = [f"{2000 + month // 12}-{month % 12 + 1:02}-01\t{value!r}" for month, value in enumerate(VALUES)]
    return Experiment.on(read_pasted("\n".join(["date\tlevel", *lines[:30], *lines[31:]])), pairs=FEW)


def from_a_pasted_table(folder):
    lines = [f"{'ABC'[row % 3]}\t{row**0.5}\t{value}" for row, value in enumerate(VALUES[:12])]
    data = read_pasted("\n".join(["motor\tgain\trise", *lines]), ReadOptions(layout="table"))
    task, validation = TableTask(inputs=("motor", "gain"), target="rise"), Validation(folds=2, repeats=1)
    return Experiment(data=data, task=task, validation=validation, tuning=Tuning(budget=4), seed=5)


def with_hostile_names(folder):
    return Experiment.on(Dataset.from_array(VALUES, name=HOSTILE, columns=[HOSTILE]), pairs=FEW)


@pytest.mark.parametrize(
    "source",
    [
        from_a_system,
        from_a_file,
        from_a_file_with_spacing,
        from_an_example,
        from_a_paste,
        from_a_pasted_table,
        with_hostile_names,
    ],
)
def test_the_script_reproduces_the_run(source, tmp_path, monkeypatch):
    result = run(source(tmp_path))
    script = python_script(result)
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    exec(script, names)
    again = names["result"]
    assert measures(again) | {"seconds": 0} == measures(result) | {"seconds": 0}
    if isinstance(result.experiment.task, SeriesTask):
        assert again.forecast == result.forecast
        assert again.series.time == result.series.time
    else:
        np.testing.assert_array_equal(again.validation.predicted, result.validation.predicted)
    assert str(tmp_path) not in script
    assert len(script.splitlines()) < 70


def test_the_script_runs_on_its_own_and_prints_what_it_promises(tmp_path, pytestconfig, monkeypatch):
    script = python_script(run(from_a_system(tmp_path)))
    (tmp_path / "repeat.py").write_text(script, "utf-8")
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
    printed = subprocess.run(
        [sys.executable, "repeat.py"], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    scores = dict(line.split() for line in printed.stdout.splitlines())
    assert f"The run gave {float(scores['direct_rmse']):.6g}." in script


def test_a_clean_file_is_published_with_no_reading_options(tmp_path):
    (path := tmp_path / "a.txt").write_text("\n".join(map(str, VALUES)))
    result = run(Experiment.on(read_dataset(path), method="autoregression"))
    assert "read_dataset('a.txt')" in python_script(result)
    assert "Reading" not in methods_paragraph(result)
