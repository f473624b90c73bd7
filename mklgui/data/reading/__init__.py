"""From a file as people really save it to a dataset, with every choice noted and open to override.

Bytes become a `Table` (`sources`), and the table becomes a `Dataset` (`series`).
"""

import re
from collections.abc import Sequence
from pathlib import Path

from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.data.dataset import Dataset
from mklgui.data.options import FileOrigin, ReadOptions
from mklgui.data.reading.record import Reading, Recordings, quoted
from mklgui.data.recordings import join_recordings

FILE_SUFFIXES = ("csv", "tsv", "txt", "dat", "data", "lvm", "xlsx", "xlsm", "xls", "ods", "npy", "npz", "mat")
PASTED = "Pasted data"
"""What stands for the file's name when the source is a paste."""
AUTOMATIC = ReadOptions()
Source = Path | str | tuple[Path, ...]
"""A file, pasted text, or several files that are recordings of one system."""


def read_dataset(
    path: str | Path | Sequence[str | Path],
    options: ReadOptions = AUTOMATIC,
    monitor: Monitor | None = None,
    *,
    inputs: Sequence[str] = (),
    growing: bool = False,
) -> Dataset:
    """Raises `Ambiguous` where the file can be read in several ways, and `Refusal` where in none.

    Several paths are recordings. `inputs` are columns that are not the series. A `growing` file is still
    being written, so a last line with no line end is left out.
    """
    source = Path(path) if isinstance(path, str | Path) else tuple(map(Path, path))
    return _finished(source, Reading(_name(source), options, monitor or Monitor(), inputs, growing)).result()


def read_pasted(text: str, options: ReadOptions = AUTOMATIC, monitor: Monitor | None = None) -> Dataset:
    return examine(text, options, monitor).result()


def read_more(text: str, earlier: Dataset) -> Dataset:
    """Pasted rows that carry on a dataset, for `earlier.appended`. They need no headings, and no times."""
    from mklgui.data.reading.continuation import continuation

    return continuation(text, earlier, Reading(PASTED, AUTOMATIC, Monitor()))


def examine(source: Source, options: ReadOptions = AUTOMATIC, monitor: Monitor | None = None) -> Reading:
    """Read as far as it will go, and keep what was learnt even if it is refused."""
    return _finished(source, Reading(_name(source), options, monitor or Monitor()))


def _name(source: Source) -> str:
    if isinstance(source, tuple):
        return " and ".join([*map(_name, source[:1]), *[f"{len(source) - 1} more"] * (len(source) > 1)])
    # A name in an encoding that the system does not know must still be storable.
    return (
        PASTED if isinstance(source, str) else (source.name or str(source)).encode(errors="replace").decode()
    )


def _finished(source: Source, reading: Reading) -> Reading:
    try:
        data = join_recordings([_read(source, reading)], _constants(reading.options.constants))
        options = reading.options.replace(column=data.preferred) if reading.inputs else reading.options
        origin = None if isinstance(source, tuple) else FileOrigin(file_name=reading.name, options=options)
        reading.outcome = data.replace(name=reading.name, origin=origin, notes=tuple(reading.notes))
    except Refusal as refusal:
        reading.outcome = refusal.with_traceback(None)
    return reading


def _read(source: Source, reading: Reading) -> Dataset:
    from mklgui.data.reading.series import dataset_from
    from mklgui.data.reading.sources import table_from

    if isinstance(source, tuple):
        return _joined([(path, reading.part(_name(path))) for path in source], reading)
    try:
        return dataset_from(table_from(source, reading), reading)
    except Recordings as several:
        return _joined([(source, reading.part(name, sheet=name)) for name in several.args], reading)


def _joined(parts: Sequence[tuple[Source, Reading]], reading: Reading) -> Dataset:
    datasets = []
    for source, part in parts:
        try:
            datasets.append(_read(source, part).replace(name=part.name, notes=tuple(part.notes)))
        except Refusal as refusal:
            refusal.args = (str(refusal) if part.name in str(refusal) else f"{part.name}: {refusal}",)
            raise
        finally:
            reading.show(part)
    joined = join_recordings(datasets)
    reading.notes += joined.notes
    return joined


def _constants(text: str) -> dict[str, list[float]]:
    """From such as "voltage=1.5;2;load=10;20"."""
    constants: dict[str, list[float]] = {}
    for item in filter(str.strip, text.split(";")):
        name, _, number = item.rpartition("=")
        if name.strip():
            constants[name.strip()] = []
        if not constants or not re.fullmatch(r"[-+]?(\d+([.,]\d*)?|\.\d+)(e[-+]?\d+)?", number.strip(), re.I):
            raise Refusal(f"{quoted(item)} does not fit the form voltage=1.5;2;2.5.", "constants")
        next(reversed(constants.values())).append(float(number.replace(",", ".")))
    return constants
