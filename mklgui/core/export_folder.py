"""A folder of exported files, which is replaced as a whole or not at all."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from mklgui.core.access import copy_access
from mklgui.core.errors import Refusal
from mklgui.core.files import fingerprint, move, require_replaceable, scratch_in, write_atomically, writing

_RECORD = ".mklgui-files"
"""The last export's files, as sha256sum lists them."""


class ExportFolder:
    """Making one checks all that can be known before the work that fills it."""

    def __init__(self, path: Path, overwrite: bool = False) -> None:
        self.path, self._overwrite = path, overwrite
        try:
            path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise Refusal(f"Could not make the folder {path}: {error.strerror}.") from error
        if not os.access(path, os.W_OK):
            raise Refusal(f"The folder {path} is read-only. Choose another.")
        self.in_the_way(())

    @contextmanager
    def replacing(self) -> Iterator[Path]:
        """Yield an empty folder. Once the block succeeds, its files take the place of the last export's."""
        new, old = scratch_in(self.path), scratch_in(self.path)
        try:
            with writing(self.path):
                new.mkdir()
            yield new
            self._swap(new, old)
        except Refusal as refusal:
            raise Refusal(str(refusal).replace(str(new), str(self.path)), refusal.setting) from refusal
        finally:
            shutil.rmtree(new, ignore_errors=True)

    def in_the_way(self, names: Iterable[str]) -> list[str]:
        """The files that an export with these names would replace or remove. Others' work is refused."""
        ours = self._recorded()
        found = [name for name in dict.fromkeys([*ours, *names]) if os.path.lexists(self.path / name)]
        for name in found:
            with writing(self.path / name):
                require_replaceable(self.path / name)
            if not self._overwrite and not (ours.get(name) and ours[name] == fingerprint(self.path / name)):
                reason = "it may have been edited" if name in ours else "no export of mklgui put it there"
                raise Refusal(
                    f"{self.path / name} would be replaced, and {reason}. "
                    "Move it, choose another folder, or pass --overwrite."
                )
        return found

    def _recorded(self) -> dict[str, str]:
        """Each name with its fingerprint, if the record gives one."""
        try:
            lines = (self.path / _RECORD).read_text("utf-8", "replace").splitlines()
            present = {file.name for file in self.path.iterdir()}
        except OSError:
            return {}
        entries = (line.partition("  ") for line in lines)
        recorded = {name or first: first if name else "" for first, _, name in entries}
        return {name: recorded[name] for name in recorded if name in present and name != _RECORD}

    def _swap(self, new: Path, old: Path) -> None:
        """The old files all leave before a new one arrives, so that not even a crash mixes the two."""
        names = sorted(file.name for file in new.iterdir())
        write_atomically(new / _RECORD, "".join(f"{fingerprint(new / name)}  {name}\n" for name in names))
        leaving = [*self.in_the_way(names), *([_RECORD] if (self.path / _RECORD).is_file() else [])]
        with writing(self.path), ExitStack() as undo:
            old.mkdir()
            undo.callback(old.rmdir)
            for name in leaving:
                with writing(self.path / name):
                    if name in names and (self.path / name).exists():
                        copy_access(self.path / name, new / name)
                    move(self.path / name, old / name)
                undo.callback(move, old / name, self.path / name)
            for name in _RECORD, *names:
                with writing(self.path / name):
                    move(new / name, self.path / name)
                undo.callback(move, self.path / name, new / name)
            undo.pop_all()
        shutil.rmtree(old, ignore_errors=True)
