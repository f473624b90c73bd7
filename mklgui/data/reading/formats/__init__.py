"""From a file to a table, by the first format that holds it."""

from pathlib import Path

from mklgui.core.errors import Cancelled, Refusal
from mklgui.data.reading.formats.archives import Gzip, Zip
from mklgui.data.reading.formats.arrays import Matlab, Numpy
from mklgui.data.reading.formats.hdf5 import Hdf5, NetCdf3
from mklgui.data.reading.formats.text import PlainText, table_from_string
from mklgui.data.reading.formats.waveforms import Tdms, Wav
from mklgui.data.reading.formats.workbook import Workbook
from mklgui.data.reading.record import MOST_BYTES, Reading, Recordings
from mklgui.data.reading.table import Table

_UNPACKED = (Workbook(), Numpy(), Hdf5(), NetCdf3(), Matlab(), Wav(), Tdms(), PlainText())
FORMATS = (*_UNPACKED[:-1], Gzip(_UNPACKED), Zip(_UNPACKED), PlainText())


def table_from(source: Path | str, reading: Reading) -> Table:
    reading.monitor.report("Opening")
    if isinstance(source, str):
        return table_from_string(source, reading)
    raw, label = _contents(source, reading), "a zip archive"
    try:
        kind = next(each for each in FORMATS if each.holds(raw, reading))
        label = kind.label
        return kind.read(raw, reading)
    except (Refusal, Cancelled, Recordings, MemoryError, ImportError):
        raise
    except Exception as error:  # A damaged file fails in many different ways inside the libraries.
        if label == PlainText.label:
            raise
        raise Refusal(f"{reading.name} is damaged or encrypted, or is not {label} after all.") from error


def _contents(path: Path, reading: Reading) -> bytes:
    if path.is_dir():
        raise Refusal(f"{reading.name} is a folder. Choose a file in it.")
    try:
        reading.check_bytes(path.stat().st_size, "is larger")
        with path.open("rb") as file:
            # A pipe has no size until it has been read.
            raw = file.read() if path.is_file() else file.read(MOST_BYTES + 1)
    except FileNotFoundError as error:
        raise Refusal(f"There is no file named {path}.") from error
    except OSError as error:
        raise Refusal(f"Could not read {path}: {error.strerror or error}.") from error
    reading.check_bytes(len(raw), "is larger")
    return raw
