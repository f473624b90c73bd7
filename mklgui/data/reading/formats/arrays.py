"""Arrays saved by numpy and MATLAB, and the table that any file of named arrays makes."""

import io
import math
import struct
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mklgui.core.errors import Refusal
from mklgui.data.reading.cells import Kind
from mklgui.data.reading.formats.base import Format, zip_members
from mklgui.data.reading.record import Reading, listed, quoted
from mklgui.data.reading.table import Field, Table, distinct_names
from mklgui.data.reading.time.times import step_setting
from mklgui.data.reading.words import names_time

Array = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Variable:
    name: str
    values: Any
    """An array, or something with a shape that loads as one."""
    unit: str = ""
    settings: Sequence[Sequence[str]] = ()

    @property
    def size(self) -> int:
        return math.prod(self.values.shape)


class Numpy(Format):
    label = "a numpy file"
    suffixes = ("npy", "npz")
    signatures = (b"\x93NUMPY",)

    def holds(self, raw: bytes, reading: Reading) -> bool:
        return super().holds(raw, reading) or {name[-4:] for name in zip_members(raw, reading)} == {".npy"}

    def read(self, raw: bytes, reading: Reading) -> Table:
        try:
            loaded = np.load(io.BytesIO(raw), allow_pickle=False)
            arrays = {"": loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
        except ValueError as error:
            raise Refusal(f"{reading.name} is damaged, or holds Python objects, not numbers.") from error
        return table_from_variables([*_leaves(arrays, reading)], reading)


class Matlab(Format):
    label = "a MATLAB file"
    suffixes = ("mat",)
    signatures = (b"MATLAB 5",)

    def holds(self, raw: bytes, reading: Reading) -> bool:
        # Version 4 has no signature.
        return super().holds(raw, reading) or (reading.name.lower().endswith(".mat") and 0 in raw[:4])

    def read(self, raw: bytes, reading: Reading) -> Table:
        from scipy.io import loadmat

        # Each compressed variable (type 15) begins with its full size.
        at, total, tag = 128, 0, struct.Struct(">II" if raw[126:128] == b"MI" else "<II")
        while raw.startswith(self.signatures) and at + 8 < len(raw):
            kind, size = tag.unpack_from(raw, at)
            if kind == 15:
                total += tag.unpack(zlib.decompressobj().decompress(raw[at + 8 : at + 1000], 8))[1]
            at += 8 + size
        reading.check_bytes(total, "unpacks to more")
        arrays: dict[str, Any] = loadmat(io.BytesIO(raw))  # type: ignore[arg-type]
        return table_from_variables([*_leaves(arrays, reading)], reading)


def matlab_object(name: str, kind: str, reading: Reading) -> Refusal:
    return Refusal(
        f"{reading.name} holds {name or 'a field'} as a MATLAB {kind}, which only MATLAB can read. "
        "Export it with writetable, or save plain arrays, with posixtime for dates."
    )


def _leaves(values: dict[str, Any], reading: Reading) -> Iterator[Variable]:
    """The arrays of numbers or dates, looking inside structures and cells."""
    for name, value in values.items():
        if type(value).__name__ == "MatlabOpaque":
            # Before SciPy 1.18, its name comes first, and the texts are bytes.
            *named, _, kind = (np.array(text).astype(str).item() for text in value[0].item()[:-1])
            if kind != "string":
                raise matlab_object(named[0] if named else name, kind, reading)
        elif not isinstance(value, np.ndarray) or name.startswith("__"):
            continue
        elif parts := value.dtype.names:
            yield from _leaves({f"{name}.{part}".lstrip("."): value[part] for part in parts}, reading)
        elif value.dtype == object:
            cells = enumerate(value.flat[:1000], 1)
            yield from _leaves({name + f"{{{i}}}" * (value.size > 1): cell for i, cell in cells}, reading)
        elif value.dtype.kind in "fiubcM":
            yield Variable(name, value)


def table_from_variables(variables: Sequence[Variable], reading: Reading) -> Table:
    chosen, rows = _choose({each.name: each for each in variables if each.size > 1}, reading)
    reading.check_size(rows, sum(each.size for each in chosen) // rows)
    columns = [column for each in chosen for column in _columns(each, rows, reading)]
    reading.headings = names = distinct_names([name for name, _, _ in columns], len(columns))
    reading.place, reading.arrays = "row", [cells for _, cells, _ in columns]
    settings = [[v.name, str(np.asarray(v.values).item()), v.unit] for v in variables if v.size == 1]
    fields = [_field(i + 1, names[i], cells, unit) for i, (_, cells, unit) in enumerate(columns)]
    table = Table(fields, np.arange(1, len(fields[0].cells) + 1), [*chosen[-1].settings, *settings])
    return table.take(slice((reading.options.first_line or 1) - 1, reading.options.last_line))


def _choose(arrays: dict[str, Variable], reading: Reading) -> tuple[list[Variable], int]:
    """The variable asked for, with its times, or else all that are sampled alike; and their length."""
    if not arrays:
        raise reading.no_numbers()
    sheet = "" if "sheet" in reading.found else reading.options.sheet
    reading.offers.setdefault("sheet", tuple(arrays))
    if sheet and sheet not in arrays:
        raise Refusal(f"There is no variable {quoted(sheet)}, only {listed(list(arrays))}.", "sheet")
    times = {name: each.size for name, each in arrays.items() if names_time(name.rpartition(".")[2])}
    shapes = {name: each.values.shape for name, each in arrays.items()}
    lengths = {name: max({*shape} & {*times.values()} or shape) for name, shape in shapes.items()}
    sampling = {name: (lengths[name], step_setting(each.settings)) for name, each in arrays.items()}
    wanted = sheet or (reading.options.column if reading.options.column in arrays else "")
    rows, step = sampling[wanted or max(arrays, key=lambda name: (lengths[name], name not in times))]
    others = [name for name in arrays if sampling[name] != (rows, step) and times.get(name) != rows]
    if not wanted and any(lengths[name] > 20 for name in others):
        raise reading.ask("The variables differ in length or in step.", "sheet", arrays)
    if others and not sheet:
        reading.note(f"Left out the variables of another length or step: {listed(others)}.")
    kept = (name for name in arrays if name not in others and (sheet in ("", name) or name in times))
    return [arrays[name] for name in kept], rows


def _columns(variable: Variable, rows: int, reading: Reading) -> list[tuple[str, Array, str]]:
    name, array, layout = variable.name, np.asarray(variable.values).squeeze(), reading.options.layout
    if array.ndim > 2:
        raise Refusal(f"{name or 'The array'} has shape {array.shape}. Save it with one or two dimensions.")
    if array.ndim == 2 and (layout == "rows" or (layout == "auto" and len(array) != rows)):
        reading.note(f"Each row of {name or 'the array'} was read as a column.")
        array = array.T
    names = [name] if array.ndim == 1 else [name and f"{name} {i + 1}" for i in range(array.shape[1])]
    table, named = np.atleast_2d(array.T), list(enumerate(names))
    parts = {" real": np.real, " imaginary": np.imag} if array.dtype.kind == "c" else {"": np.asarray}
    return [(name + part, take(table[i]), variable.unit) for part, take in parts.items() for i, name in named]


def _field(number: int, name: str, cells: Array, unit: str) -> Field:
    if cells.dtype.kind == "M":
        return Field(number, name, Kind.DATE, cells)
    values = cells.astype(np.float64)
    unreadable = {int(row) + 1: str(values[row]) for row in np.flatnonzero(np.isinf(values))}
    return Field(number, name, Kind.NUMBER, np.where(np.isinf(values), np.nan, values), (unit,), unreadable)
