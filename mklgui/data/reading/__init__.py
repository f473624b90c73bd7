"""From a file as people really save it to a dataset, with every choice noted and open to override.

A format makes a `Table` of the bytes, with `layout` for a text or a sheet. `series` makes a `Dataset` of the
table, with `time` for its axis. They are imported on first use, to keep start-up quick.
"""

from pathlib import Path

from mklgui.data.dataset import Dataset
from mklgui.data.reading.record import Reading


def read_one(source: Path | str, reading: Reading) -> Dataset:
    from mklgui.data.reading.formats import table_from
    from mklgui.data.reading.series import dataset_from

    return dataset_from(table_from(source, reading), reading)


def file_suffixes() -> list[str]:
    from mklgui.data.reading.formats import FORMATS

    return sorted({suffix for each in FORMATS for suffix in each.suffixes})
