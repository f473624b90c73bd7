"""The Apply page, known inputs and many files, in the real window."""

import subprocess
import sys
import threading
from threading import get_ident

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, Qt, QUrl
from PySide6.QtWidgets import QApplication, QDialog

from mklgui.data import ReadOptions, read_dataset
from mklgui.experiments import Experiment, Run, Session, load_session, run, starting_point
from mklgui.experiments.applying import Applied
from mklgui.gui.state import edits

LOGGER = """
import sys
with open(sys.argv[1], "ab", buffering=0) as log:
    for piece in sys.stdin:
        log.write(bytes.fromhex(piece))
"""


def lines(count, seed=0, turns_at=None):
    """A noisy oscillator under a drive that repeats every 17 rows."""
    kicks, x = np.random.default_rng(seed).normal(0, 0.01, count), [0.0, 0.0]
    drive = np.resize(np.random.default_rng(9).uniform(-1, 1, 17), count)
    for t in range(count):
        x.append(
            1.2 * x[-1] - (0.7 if turns_at is None or t < turns_at else 0.4) * x[-2] + drive[t] + kicks[t]
        )
    return ["t,drive,x\n", *(f"{t},{drive[t]:.5f},{x[t + 2]:.5f}\n" for t in range(count))]


@pytest.fixture
def log(tmp_path):
    (path := tmp_path / "log.csv").write_text("".join(lines(200)))
    return path


@pytest.fixture
def user(new_user, log):
    experiment = Experiment.on(read_dataset(log, inputs=["drive"]), method="autoregression")
    experiment = experiment.replace(task=experiment.task.replace(future="repeat", steps=20))
    user = new_user(
        Session(experiment=experiment, runs=(Run(name="A", result=run(experiment)),), selected=(0,))
    )
    user.page = user.window.pages.turn_to("Apply")
    user.wait()
    return user


def labels(plot):
    return {mark.label for mark in plot.chart.marks}


def drop(user, paths):
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(path) for path in paths])
    user.window.sources.take(content)


def test_a_file_that_another_process_writes_is_followed(user, log, tmp_path):
    page, text = user.page, lines(330, turns_at=280)

    def write(piece, rows):
        logger.stdin.write(piece.encode().hex() + "\n")
        logger.stdin.flush()
        user.qtbot.waitUntil(lambda: len(page.bench.outlook.series) == rows, timeout=60_000)

    user.will_pick(log)
    page.follow.click()
    with subprocess.Popen([sys.executable, "-c", LOGGER, log], stdin=subprocess.PIPE, text=True) as logger:
        write("".join(text[201:241]) + text[241][:-4], 240)
        truth = [float(line.split(",")[2]) for line in text[241:261]]
        np.testing.assert_allclose(page.bench.outlook.forecast.values[:, 0], truth, atol=0.1)
        assert "Unlike the model" not in labels(page.plot)
        write(text[241][-4:] + "".join(text[242:]), 330)
    outlook = page.bench.outlook
    assert outlook.series.column("x").values[240] == truth[0]
    assert outlook.applied.judgement.departures[0].start == pytest.approx(280, abs=2)
    assert {"Unlike the model", "Earlier forecasts"} <= labels(page.plot)
    assert "have not behaved like the model" in page.headline.sentence.text()
    user.save_as(tmp_path / "kept.json")
    assert [each.start for each in load_session(tmp_path / "kept.json").runs[0].use.earlier] == [200, 240]
    user.choose("Edit", "Undo following")
    assert (user.runs[0].use, page.follow.isChecked(), len(page.bench.outlook.series)) == (None, False, 200)


def test_the_marker_is_followed_off_the_windows_thread(user, monkeypatch):
    page, threads, outlook = user.page, set(), Applied.outlook
    monkeypatch.setattr(
        Applied, "outlook", lambda *a, **k: threads.add(threading.get_ident()) or outlook(*a, **k)
    )
    handle = page.plot.canvas.handles[0]
    handle.setValue(119)
    handle.sigDragged.emit(handle)
    user.wait()
    assert (page.bench.outlook.forecast.start, user.document.modified) == (120, False)
    assert "inside the training part" in page.headline.sentence.text()
    handle.sigPositionChangeFinished.emit(handle)
    user.wait()
    assert (user.runs[0].use.origin, threading.get_ident() in threads) == (120, False)
    page.start.setValue(1)
    user.wait()
    assert (user.runs[0].use.origin, page.start.value(), page.notice.isVisible()) == (120, 120, True)


def test_what_if_is_typed_or_clicked_and_a_slip_changes_nothing(user):
    plot = user.page.what_if
    for text in "drive * 2", "load = 1":
        user.qtbot.keyClicks(plot.field, text)
        user.qtbot.keyClick(plot.field, Qt.Key.Key_Return)
        user.wait()
    assert (plot.field.text(), plot.problem.isVisible()) == ("load = 1", True)
    for time, level in (204, 0.5), (209, -0.25):
        plot.clicked.emit(time, level)
        user.wait()
    assert user.runs[0].use.what_ifs == ("drive * 2", "drive = 0.5 from 5 and drive = -0.25 from 10")
    assert "If drive * 2" in labels(user.page.plot)


def test_pasted_rows_update_a_model_that_is_saved_and_opened(user, tmp_path):
    QApplication.clipboard().setText("".join(lines(230)[201:]))
    user.choose("Paste", menu=user.page.source.menu())
    shown = user.page.bench.outlook.forecast
    user.will_pick(path := tmp_path / "model.json")
    user.choose("File", "Save the model")
    user.qtbot.waitUntil(path.exists, timeout=60_000)
    user.open(path)
    user.page.bench.change("steps", steps=20, future="repeat")
    user.wait()
    assert (len(user.runs), len(user.runs[1].result.series), shown.start) == (2, 230, 230)
    assert user.page.bench.outlook.forecast == shown


def test_a_file_that_does_not_suit_is_told_and_can_be_read_otherwise(user, tmp_path):
    (path := tmp_path / "other.csv").write_text("".join(lines(100)).replace("drive", "load"))
    user.will_pick(path)
    user.choose("File", "Apply the model")
    assert "needs 'drive'" in user.page.notice.message.text()
    assert (user.runs[0].use, list(user.page.notice.buttons)) == (None, ["Change how it is read…"])


def test_a_known_input_with_no_future_is_offered_one(new_user, log):
    user = new_user(Session(experiment=Experiment.on(read_dataset(log, ReadOptions(column="x")))))
    user.sidebar.dataset.columns.inputs.chosen.emit(["drive"])
    user.press("run")
    before = user.runs[0].result
    assert "needs 33 more rows of drive" in user.window.results.headline.sentence.text()
    user.window.notice.buttons["Repeat the last cycle"].click()
    user.wait()
    (after,) = (each.result for each in user.runs)
    assert (after.model is before.model, user.document.experiment.task.future) == (True, "repeat")
    truth = [float(line.split(",")[2]) for line in lines(233)[201:]]
    np.testing.assert_allclose(after.forecast.values[:, 0], truth, atol=0.2)


def test_defaults_follow_a_ticked_input_off_the_windows_thread(new_user, log, monkeypatch):
    first, threads = starting_point(read_dataset(log, ReadOptions(column="x"))), set()
    user = new_user(Session(experiment=first))
    monkeypatch.setattr(edits, "starting_point", lambda *of: threads.add(get_ident()) or starting_point(*of))
    for names in ["drive"], [], ["drive"]:
        user.sidebar.dataset.columns.inputs.chosen.emit(names)
    user.press("run")
    expected = starting_point(first.data, first.task.replace(inputs=("drive",)))
    assert user.runs[0].result.experiment == expected != first.replace(task=expected.task)
    assert get_ident() not in threads


def test_dropped_files_are_forecast_each_or_joined(user, tmp_path, monkeypatch):
    monkeypatch.setattr("mklgui.core.parallel.core_count", lambda: 1)
    paths = [tmp_path / f"{seed}.csv" for seed in range(3)]
    for seed, path in enumerate(paths):
        path.write_text("".join(lines(100 * (seed != 1), seed + 1)))
    drop(user, paths)
    user.window.notice.buttons["Forecast each"].click()
    dialog = user.window.findChild(QDialog, options=Qt.FindChildOption.FindDirectChildrenOnly)
    dialog.method.setCurrentIndex(3)
    dialog.start_button.click()
    user.wait()
    assert [bool(each.problem) for each in dialog.files] == [False, True, False]
    rows = [[dialog.table.topLevelItem(row).text(column) for column in (0, 1, 6)] for row in range(3)]
    assert rows[1:] == [
        ["1.csv", "", dialog.files[1].problem],
        ["2.csv", "100", dialog.files[2].outcome.summary],
    ]
    dialog.table.itemActivated.emit(dialog.table.topLevelItem(2), 0)
    user.wait()
    assert user.page.bench.outlook.series.name == "2.csv"
    dialog.close()
    drop(user, paths[::2])
    user.window.notice.buttons["Join them as recordings"].click()
    dialog = next(each for each in user.window.findChildren(QDialog) if each.isVisible())
    dialog.choose("column", "x")
    dialog.choose("constants", "load=1;2")
    user.wait()
    dialog.accept()
    user.wait()
    assert (user.document.experiment.data.starts, user.document.experiment.task.inputs) == (
        (0, 100),
        ("load",),
    )
