"""Numpy arrays as fields of a specification: read-only in memory, exact in JSON."""

import base64
import sys
import zlib
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic_core import core_schema

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

LARGEST_TO_SQUARE = 1e145
"""Sums of squares overflow beyond this, and vanish under its reciprocal."""


def with_gaps(values: ArrayLike) -> NDArray[Any]:
    """A caller's values as an array, with NaN for each that is masked or that pandas marks as missing."""
    if isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), np.nan, values.data)
    array = np.asarray(values)
    if array.dtype == object and (pandas := sys.modules.get("pandas")):
        return np.where(pandas.isna(array), np.nan, array)
    return array


@dataclass(frozen=True)
class _Stored:
    """Base64 keeps every bit and every NaN, and is far quicker than decimal text for long series."""

    dtype: str

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> core_schema.CoreSchema:
        return core_schema.no_info_plain_validator_function(
            self._load,
            serialization=core_schema.plain_serializer_function_ser_schema(self._dump, when_used="json"),
        )

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> dict[str, Any]:
        return {
            "type": "object",
            "description": f"An array in row-major order, of numpy type {self.dtype}",
            "properties": {
                "shape": {"type": "array", "items": {"type": "integer", "minimum": 0}},
                "base64": {"type": "string"},
                "crc32": {"type": "integer"},
            },
            "required": ["shape", "base64", "crc32"],
            "additionalProperties": False,
        }

    def _load(self, value: Any) -> NDArray[Any]:
        try:
            if isinstance(value, dict):
                raw = base64.b64decode(value["base64"], validate=True)
                if zlib.crc32(raw) != value["crc32"]:
                    raise ValueError("the numbers do not match their checksum")
                return np.frombuffer(raw, self.dtype).reshape(value["shape"])
            array = np.asarray(value, self.dtype)
        except (KeyError, TypeError) as error:
            raise ValueError("not an array of numbers") from error
        # A read-only view can still change with the array that it looks at.
        owner = array.base if isinstance(array.base, np.ndarray) else array
        if array.flags.writeable or owner.flags.writeable or not array.flags.c_contiguous:
            # One memory order, so that a model predicts the same bits before and after it is saved.
            array = array.copy()
            array.flags.writeable = False
        return array

    def _dump(self, array: NDArray[Any]) -> dict[str, Any]:
        raw = array.tobytes()
        return {
            "shape": list(array.shape),
            "base64": base64.b64encode(raw).decode(),
            "crc32": zlib.crc32(raw),
        }


StoredFloats = Annotated[Floats, _Stored("<f8")]
StoredIntegers = Annotated[Integers, _Stored("<i8")]
