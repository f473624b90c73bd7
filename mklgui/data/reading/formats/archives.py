"""A file packed with gzip or zip, which is then read like any other."""

import gzip
import io
import zipfile
from abc import abstractmethod
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import IO

from mklgui.core.errors import Refusal
from mklgui.data.reading.formats.base import Format, zip_members
from mklgui.data.reading.record import Reading, Recordings, listed, quoted
from mklgui.data.reading.table import Table

_PIECE = 1 << 23
_DESCRIPTIONS = ("readme", "license", "licence")


class _Archive(Format):
    def __init__(self, formats: Sequence[Format]) -> None:
        self._formats = formats

    @abstractmethod
    def open(self, raw: bytes, reading: Reading) -> IO[bytes] | gzip.GzipFile: ...

    def read(self, raw: bytes, reading: Reading) -> Table:
        content = io.BytesIO()
        with self.open(raw, reading) as file:
            while content.write(file.read(_PIECE)):
                reading.monitor.report("Unpacking")
                reading.check_bytes(content.tell(), "unpacks to more")
        raw = content.getvalue()
        if raw[257:262] == b"ustar":
            raise Refusal(f"{reading.name} is a tar archive. Unpack it first.")
        return next(each for each in self._formats if each.holds(raw, reading)).read(raw, reading)


class Gzip(_Archive):
    label = "a gzip file"
    suffixes = ("gz",)
    signatures = (b"\x1f\x8b",)

    def open(self, raw: bytes, reading: Reading) -> gzip.GzipFile:
        # The last bytes give the size modulo 4 GB. Those of a file that was cut short mean nothing, and
        # deflate packs at most 1032 to 1.
        if (size := int.from_bytes(raw[-4:], "little")) <= 1032 * len(raw):
            reading.check_bytes(size, "is cut short, or unpacks to more")
        return gzip.GzipFile(fileobj=io.BytesIO(raw))


class Zip(_Archive):
    label = "a zip archive"
    suffixes = ("zip",)
    signatures = (b"PK\x03\x04",)

    def open(self, raw: bytes, reading: Reading) -> IO[bytes]:
        files = [name for name in zip_members(raw, reading) if not name.endswith("/")]
        names = [
            name for name in files if not PurePosixPath(name).name.lower().startswith((".", *_DESCRIPTIONS))
        ]
        reading.offers["member"] = (*names, "all")
        wanted = reading.options.member
        if not names:
            raise Refusal(f"{reading.name} holds no data file.")
        if wanted not in ("", "all", *files):
            raise Refusal(f"There is no file {quoted(wanted)} in it, only {listed(names)}.", "member")
        if wanted == "all" and len(names) > 1:
            raise Recordings("member", *names)
        if not wanted and len(names) > 1:
            raise reading.ask(f"The archive holds {len(names)} files.", "member", reading.offers["member"])
        reading.found["member"] = wanted if wanted in files else names[0]
        return zipfile.ZipFile(io.BytesIO(raw)).open(reading.found["member"])
