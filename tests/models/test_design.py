import numpy as np
import pytest
from numpy.testing import assert_array_equal

from mklgui.core.errors import Refusal
from mklgui.data import Column, Dataset
from mklgui.models.design import design_matrix


def table(categories):
    columns = (
        Column(name="gain", values=[3, 4, 5]),
        Column(name="motor", values=[1, np.nan, 0], categories=categories),
    )
    return Dataset(name="rig", columns=columns, preferred="gain")


def test_categories_become_indicator_columns_and_gaps_stay_gaps():
    X, names = design_matrix(table(("A", "B")), ["motor", "gain"])
    assert names == ("motor = A", "motor = B", "gain")
    assert_array_equal(X, [[0, 1, 3], [np.nan, np.nan, 4], [1, 0, 5]])


def test_a_column_of_identifiers_is_refused():
    with pytest.raises(Refusal, match="motor has 500 categories"):
        design_matrix(table(tuple(map(str, range(500)))), ["motor"])
