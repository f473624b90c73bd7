import errno
import os
import sys

import pytest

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
