"""The groups of an HDF5 or TDMS file."""

from collections.abc import Sequence
from dataclasses import replace

from mklgui.data.reading.formats.arrays import Variable
from mklgui.data.reading.record import Reading, Recordings


def in_one_group(grouped: Sequence[tuple[str, Variable]], reading: Reading) -> list[Variable]:
    """Groups that repeat each other's names are like sheets, such as one for each trial. Others only sort."""
    series = [(group, each.name) for group, each in grouped if each.size > 1]
    names = [name for _, name in series]
    sheets = list(dict.fromkeys(group or "/" for group, name in series if names.count(name) > 1))
    if not sheets:
        return [each for _, each in grouped]
    wanted = reading.options.sheet
    reading.offers["sheet"] = (*sheets, "all")
    if wanted == "all" and wanted not in sheets:
        raise Recordings("sheet", *sheets)
    if wanted in sheets:
        reading.found["sheet"] = wanted
        return [each for group, each in grouped if (group or "/") == wanted or (group or "/") not in sheets]
    paths = [replace(each, name=f"{group}/{each.name}") for group, each in grouped]
    if wanted in (each.name for each in paths):
        return paths
    raise reading.ask(f"{len(sheets)} groups hold data.", "sheet", reading.offers["sheet"])
