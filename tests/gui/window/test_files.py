import errno
import json

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication, QMessageBox

from mklgui.cli import main
from mklgui.data import EXAMPLES
from mklgui.experiments import GALLERY, load_session, save_session, starting_point
from mklgui.gui.messages.errors import ErrorBox

Button = QMessageBox.StandardButton


def test_a_saved_session_opens_without_its_csv_and_without_refitting(
    new_user, monthly_csv, tmp_path, held_run
):
    first = new_user()
    first.open(monthly_csv)
    held_run.set()
    first.press("run")
    assert first.window.isWindowModified()
    first.save_as(tmp_path / "work")
    assert not first.window.isWindowModified()
    monthly_csv.unlink()
    held_run.clear()

    second = new_user()
    second.choose("File", "Open recent", "work.json")
    assert second.document.session == first.document.session
    assert second.document.experiment.data.time.is_date
    assert second.window.results.headline.sentence.text() == first.runs[0].result.summary
    assert second.window.windowTitle().startswith("work.json")


def test_a_session_from_the_command_line_opens_on_the_model_that_it_ran(user, monthly_csv, tmp_path):
    saved = tmp_path / "work.json"
    with pytest.raises(SystemExit, match="0"):
        main(["forecast", str(monthly_csv), "--method", "autoregression", "--save", str(saved)])
    user.open(saved)
    assert user.document.experiment.method == user.runs[0].result.predictor.method
    assert not user.window.isWindowModified()


def test_a_dropped_file_is_copied_and_earlier_runs_stay(user, monthly_csv):
    user.press("run")
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(monthly_csv)])
    actions = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
    drop = QDropEvent(
        QPoint(), actions, content, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier
    )
    user.window.dropEvent(drop)
    user.wait()
    assert drop.dropAction() == Qt.DropAction.CopyAction
    assert user.document.experiment.task.columns == ("level",)
    assert (len(user.runs), user.document.session.selected) == (1, ())


def test_new_data_starts_from_the_defaults_unless_the_settings_are_kept(new_user, monthly_csv):
    user = new_user(None)
    user.open(monthly_csv)
    assert user.document.experiment == starting_point(user.document.experiment.data)
    assert not user.window.notice.isVisible()
    user.enter(user.sidebar.solver.fit, "C", "7")
    user.choose("File", "Chaotic system", "Logistic")
    assert user.machine.C != 7
    user.window.notice.buttons["Keep my settings"].click()
    assert (user.machine.C, user.document.experiment.data.name) == (7, "Logistic")


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_pasted_numbers_become_the_data(user, line_end):
    QApplication.clipboard().setText("".join(f"{n * n}{line_end}" for n in range(40)))
    user.choose("Edit", "Paste")
    QApplication.clipboard().clear()
    np.testing.assert_array_equal(user.document.experiment.data.columns[0].values, np.arange(40) ** 2)
    user.choose("Edit", "Paste")
    assert "nothing to paste" in user.window.notice.message.text()


def test_every_example_and_gallery_session_opens(user):
    for title, load in EXAMPLES.items():
        user.choose("File", "Example data", title)
        assert user.document.experiment.data == load()
    for title in GALLERY:
        user.choose("Gallery", title)
        assert not user.window.notice.isVisible(), user.window.notice.message.text()
        assert len(user.window.runs.table.rows) == len(user.runs)
        assert user.runs or user.document.session.exploration.lesson
        assert (user.document.path, user.document.modified) == (None, False)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cut.json", b'{"format": "mklgui-session", "vers', "damaged"),
        ("new.json", json.dumps({"format": "mklgui-session", "version": 99}).encode(), "newer"),
        ("empty.csv", b"", "empty"),
    ],
)
def test_a_bad_file_is_explained_and_leaves_the_work_alone(user, tmp_path, name, content, cause):
    user.enter(user.sidebar.solver.fit, "C", "7")
    before = user.document.session
    (tmp_path / name).write_bytes(content)
    user.open(tmp_path / name)
    assert user.window.notice.isVisible()
    assert cause in user.window.notice.message.text().replace(name, "")
    assert (user.document.session, user.questions) == (before, [])


def test_unsaved_work_is_asked_about(user, tmp_path):
    user.enter(user.sidebar.solver.fit, "C", "7")
    user.answer = Button.Cancel
    assert not user.window.close()
    user.choose("File", "New")
    assert (user.machine.C, len(user.questions)) == (7, 2)

    user.answer = Button.Save
    user.will_pick(tmp_path / "kept.json")
    user.window.close()
    user.wait()
    assert not user.window.isVisible()
    assert load_session(tmp_path / "kept.json").experiment.machine.C == 7


def test_saving_on_the_way_to_opening_the_same_file_keeps_the_changes(user, tmp_path):
    user.save_as(tmp_path / "work.json")
    user.enter(user.sidebar.solver.fit, "C", "7")
    user.answer = Button.Save
    user.open(tmp_path / "work.json")
    assert (user.machine.C, user.document.modified, len(user.questions)) == (7, False, 1)


def test_a_failed_save_keeps_the_old_file_the_work_and_the_window(user, tmp_path, monkeypatch):
    path = tmp_path / "work.json"
    user.save_as(path)
    old = path.read_bytes()
    user.enter(user.sidebar.solver.fit, "C", "7")

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    user.answer = Button.Save
    user.window.close()
    user.wait()
    assert "No space left" in user.window.findChild(ErrorBox).text()
    assert (user.window.isVisible(), user.document.modified) == (True, True)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (old, [path])


def test_a_file_that_another_window_has_changed_is_replaced_only_on_purpose(new_user, tmp_path):
    path = tmp_path / "work.json"
    first, second = new_user(), new_user()
    first.save_as(path)
    second.open(path)
    first.press("run")
    first.window.files.save()
    first.wait()
    assert first.questions == []

    def save_second(answer, name):
        second.answer = answer
        second.will_pick(tmp_path / name)
        second.window.files.save()
        second.wait()

    save_second(Button.Cancel, "work.json")
    assert "changed by another window" in second.questions[-1]
    assert len(load_session(path).runs) == 1
    save_second(Button.Save, "mine.json")
    assert (len(load_session(path).runs), second.document.path.name) == (1, "mine.json")
    second.open(path)
    path.write_bytes((tmp_path / "mine.json").read_bytes())
    save_second(Button.Save, "work.json")
    assert (len(load_session(path).runs), len(second.questions)) == (1, 3)


@pytest.mark.parametrize("lock", ["", "4321\nmklgui\nanother-host\n0123abcd\nboot\n"])
def test_an_autosave_behind_a_lock_that_nobody_holds_is_offered(user, app_home, lock):
    (app_home / "autosave").mkdir(exist_ok=True)
    (app_home / "autosave" / "lost.lock").write_text(lock)
    save_session(user.document.session, app_home / "autosave" / "lost.json")
    user.qtbot.wait(20)
    user.window.files.offer_recovery()
    assert user.window.files.recovery.isVisible()


def autosaves(home):
    return list((home / "autosave").glob("[!.]*.json"))


def test_work_is_recovered_after_a_crash_but_not_from_a_living_window(new_user, app_home):
    crashed = new_user()
    crashed.press("run")
    crashed.qtbot.waitUntil(lambda: bool(autosaves(app_home)), timeout=30_000)
    crashed.wait()

    user = new_user()
    user.window.files.offer_recovery()
    assert not user.window.files.recovery.isVisible()
    crashed.window.files.autosave.file.release()
    user.window.files.offer_recovery()
    user.window.files.recovery.buttons["Recover"].click()
    user.wait()
    assert user.document.session == crashed.document.session
    assert user.document.modified
    assert len(autosaves(app_home)) == 1


def test_an_autosave_folder_that_cannot_be_read_offers_nothing(user, monkeypatch):
    def denied(*_):
        raise PermissionError(errno.EACCES, "Permission denied")

    with monkeypatch.context() as patch:
        patch.setattr("pathlib.Path.glob", denied)
        user.window.files.offer_recovery()
    assert not user.window.files.recovery.isVisible()


def test_an_offer_that_is_ignored_is_made_again(new_user, app_home):
    crashed = new_user()
    crashed.enter(crashed.sidebar.solver.fit, "C", "7")
    crashed.window.files.autosave.write()
    crashed.wait()
    crashed.window.files.autosave.file.release()
    for user in (new_user(), new_user()):
        user.window.files.offer_recovery()
        assert user.window.files.recovery.isVisible()
        user.window.close()


def test_saving_and_closing_remove_the_autosave(user, app_home, tmp_path):
    for price, finish in ("7", lambda: user.save_as(tmp_path / "work.json")), ("8", user.window.close):
        user.enter(user.sidebar.solver.fit, "C", price)
        user.window.files.autosave.write()
        user.wait()
        assert autosaves(app_home)
        finish()
        assert not list((app_home / "autosave").iterdir())
