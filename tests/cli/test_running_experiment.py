"""`mklgui forecast` with known inputs, recordings, saved models, a growing file and many files."""

import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from mklgui.cli import main
from mklgui.experiments import load_session

QUICK = "--method", "autoregression"


def command(capsys, *arguments):
    with pytest.raises(SystemExit) as ending:
        main(["forecast", *map(str, arguments)])
    output, notes = capsys.readouterr()
    return ending.value.code, output, notes


def table(output):
    return list(csv.DictReader(io.StringIO(output)))


def numbers(output, column="forecast"):
    return np.array([float(row[column]) for row in table(output)])


def write_rig(path, seed=0, future=10):
    """Returns the responses that the file leaves out."""
    random, x = np.random.default_rng(seed), [0.0]
    drive = random.uniform(-1, 1, 200 + future)
    for push in drive:
        x.append(0.8 * x[-1] + push + random.normal(0, 0.01))
    path.write_text(
        "t,drive (V),x\n" + "".join(f"{t},{u},{x[t + 1] if t < 200 else ''}\n" for t, u in enumerate(drive))
    )
    return x[201:]


def test_a_model_is_saved_and_used_on_tomorrows_file(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    today, tomorrow = write_rig(Path("a.csv")), write_rig(Path("b.csv"), 1)
    fit = "a.csv", "--input", "drive", *QUICK, "--save", "s.json", "--save-model", "m.json"
    _, first, _ = command(capsys, *fit)
    np.testing.assert_allclose(numbers(first), today, atol=0.06)
    assert "m.json exists" in command(capsys, *fit)[0]
    for model in "s.json", "m.json":
        assert command(capsys, "a.csv", "--model", model)[:2] == (0, first)
    _, output, _ = command(
        capsys, "b.csv", "--model", "m.json", "--json", "--what-if", "drive=0", "--save", "t.json"
    )
    report = json.loads(output)
    np.testing.assert_allclose(report["forecast"], tomorrow, atol=0.06)
    np.testing.assert_allclose(
        np.diff(np.log(np.abs(report["forecast if drive=0"][:3]))), np.log(0.8), atol=0.05
    )
    assert report["scores"]["one_step_rmse"] == pytest.approx(0.01, rel=0.25)
    assert load_session("t.json").runs[0].use.what_ifs == ("drive=0",)
    _, output, notes = command(capsys, "a.csv", "--model", "s.json", "--from", 100)
    assert (table(output)[0]["time"], "inside the training part" in notes) == ("100", True)


def test_a_missing_future_names_the_rows_and_the_option(capsys, tmp_path):
    write_rig(path := tmp_path / "a.csv")
    status, _, _ = command(capsys, path, "--input", "drive", "--horizon", 25)
    assert "needs 15 more rows of drive (V)" in status
    assert "--future" in status
    _, output, notes = command(capsys, path, "--input", "drive", "--horizon", 25, "--future", "hold", *QUICK)
    assert (len(table(output)), "from step 11" in notes) == (25, True)
    assert "name it with --input" in command(capsys, path, "--column", "x", *QUICK)[2]


def test_one_bad_file_loses_no_others(capsys, tmp_path):
    (tmp_path / "other").mkdir()
    paths = [tmp_path / name for name in ("a.csv", "=bad.csv", "other/a.csv")]
    truths = [write_rig(path, seed) for seed, path in enumerate(paths)]
    paths[1].write_text("no numbers")
    status, output, _ = command(capsys, *paths, "--input", "drive", *QUICK, "--out", out := tmp_path / "out")
    assert status == "1 of the 3 files could not be forecast."
    rows = table(output)
    assert rows == table((out / "summary.csv").read_text("utf-8-sig"))
    assert (rows[1]["file"], "no rows of numbers" in rows[1]["problem"]) == ("'=bad.csv", True)
    for row, truth in zip(rows[::2], truths[::2], strict=True):
        np.testing.assert_allclose(numbers((out / row["forecast file"]).read_text()), truth, atol=0.06)


def test_several_files_can_be_recordings(capsys, tmp_path):
    truths = [write_rig(tmp_path / f"{seed}.csv", seed, future) for seed, future in enumerate([0, 10])]
    _, output, _ = command(capsys, *sorted(tmp_path.iterdir()), "--group", "all", "--input", "drive", *QUICK)
    np.testing.assert_allclose(numbers(output), truths[1], atol=0.06)


def test_following_prints_a_forecast_for_new_rows(tmp_path):
    lines = [f"{t},{np.sin(t / 3):.6f}\n" for t in range(130)]
    (path := tmp_path / "log.csv").write_text("t,x\n" + "".join(lines[:100]) + lines[100][:6])
    arguments = [sys.executable, "-m", "mklgui", "forecast", path, "--follow", "--update", "--json", *QUICK]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, cwd=Path(__file__).parents[2]) as process:
        try:
            assert json.loads(process.stdout.readline())["time"][0] == "100"
            with path.open("a") as log:
                log.write(lines[100][6:] + "".join(lines[101:]))
            later = json.loads(process.stdout.readline())
        finally:
            process.terminate()
    assert (later["time"][0], later["forecast"][0]) == ("130", pytest.approx(np.sin(130 / 3), abs=1e-4))


def test_stacked_trials_of_the_published_case(capsys, shared):
    _, output, _ = command(capsys, shared / "cases/forecasts/repeats.csv", "--group", "all", "--horizon", 3)
    np.testing.assert_allclose(numbers(output), [-0.46307, 1.01727, -0.58769], atol=1e-5)


def test_the_driven_published_case(capsys, shared):
    _, output, _ = command(capsys, shared / "cases/forecasts/driven.csv", "--input", "drive")
    truth = np.loadtxt(shared / "cases/forecasts/driven.truth.csv", skiprows=1)
    assert np.sqrt(np.mean((numbers(output) - truth) ** 2)) < 0.03 * truth.std()
