"""Arrays saved by numpy and MATLAB."""

import io
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mklgui.core.errors import Refusal
from mklgui.data.reading.cells import Kind
from mklgui.data.reading.layout.separators import no_numbers
from mklgui.data.reading.record import PreviewLine, Reading, listed, quoted
from mklgui.data.reading.table import Field, Table, distinct_names

Array = NDArray[Any]


def table_from_arrays(raw: bytes, reading: Reading) -> Table:
    try:
        variables = dict(pair for name, array in _load(raw).items() for pair in _leaves(name, array))
    except Exception as error:  # A damaged file fails in many different ways inside these libraries.
        raise Refusal(
            f"{reading.name} could not be read. It is damaged, or holds Python objects instead of numbers."
        ) from error
    settings = [[name, str(array.item())] for name, array in variables.items() if array.size == 1]
    arrays = _choose({name: array for name, array in variables.items() if array.size > 1}, reading)
    named = [pair for name, array in arrays.items() for pair in _columns(name, array, reading)]
    reading.headings = names = distinct_names([name for name, _ in named], len(named))
    reading.place, rows = "row", len(named[0][1])
    reading.check_size(rows, len(named))
    reading.preview = [
        PreviewLine(row + 1, "data", [str(cells[row]) for _, cells in named]) for row in range(min(rows, 200))
    ]
    fields = [_field(i + 1, names[i], cells) for i, (_, cells) in enumerate(named)]
    kept = slice((reading.options.first_line or 1) - 1, reading.options.last_line)
    return Table(fields, np.arange(1, rows + 1), settings).take(kept)


def _load(raw: bytes) -> dict[str, Any]:
    if raw.startswith((b"\x93NUMPY", b"PK")):
        loaded = np.load(io.BytesIO(raw), allow_pickle=False)
        return {"": loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
    from scipy.io import loadmat

    variables = loadmat(io.BytesIO(raw))  # type: ignore[arg-type]
    return {name: value for name, value in variables.items() if not name.startswith("__")}


def _leaves(name: str, value: Any) -> Iterator[tuple[str, Array]]:
    """The arrays of numbers or dates in a variable, looking inside structures and cells."""
    if not isinstance(value, np.ndarray):
        return
    if value.dtype.names:
        for part in value.dtype.names:
            yield from _leaves(f"{name}.{part}".lstrip("."), value[part])
    elif value.dtype == object:
        for index, item in enumerate(value.flat[:1000], 1):
            yield from _leaves(name if value.size == 1 else f"{name}{{{index}}}", item)
    elif value.dtype.kind in "fiubcM":
        yield name, value.squeeze()


def _choose(arrays: dict[str, Array], reading: Reading) -> dict[str, Array]:
    """The variable asked for; otherwise all of them, if they are of one length."""
    if not arrays:
        raise no_numbers(reading)
    if len(arrays) > 1:
        reading.offers["sheet"] = tuple(arrays)
    wanted = reading.options.sheet or (reading.options.column if reading.options.column in arrays else "")
    if wanted and wanted not in arrays:
        raise Refusal(f"There is no variable {quoted(wanted)}, only {listed(list(arrays))}.", "sheet")
    lengths = {name: max(array.shape) for name, array in arrays.items()}
    length = lengths[wanted] if wanted else max(lengths.values())
    if reading.options.sheet:
        return {wanted: arrays[wanted]}
    others = [name for name in arrays if lengths[name] != length]
    if not wanted and any(lengths[name] > 20 for name in others):
        raise reading.ask("The variables differ in length.", "sheet", arrays)
    if others:
        reading.note(f"Left out the variables of another length: {listed(others)}.")
    return {name: array for name, array in arrays.items() if name not in others}


def _columns(name: str, array: Array, reading: Reading) -> list[tuple[str, Array]]:
    if array.ndim > 2:
        raise Refusal(f"{name or 'The array'} has shape {array.shape}. Save it with one or two dimensions.")
    if array.dtype.kind == "c":
        parts = {"real": array.real, "imaginary": array.imag}
        return [pair for part in parts for pair in _columns(f"{name} {part}".strip(), parts[part], reading)]
    if array.ndim == 1:
        return [(name, array)]
    layout = reading.options.layout
    if layout == "rows" or (layout == "auto" and array.shape[1] > array.shape[0]):
        reading.note(f"Each row of {name or 'the array'} was read as a column.")
        array = array.T
    reading.check_size(*array.shape)
    return [(name and f"{name} {i}", column) for i, column in enumerate(array.T, 1)]


def _field(number: int, name: str, cells: Array) -> Field:
    if cells.dtype.kind == "M":
        return Field(number, name, Kind.DATE, np.datetime_as_string(cells.astype("M8[us]")).astype(object))
    values = cells.astype(np.float64)
    infinite = np.flatnonzero(np.isinf(values))
    unreadable = {int(row) + 1: str(values[row]) for row in infinite}
    values[infinite] = np.nan
    return Field(number, name, Kind.NUMBER, values, unreadable=unreadable)
