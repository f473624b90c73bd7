from pathlib import Path

import pytest

from mklgui.core.errors import Cancelled, Refusal
from mklgui.core.export_folder import ExportFolder


def export(folder, overwrite=False, **files):
    with ExportFolder(folder, overwrite).replacing() as scratch:
        for name, text in files.items():
            (scratch / name).write_text(text)


def contents(folder):
    return {file.name: file.read_text() for file in folder.iterdir() if file.name != ".mklgui-files"}


def test_an_export_replaces_the_last_one_whole_and_nothing_else(tmp_path):
    (tmp_path / "notes").write_text("mine")
    export(tmp_path, results="1", forecast="1")
    export(tmp_path, results="2")
    assert contents(tmp_path) == {"notes": "mine", "results": "2"}


@pytest.mark.parametrize(
    ("name", "reason"), [("results", "edited"), ("forecast", "edited"), ("report", "no export")]
)
def test_the_users_work_goes_only_when_asked(tmp_path, name, reason):
    export(tmp_path, results="1", forecast="1")
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(Refusal, match=f"{name} would be replaced, and .*{reason}.*--overwrite"):
        export(tmp_path, results="2", report="2")
    assert contents(tmp_path) == before
    export(tmp_path, overwrite=True, results="2", report="2")
    assert contents(tmp_path) == {"results": "2", "report": "2"}


def test_a_record_without_fingerprints_vouches_for_nothing_and_reaches_no_other_folder(tmp_path):
    (folder := tmp_path / "out").mkdir()
    (folder / ".mklgui-files").write_text("forecast\n../thesis\n")
    (folder / "forecast").write_text("old")
    (tmp_path / "thesis").write_text("mine")
    with pytest.raises(Refusal, match="may have been edited"):
        ExportFolder(folder)
    export(folder, overwrite=True, results="2")
    assert contents(folder) == {"results": "2"}
    assert (tmp_path / "thesis").exists()


def test_a_folder_in_the_way_is_never_removed(tmp_path):
    (tmp_path / "results").mkdir()
    with pytest.raises(Refusal, match="not a file"):
        export(tmp_path, overwrite=True, results="1")


def test_a_cancelled_export_changes_nothing(tmp_path):
    export(tmp_path, results="1")

    def cancel_halfway():
        with ExportFolder(tmp_path).replacing() as scratch:
            (scratch / "results").write_text("2")
            raise Cancelled

    with pytest.raises(Cancelled):
        cancel_halfway()
    assert contents(tmp_path) == {"results": "1"}


@pytest.mark.parametrize("failing", range(1, 8))
def test_a_failure_at_any_move_brings_the_old_export_back(tmp_path, monkeypatch, failing):
    export(tmp_path, results="1", forecast="1")
    replace, moves = Path.replace, []

    def flaky(source, target):
        moves.append(source)
        if len(moves) == failing:
            raise OSError(5, "Input/output error")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", flaky)
    with pytest.raises(Refusal, match="Input/output error"):
        export(tmp_path, results="2", report="2")
    assert contents(tmp_path) == {"results": "1", "forecast": "1"}
    export(tmp_path, results="3")
    assert contents(tmp_path) == {"results": "3"}
