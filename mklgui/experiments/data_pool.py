"""A session stores each dataset once, and its experiments refer to them by position."""

from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import (
    BeforeValidator,
    SerializationInfo,
    SerializerFunctionWrapHandler,
    ValidationInfo,
    WithJsonSchema,
    WrapSerializer,
)

from mklgui.data import Dataset


class DataPool:
    """Passed to pydantic as the context of a load or a dump."""

    def __init__(self, datasets: Iterable[Dataset]) -> None:
        self.datasets = tuple(dict.fromkeys(datasets))


def _to_position(data: Dataset, dump: SerializerFunctionWrapHandler, info: SerializationInfo) -> Any:
    return info.context.datasets.index(data) if isinstance(info.context, DataPool) else dump(data)


def _from_position(value: Any, info: ValidationInfo) -> Any:
    if not isinstance(info.context, DataPool):
        return value
    if not isinstance(value, int) or not 0 <= value < len(info.context.datasets):
        raise ValueError("refers to a dataset that is not in the file")
    return info.context.datasets[value]


PooledDataset = Annotated[
    Dataset,
    BeforeValidator(_from_position),
    WrapSerializer(_to_position),
    WithJsonSchema({"type": "integer", "minimum": 0, "description": "A position in `datasets`"}),
]
