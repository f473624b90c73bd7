"""A table's columns as a matrix of numbers."""

from collections.abc import Sequence

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.data import Dataset

MOST_CATEGORIES = 100


def design_matrix(dataset: Dataset, inputs: Sequence[str]) -> tuple[Floats, tuple[str, ...]]:
    """The inputs and their names. A categorical column becomes one 0-or-1 column for each category.

    A missing value is NaN in every column that it touches.
    """
    columns: list[Floats] = []
    names: list[str] = []
    for column in map(dataset.column, inputs):
        if not column.categories:
            columns.append(column.values)
            names.append(column.name)
        elif len(column.categories) > MOST_CATEGORIES:
            raise Refusal(
                f"{column.name} has {len(column.categories)} categories, and the limit is {MOST_CATEGORIES}. "
                "Leave it out of the inputs.",
                "inputs",
            )
        for position, category in enumerate(column.categories):
            columns.append(np.where(np.isnan(column.values), np.nan, column.values == position))
            names.append(f"{column.name} = {category}")
    return np.column_stack(columns), tuple(names)


def design_sources(dataset: Dataset, inputs: Sequence[str]) -> list[str]:
    """The input that each column of the design matrix comes from."""
    return [name for name in inputs for _ in dataset.column(name).categories or [name]]
