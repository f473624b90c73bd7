"""From a file as people really save it to a dataset, with every choice noted and open to override.

Bytes become a `Table` (`sources`), and the table becomes a `Dataset` (`series`).
"""

from pathlib import Path

from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.data.dataset import Dataset
from mklgui.data.options import ReadOptions
from mklgui.data.reading.record import Reading

FILE_SUFFIXES = ("csv", "tsv", "txt", "dat", "data", "lvm", "xlsx", "xlsm", "xls", "ods", "npy", "npz", "mat")
PASTED = "Pasted data"
"""What stands for the file's name when the source is a paste."""
AUTOMATIC = ReadOptions()


def read_dataset(
    path: str | Path, options: ReadOptions = AUTOMATIC, monitor: Monitor | None = None
) -> Dataset:
    """Raises `Ambiguous` where the file can be read in several ways, and `Refusal` where in none."""
    return examine(Path(path), options, monitor).result()


def read_pasted(text: str, options: ReadOptions = AUTOMATIC, monitor: Monitor | None = None) -> Dataset:
    return examine(text, options, monitor).result()


def examine(source: Path | str, options: ReadOptions = AUTOMATIC, monitor: Monitor | None = None) -> Reading:
    """Read a file or pasted text as far as it will go, and keep what was learnt even if it is refused."""
    from mklgui.data.reading.series import dataset_from
    from mklgui.data.reading.sources import table_from

    name = PASTED if isinstance(source, str) else source.name or str(source)
    # A name in an encoding that the system does not know must still be storable.
    name = name.encode(errors="replace").decode()
    reading = Reading(name, options, monitor or Monitor())
    try:
        reading.outcome = dataset_from(table_from(source, reading), reading)
    except Refusal as refusal:
        reading.outcome = refusal.with_traceback(None)
    return reading
