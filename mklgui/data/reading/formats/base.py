"""What a format declares. It is known by how a file begins, since extensions are often wrong."""

import io
import zipfile
from abc import ABC, abstractmethod
from typing import ClassVar

from mklgui.data.reading.record import Reading
from mklgui.data.reading.table import Table


class Format(ABC):
    """Each imports its library inside `read`, since those are slow to load."""

    label: ClassVar[str]
    suffixes: ClassVar[tuple[str, ...]]
    signatures: ClassVar[tuple[bytes, ...]]

    def holds(self, raw: bytes, reading: Reading) -> bool:
        return raw.startswith(self.signatures)

    @abstractmethod
    def read(self, raw: bytes, reading: Reading) -> Table: ...


def zip_members(raw: bytes, reading: Reading) -> list[str]:
    """Nothing, if it is no zip archive. Workbooks and .npz files are, so all get this check of their size."""
    if not raw.startswith(b"PK\x03\x04"):
        return []
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        reading.check_bytes(sum(member.file_size for member in archive.infolist()), "unpacks to more")
        return archive.namelist()
