"""HDF5, and so MATLAB 7.3 and NetCDF-4; and classic NetCDF, which follows the same CF conventions."""

import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from mklgui.data.reading.formats.arrays import Array, Variable, matlab_object, table_from_variables
from mklgui.data.reading.formats.base import Format
from mklgui.data.reading.formats.groups import in_one_group
from mklgui.data.reading.record import Reading, quoted
from mklgui.data.reading.table import Table
from mklgui.data.reading.words import TIME_UNITS, names_time
from mklgui.data.time_axis import SECONDS_IN

_SIGNATURE = b"\x89HDF\r\n\x1a\n"
_REAL_CALENDARS = ("standard", "gregorian", "proleptic_gregorian")
_NETCDF_FILL = 9.969209968386869e36


class Hdf5(Format):
    label = "an HDF5 file"
    suffixes = ("h5", "hdf5", "hdf", "nc")
    signatures = (_SIGNATURE, b"MATLAB 7.3")

    def read(self, raw: bytes, reading: Reading) -> Table:
        import h5py

        with h5py.File(io.BytesIO(raw)) as file:
            # Links to other files are not visited.
            nodes: list[Any] = []
            file.visititems(lambda path, node: None if path.startswith("#") else nodes.append(node))
            found = [
                (node.parent.name.strip("/"), each)
                for node in nodes
                if isinstance(node, h5py.Dataset)
                for each in _variables(node, reading)
            ]
            return table_from_variables(in_one_group(found, reading), reading)


class NetCdf3(Format):
    label = "a NetCDF file"
    suffixes = ("nc", "cdf")
    signatures = (b"CDF\x01", b"CDF\x02")

    def read(self, raw: bytes, reading: Reading) -> Table:
        from scipy.io import netcdf_file

        with netcdf_file(io.BytesIO(raw)) as file:
            variables = [
                _variable(
                    name, each.data, _plain(vars(each)["_attributes"]), _plain(vars(file)["_attributes"])
                )
                for name, each in file.variables.items()
                if each.data.dtype.kind in "fiu" and not _is_only_a_scale(name, name in file.dimensions)
            ]
        return table_from_variables(variables, reading)


def _variables(node: Any, reading: Reading) -> Iterator[Variable]:
    name, own = node.name.rpartition("/")[2], _plain(node.attrs)
    if "MATLAB_object_decode" in own and own.get("MATLAB_class") != "string":
        raise matlab_object(name, own.get("MATLAB_class", "object"), reading)
    is_placeholder = "not a netCDF variable" in str(own.get("NAME")) or "MATLAB_empty" in own
    is_text = own.get("MATLAB_class") in ("char", "string")
    if not node.size or is_placeholder or is_text or _is_only_a_scale(name, node.is_scale):
        return
    if node.external or node.is_virtual:
        reading.note(f"Left out {quoted(name)}, whose values are in other files.")
        return
    inherited = _plain(node.file.attrs) | _plain(node.parent.attrs)
    for part in node.dtype.names or [""]:
        if (node.dtype[part] if part else node.dtype).kind in "fiubc":
            yield _variable(part or name, _Stored(node, part, "MATLAB_class" in own), own, inherited)


def _is_only_a_scale(name: str, is_coordinate: bool) -> bool:
    """Latitudes, depths and the bounds of cells are no series."""
    return (is_coordinate and not names_time(name) and name != "T") or name.endswith(("_bnds", "_bounds"))


def _plain(attributes: Mapping[str, Any]) -> dict[str, Any]:
    """Those that are one number or one text."""
    single = {key: np.asarray(attributes[key]) for key in attributes if not key.endswith("_LIST")}
    items = {key: value.item() for key, value in single.items() if value.size == 1}
    return {
        key: value.decode(errors="replace") if isinstance(value, bytes) else value
        for key, value in items.items()
    }


def _variable(name: str, stored: Any, own: dict[str, Any], inherited: dict[str, Any]) -> Variable:
    given = {key.casefold(): value for key, value in own.items()}
    unit = str(given.get("units", given.get("unit", "")))
    settings = tuple((key, str(value)) for key, value in (*own.items(), *inherited.items()))
    is_real_time = " since " in unit and str(given.get("calendar", "standard")).lower() in _REAL_CALENDARS
    values = _Unpacked(stored, given, unit if is_real_time else "")
    return Variable(name, values, unit.partition(" since ")[0], settings)


@dataclass(frozen=True)
class _Stored:
    """An array that stays in the file until it is chosen, since a small file can declare a vast one."""

    node: Any
    part: str
    is_matlab: bool

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.node.shape[:: -1 if self.is_matlab else 1])

    def __array__(self, dtype: Any = None, copy: Any = None) -> Array:
        values = np.asarray(self.node[self.part] if self.part else self.node[()])
        return values.T if self.is_matlab else values


@dataclass(frozen=True)
class _Unpacked:
    """By the CF conventions: fill values are gaps, packed values are scaled, and times count from a date."""

    stored: Any
    given: dict[str, Any]
    time_unit: str

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.stored.shape)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Array:
        import pandas as pd

        values, given = np.asarray(self.stored), self.given
        if values.dtype.kind == "c":
            return values
        marks = [
            _NETCDF_FILL,
            *(
                given[key]
                for key in ("_fillvalue", "missing_value")
                if isinstance(given.get(key), int | float)
            ),
        ]
        if values.dtype == np.float32:
            marks = np.array(marks, np.float32).tolist()
        values = np.where(np.isin(values, marks), np.nan, values.astype(np.float64))
        values = values * given.get("scale_factor", 1.0) + given.get("add_offset", 0.0)
        word, _, epoch = self.time_unit.partition(" since ")
        unit = TIME_UNITS.get(word.lower(), "")
        start = pd.to_datetime(epoch, utc=True, errors="coerce") if re.match(r"\d{4}-", epoch) else None
        # Months and years have no one length, and earlier dates may be Julian, so those stay numbers.
        if unit in ("", "month", "year") or start is None or pd.isna(start) or start.year < 1583:
            return np.asarray(values)
        micros = np.rint(values * SECONDS_IN[unit] * 1e6).astype("m8[us]")
        return np.asarray(start.tz_localize(None).to_datetime64().astype("M8[us]") + micros)
