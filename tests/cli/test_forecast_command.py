import csv
import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from mklgui.cli import main
from mklgui.experiments import load_session, save_session

ROOT = Path(__file__).parents[2]


def command(capsys, *arguments):
    with pytest.raises(SystemExit) as ending:
        main([str(argument) for argument in arguments])
    return ending.value.code, *capsys.readouterr()


def forecast(capsys, *arguments):
    status, output, notes = command(capsys, "forecast", *arguments)
    assert status == 0
    return list(csv.DictReader(io.StringIO(output))), notes


@pytest.fixture
def daily(tmp_path):
    """A sine and a cosine, on 200 days of which one has no row."""
    days = np.datetime64("2020-01-01") + np.arange(200)
    rows = [f"{day},{np.sin(t / 5)},{np.cos(t / 5)}" for t, day in enumerate(days) if t != 50]
    (tmp_path / "daily.csv").write_text("\n".join(["date,level,=flow", *rows]))
    return tmp_path / "daily.csv"


@pytest.mark.parametrize("method", ["auto", "mkl-svr", "svr"])
def test_the_forecast_carries_future_dates_and_a_band(capsys, daily, method):
    rows, notes = forecast(capsys, daily, "--column", "level", "--horizon", 3, "--method", method)
    assert list(rows[0]) == ["time", "forecast", "lower", "upper"]
    assert [row["time"] for row in rows] == ["2020-07-19", "2020-07-20", "2020-07-21"]
    np.testing.assert_allclose(
        [float(row["forecast"]) for row in rows], np.sin(np.arange(200, 203) / 5), atol=0.04
    )
    assert all(float(row["lower"]) <= float(row["forecast"]) <= float(row["upper"]) for row in rows)
    assert "Reliable for" in notes


def test_the_saved_session_holds_the_printed_digits(capsys, daily, tmp_path):
    session = tmp_path / "work.json"
    rows, _ = forecast(capsys, daily, "--column", 2, "--also", "=flow", "--method", "svr", "--save", session)
    values = load_session(session).runs[0].result.forecast.values
    assert [[float(row["forecast"]), float(row["forecast_=flow"])] for row in rows] == values.tolist()


def test_the_session_may_not_overwrite_the_data(capsys, daily):
    before = daily.read_bytes()
    status, _, _ = command(capsys, "forecast", daily, "--column", 2, "--save", daily)
    assert "overwrite the data" in status
    assert daily.read_bytes() == before


def test_only_the_commands_own_session_is_replaced_unasked(capsys, daily, tmp_path):
    target = tmp_path / "thesis"
    arguments = "forecast", daily, "--column", 2, "--method", "persistence", "--save", target

    def assert_kept():
        before = target.read_bytes()
        assert "--overwrite" in command(capsys, *arguments)[0]
        assert target.read_bytes() == before
        assert command(capsys, *arguments, "--overwrite")[0] == 0

    target.write_text("three years")
    assert_kept()
    assert command(capsys, *arguments, "--horizon", 7)[0] == 0
    session = load_session(target)
    assert len(session.runs[0].result.forecast.values) == 7
    save_session(session.replace(runs=session.runs * 2), target)
    assert_kept()


def test_the_session_is_saved_though_the_reader_stops_early(daily, tmp_path):
    options = ["--column", "2", "--method", "persistence", "--horizon", "9000", "--save", tmp_path / "s.json"]
    arguments = [sys.executable, "-m", "mklgui", "forecast", daily, *options]
    with subprocess.Popen(arguments, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert b"Traceback" not in process.stderr.read()
    assert len(load_session(tmp_path / "s.json").runs) == 1


def test_a_failed_save_does_not_cost_the_forecast(capsys, daily, tmp_path):
    options = "--column", 2, "--method", "persistence", "--save", tmp_path / "absent" / "s.json"
    status, output, _ = command(capsys, "forecast", daily, *options)
    assert status.startswith("Could not write")
    assert output.startswith("time,forecast")


def test_with_no_display_the_other_commands_are_named(capsys, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    for name in "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM":
        monkeypatch.delenv(name, raising=False)
    assert "forecast" in command(capsys)[0]


def test_help_loads_no_numerical_library():
    script = "import sys; from mklgui.cli import main; main(['--help']); sys.exit('numpy' in sys.modules)"
    assert b"forecast" in subprocess.check_output([sys.executable, "-c", script], cwd=ROOT)


@pytest.mark.parametrize(
    ("file", "options", "expected", "tolerance"),
    [
        ("leading-gap.csv", [], 0.687283, 5e-5),
        ("absent-rows.csv", [], np.sin(80), 5e-5),
        ("no-time-column.csv", ["--column", "u"], 0.687283, 5e-5),
        ("decimal-comma.csv", [], 0.687283, 5e-5),
        ("tiny-spread.csv", [], 1.05000687, 5e-9),
    ],
)
def test_awkward_files_give_the_right_next_value(capsys, shared, file, options, expected, tolerance):
    rows, _ = forecast(capsys, shared / "cases" / file, "--horizon", 1, *options)
    assert float(rows[0]["forecast"]) == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize(
    ("file", "message"), [("constant.csv", "does not vary"), ("too-short.csv", "at least 20")]
)
def test_hopeless_files_are_refused(capsys, shared, file, message):
    assert message in command(capsys, "forecast", shared / "cases" / file, "--horizon", 1)[0]
