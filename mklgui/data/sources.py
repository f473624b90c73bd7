"""A dataset from a paste, a file, or several files or sheets that are recordings of one system."""

from collections.abc import Sequence
from pathlib import Path

from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.data.dataset import Dataset
from mklgui.data.options import FileOrigin, ReadOptions
from mklgui.data.reading import read_one
from mklgui.data.reading.record import Reading, Recordings
from mklgui.data.recordings import constants_from, join_recordings

PASTED = "Pasted data"
"""What stands for the file's name when the source is a paste."""
AUTOMATIC = ReadOptions()
Source = Path | str | tuple[Path, ...]
"""A file, pasted text, or several files."""


def read_dataset(
    path: str | Path | Sequence[str | Path],
    options: ReadOptions = AUTOMATIC,
    monitor: Monitor | None = None,
    *,
    inputs: Sequence[str] = (),
    growing: bool = False,
) -> Dataset:
    """Raises `Ambiguous` where the file can be read in several ways, and `Refusal` where in none.

    Several paths are recordings. `inputs` name the known inputs, as `column` does the series. A `growing`
    file is still being written, so a last line with no line end is left out.
    """
    source = Path(path) if isinstance(path, str | Path) else tuple(map(Path, path))
    return _finished(source, Reading(_name(source), options, monitor or Monitor(), inputs, growing)).result()


def read_pasted(text: str, options: ReadOptions = AUTOMATIC, monitor: Monitor | None = None) -> Dataset:
    return examine(text, options, monitor).result()


def examine(source: Source, options: ReadOptions = AUTOMATIC, monitor: Monitor | None = None) -> Reading:
    """Read as far as it will go, and keep what was learnt even if it is refused."""
    return _finished(source, Reading(_name(source), options, monitor or Monitor()))


def _name(source: Source) -> str:
    if isinstance(source, str):
        return PASTED
    if isinstance(source, tuple):
        return " and ".join([*map(_name, source[:1]), *[f"{len(source) - 1} more"] * (len(source) > 1)])
    # A name in an encoding that the system does not know must still be storable.
    return (source.name or str(source)).encode(errors="replace").decode()


def _finished(source: Source, reading: Reading) -> Reading:
    try:
        constants = constants_from(reading.options.constants)
        reading.inputs = [name for name in reading.inputs if name not in constants]
        data = join_recordings([_read(source, reading)], constants)
        options = reading.options.replace(column=data.preferred) if reading.inputs else reading.options
        origin = None if isinstance(source, tuple) else FileOrigin(file_name=reading.name, options=options)
        reading.outcome = data.replace(name=reading.name, origin=origin, notes=tuple(reading.notes))
    except Refusal as refusal:
        reading.outcome = refusal.with_traceback(None)
    return reading


def _read(source: Source, reading: Reading) -> Dataset:
    if isinstance(source, tuple):
        return _joined([(path, reading.part(_name(path))) for path in source], reading)
    try:
        return read_one(source, reading)
    except Recordings as several:
        option, *names = several.args
    return _joined([(source, reading.part(name, **{option: name})) for name in names], reading)


def _joined(parts: Sequence[tuple[Source, Reading]], reading: Reading) -> Dataset:
    datasets = []
    for source, part in parts:
        try:
            datasets.append(_read(source, part).replace(name=part.name, notes=tuple(part.notes)))
        except Refusal as refusal:
            refusal.args = (str(refusal) if part.name in str(refusal) else f"{part.name}: {refusal}",)
            raise
        finally:
            # The preview shows the part that was read last.
            reading.headings, reading.lines, reading.arrays = part.headings, part.lines, part.arrays
            reading.skipped, reading.found = part.skipped, part.found
            reading.offers = part.offers | reading.offers
    joined = join_recordings(datasets)
    reading.notes += joined.notes
    return joined
