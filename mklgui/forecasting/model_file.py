"""The model file: one fitted model and the rows that it learned from, as JSON."""

from contextlib import suppress
from pathlib import Path
from typing import Any, Final, Literal, Self

import numpy as np

from mklgui import __version__
from mklgui.core.documents import read_document, refusing_damage
from mklgui.core.files import write_atomically
from mklgui.core.spec import Spec
from mklgui.data import Dataset
from mklgui.forecasting.arguments import Given, record_of
from mklgui.forecasting.model import Model

MODEL_FORMAT: Final = {"mklgui-model": 1}


class PandasIndex(Spec):
    """What is needed to give a pandas user a forecast's times."""

    name: str | None = None
    dtype: str

    @classmethod
    def of(cls, given: Given) -> Self:
        from pandas.api.types import pandas_dtype

        times = given.next_times(1)
        try:
            dtype = pandas_dtype(str(times.dtype))
        except (TypeError, ValueError):
            # A zone with no name, such as one read from a file, falls back on its offset.
            dtype = pandas_dtype("datetime64[us]")
        return cls(name=None if times.name is None else str(times.name), dtype=str(dtype))

    def empty_series(self) -> Any:
        import pandas as pd

        return pd.Series(index=pd.Index([], dtype=self.dtype, name=self.name), dtype=float)


class ModelFile(Spec):
    """A fitted mklgui model."""

    format: Literal["mklgui-model"] = "mklgui-model"
    version: Literal[1] = 1
    written_by: str = f"mklgui {__version__}"
    data: Dataset
    """Only the columns that are forecast, and then `data.inputs`. Forecasts and updates carry on from it."""
    flat: bool
    """Whether forecasts have no axis of channels."""
    index: PandasIndex | None = None
    """None for a model of bare arrays, whose columns go by position."""
    model: Model

    @classmethod
    def of(cls, model: Model, given: Given) -> Self:
        names = given.names + given.input_names
        data = given.data.replace(
            columns=tuple(map(given.data.column, names)), preferred=names[0], inputs=given.input_names
        )
        index = None if given.index is None else PandasIndex.of(given)
        return cls(data=data.replace(origin=None, notes=()), flat=given.flat, index=index, model=model)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(name for name in self.data.names if name not in self.data.inputs)

    @property
    def given(self) -> Given:
        index = self.index and self.index.empty_series()
        return Given(self.data, self.columns, self.data.inputs, self.flat, index)

    def save(self, path: str | Path) -> None:
        write_atomically(path, self.model_dump_json(indent=1))

    @classmethod
    def load(cls, path: str | Path) -> Self:
        return cls.read(read_document(Path(path), MODEL_FORMAT), Path(path))

    @classmethod
    def read(cls, document: dict[str, Any], path: Path) -> Self:
        with refusing_damage(path, "the top"):
            saved = cls.model_validate(document)
            # Only a trial shows whether all the parts fit together.
            record = record_of(saved.data, saved.columns, saved.data.inputs)
            inputs = np.tile(saved.model.input_extent[0], (2, 1))
            forecast = saved.model.forecast(record, 2, inputs)
            if forecast.lower.shape != (2, len(saved.columns)) or not saved.model.report().title:
                raise ValueError("the model does not suit its columns")
        return saved


def is_model_file(path: Path) -> bool:
    """By how it begins, so that a session need not be read twice."""
    with suppress(OSError), path.open("rb") as file:
        return b'"mklgui-model"' in file.read(100)
    return False
