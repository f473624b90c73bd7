import errno
import os
import sys
import threading
from pathlib import Path

import pytest

from mklgui.core import files
from mklgui.core.errors import Refusal
from mklgui.core.files import atomic_path, write_atomically


def test_a_full_disk_leaves_the_old_file_and_nothing_else(tmp_path):
    target = tmp_path / "results.csv"
    target.write_text("old")

    def write_half():
        with atomic_path(target) as scratch:
            scratch.write_text("half")
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(Refusal, match=r"results\.csv: No space left"):
        write_half()
    assert target.read_text() == "old"
    assert list(tmp_path.iterdir()) == [target]


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(Refusal, match="nowhere"):
        write_atomically(tmp_path / "nowhere" / "a.csv", "text")


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and permission bits")
def test_saving_again_keeps_a_private_file_private_and_a_link_a_link(tmp_path):
    target, link = tmp_path / "a.json", tmp_path / "link.json"
    target.touch(0o600)
    link.symlink_to(target)
    write_atomically(link, "new")
    assert link.is_symlink()
    assert target.read_text() == "new"
    assert target.stat().st_mode & 0o777 == 0o600


@pytest.mark.skipif(sys.platform == "win32", reason="needs named pipes")
def test_only_ordinary_files_are_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(Refusal, match="not a file"):
        write_atomically(tmp_path / "pipe", "text")
    assert (tmp_path / "pipe").is_fifo()


as_root = pytest.mark.skipif(sys.platform == "win32" or os.geteuid(), reason="gives files to other users")


@as_root
def test_saving_again_keeps_the_owner_and_the_group(tmp_path):
    (target := tmp_path / "a.json").touch()
    os.chown(target, 1234, 5678)
    target.chmod(0o660)
    os.utime(target, (0, 0))
    write_atomically(target, "new")
    after = target.stat()
    assert (after.st_uid, after.st_gid, after.st_mode & 0o777) == (1234, 5678, 0o660)
    assert after.st_mtime > 0


@as_root
def test_the_rights_of_a_group_that_cannot_be_kept_pass_to_no_other(tmp_path, monkeypatch):
    (target := tmp_path / "a.json").touch()
    os.chown(target, -1, 5678)
    target.chmod(0o660)
    monkeypatch.setattr(os, "chown", lambda *_: None)
    write_atomically(target, "new")
    assert target.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("held_for", [2, 99])
def test_a_file_that_another_program_holds_is_waited_for_and_then_named(tmp_path, monkeypatch, held_for):
    (target := tmp_path / "a.csv").write_text("old")
    replace, attempts = Path.replace, []

    def held(source, target):
        attempts.append(source)
        if len(attempts) <= held_for:
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(Path, "replace", held)
    monkeypatch.setattr(files, "_OPEN_FILES_ARE_LOCKED", True)
    monkeypatch.setattr(files, "_PAUSES", (0, 0, 0))
    if held_for == 2:
        write_atomically(target, "new")
    else:
        with pytest.raises(Refusal, match=r"a\.csv: it is open in another program, such as Excel"):
            write_atomically(target, "new")
    assert target.read_text() == ("new" if held_for == 2 else "old")
    assert list(tmp_path.iterdir()) == [target]


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows locks open files")
def test_a_real_lock_is_waited_for_and_then_named(tmp_path):
    (target := tmp_path / "a.csv").write_text("old")
    with target.open() as held:
        with pytest.raises(Refusal, match="such as Excel"):
            write_atomically(target, "new")
        threading.Timer(0.3, held.close).start()
        write_atomically(target, "new")
    assert target.read_text() == "new"
