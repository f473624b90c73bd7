"""From a file or a paste to a table. A file is known by how it begins, not by its extension."""

import re
import stat
from pathlib import Path

from mklgui.core.errors import Refusal
from mklgui.data.reading.layout.printed import as_plain_rows
from mklgui.data.reading.record import MOST_BYTES, Reading
from mklgui.data.reading.table import Table

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19\x1c-\x1f]")
_UNREADABLE = {
    b"\x1f\x8b": "is compressed. Unpack it first",
    b"\x89HDF": "is an HDF5 file. Export the series as text or .npy",
    b"MATLAB 7.3": "is a version 7.3 .mat file. Save it again from MATLAB with the -v7 option",
    b"%PDF": "is a PDF document. Copy the table from it, and paste it",
}


def table_from(source: Path | str, reading: Reading) -> Table:
    # Each format's reader is imported only when it is needed, since their libraries are slow to load.
    reading.monitor.report("Opening")
    if isinstance(source, str):
        return _from_text(source, reading)
    raw = _contents(source, reading)
    for start, problem in _UNREADABLE.items():
        if raw.startswith(start):
            raise Refusal(f"{reading.name} {problem}.")
    suffix = source.suffix.lower()
    if raw.startswith((b"\x93NUMPY", b"MATLAB 5")) or suffix == ".npz" or (suffix == ".mat" and 0 in raw[:4]):
        from mklgui.data.reading.formats.matrices import table_from_arrays

        return table_from_arrays(raw, reading)
    if raw.startswith(_WORKBOOKS):
        from mklgui.data.reading.formats.workbook import table_from_workbook

        return table_from_workbook(raw, reading)
    from mklgui.data.reading.layout.lines import decode

    content = decode(raw, reading)
    return _from_text(content[: max(map(content.rfind, "\r\n")) + 1] if reading.growing else content, reading)


def _from_text(content: str, reading: Reading) -> Table:
    from mklgui.data.reading.layout.delimited import table_from_text
    from mklgui.data.reading.layout.lines import text_from

    if not content or content.isspace():
        raise Refusal(f"{reading.name} is empty.")
    start = content[:20_000].replace("\0", "")
    if len(_CONTROL.findall(start)) >= 0.05 * len(start):
        raise Refusal(f"{reading.name} is a binary file, but not a workbook, a .npy file or a .mat file.")
    if start.lstrip().lower().startswith(("{", "<?xml", "<!doctype", "<html")):
        raise Refusal(f"{reading.name} is JSON, XML or a web page, not a table. Export the data as CSV.")
    return table_from_text(text_from(as_plain_rows(content), reading), reading)


def _contents(path: Path, reading: Reading) -> bytes:
    too_large = Refusal(
        f"{reading.name} is larger than the limit of {MOST_BYTES / 1e9:g} GB. Save a part of it."
    )
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise Refusal(f"{reading.name} is a folder. Choose a file in it.")
        if status.st_size > MOST_BYTES:
            raise too_large
        with path.open("rb") as file:
            # A pipe has no size until it has been read.
            raw = file.read() if stat.S_ISREG(status.st_mode) else file.read(MOST_BYTES + 1)
    except FileNotFoundError as error:
        raise Refusal(f"There is no file named {path}.") from error
    except OSError as error:
        raise Refusal(f"Could not read {path}: {error.strerror or error}.") from error
    if len(raw) > MOST_BYTES:
        raise too_large
    if not raw:
        raise Refusal(f"{reading.name} is empty.")
    return raw
