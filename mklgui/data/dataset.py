"""A series or a table in memory."""

from collections.abc import Sequence

import numpy as np

from mklgui.core.arrays import Floats, StoredFloats
from mklgui.core.errors import Refusal
from mklgui.core.spec import Spec


class Column(Spec):
    name: str
    values: StoredFloats
    """NaN marks a gap. In a categorical column these are positions in `categories`."""
    unit: str = ""
    categories: tuple[str, ...] = ()


class Dataset(Spec):
    name: str
    columns: tuple[Column, ...]
    preferred: str
    """The column to forecast unless the user names another."""
    notes: tuple[str, ...] = ()
    lyapunov_per_step: float | None = None

    def __len__(self) -> int:
        return len(self.columns[0].values)

    def column(self, name: str) -> Column:
        for column in self.columns:
            if column.name == name:
                return column
        known = ", ".join(column.name for column in self.columns)
        raise Refusal(f"{self.name} has no column named {name!r}. Its columns are {known}.", "columns")

    def matrix(self, names: Sequence[str]) -> Floats:
        """The named columns side by side, with shape (rows, len(names))."""
        return np.column_stack([self.column(name).values for name in names])
