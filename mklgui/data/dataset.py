"""A series or a table in memory."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import model_validator

from mklgui.core.arrays import Floats, StoredFloats
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.core.spec import Spec
from mklgui.data.options import FileOrigin
from mklgui.data.simulation import Sampling
from mklgui.data.time_axis import StepAxis, TimeAxis


class Column(Spec):
    name: str
    values: StoredFloats
    """NaN marks a gap. In a categorical column these are positions in `categories`."""
    unit: str = ""
    categories: tuple[str, ...] = ()


class Simulation(Sampling):
    # It makes a dataset, and a dataset names the simulation that made it, so the two share a file.
    def generate(self, monitor: Monitor | None = None) -> "Dataset":
        samples, names = self.sample(monitor or Monitor()), self.system.coordinates
        return Dataset(
            name=self.system.label,
            columns=tuple(Column(name=name, values=samples.states[:, i]) for i, name in enumerate(names)),
            preferred=names[0],
            time=samples.time,
            origin=self,
            notes=samples.notes,
            lyapunov_per_step=samples.lyapunov_per_step,
        )


class Dataset(Spec):
    """Columns of equal length. The rows of a series are evenly spaced in time; an absent row is NaN."""

    name: str
    columns: tuple[Column, ...]
    preferred: str
    """The column to forecast unless the user names another."""
    time: TimeAxis = StepAxis()
    origin: Simulation | FileOrigin | None = None
    notes: tuple[str, ...] = ()
    lyapunov_per_step: float | None = None

    @model_validator(mode="after")
    def _is_a_table(self) -> Self:
        shapes = {column.values.shape for column in self.columns}
        if len(shapes) != 1 or len(shapes.pop()) != 1:
            raise ValueError("a dataset needs one or more columns of equal length")
        if self.preferred not in self.names:
            raise ValueError(f"there is no column named {self.preferred!r}")
        return self

    @classmethod
    def from_array(
        cls, values: ArrayLike, name: str = "Series", columns: Sequence[str] | None = None
    ) -> Self:
        """From values of shape (rows,) or (rows, channels). The first channel is the preferred one."""
        table = np.asarray(values, np.float64)
        if table.ndim not in (1, 2) or not table.size:
            raise Refusal(f"A series has shape (rows,) or (rows, channels), not {table.shape}.")
        channels = table.reshape(len(table), -1).T
        if columns is None:
            columns = ["x"] if len(channels) == 1 else [f"x{i + 1}" for i in range(len(channels))]
        if len(columns) != len(channels):
            raise Refusal(f"There are {len(channels)} channels but {len(columns)} names.")
        made = tuple(Column(name=n, values=v) for n, v in zip(columns, channels, strict=True))
        return cls(name=name, columns=made, preferred=columns[0])

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    def __len__(self) -> int:
        return len(self.columns[0].values)

    def column(self, name: str) -> Column:
        for column in self.columns:
            if column.name == name:
                return column
        known = ", ".join(self.names)
        raise Refusal(f"{self.name} has no column named {name!r}. Its columns are {known}.", "columns")

    def matrix(self, names: Sequence[str]) -> Floats:
        """The named columns side by side, with shape (rows, len(names))."""
        return np.column_stack([self.column(name).values for name in names])
