"""A session stores each dataset once, and its experiments refer to them by position."""

from collections.abc import Collection, Iterable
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
        self.datasets = tuple(datasets)


def without_unused_text(data: Dataset, used: Collection[str]) -> Dataset:
    """Sessions are passed around, and such columns often hold people's names."""
    needed = {*used, *data.inputs, data.preferred}
    unused = [each.name for each in data.columns if each.categories and each.name not in needed]
    if not unused:
        return data
    note = f"The session does not keep text that no run used: {', '.join(unused)}."
    kept = tuple(each for each in data.columns if each.name not in unused)
    return data.replace(columns=kept, notes=(*data.notes, note))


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
