import numpy as np
import pytest

from mklgui.core.errors import Refusal
from mklgui.data import Column, Dataset
from mklgui.experiments import Experiment, TableTask, run


@pytest.fixture
def table():
    x = np.linspace(0, 3, 30)
    group = np.arange(30) % 2
    y = np.sin(x) + 2 * group
    y[4] = np.nan
    columns = (
        Column(name="x", values=x),
        Column(name="group", values=group, categories=("a", "b")),
        Column(name="y", values=y),
        Column(name="sine", values=np.sin(x)),
    )
    return Dataset(name="Table", columns=columns, preferred="y")


def test_categories_are_inputs_and_incomplete_rows_are_reported(table):
    result = run(Experiment(data=table, task=TableTask(inputs=("x", "group"), target="y")))
    assert 4 not in result.rows
    assert np.abs(result.validation.predicted - result.actual).max() < 0.2
    assert any("left out (1 " in note for note in result.notes)


def test_one_input_gives_a_fitted_curve(table):
    along, fitted = run(Experiment(data=table, task=TableTask(inputs=("x",), target="sine"))).curve.T
    np.testing.assert_allclose(fitted, np.sin(along), atol=0.02)


@pytest.mark.parametrize(("target", "message"), [("group", "holds text"), ("x", "cannot be an input too")])
def test_an_unusable_target_is_refused(table, target, message):
    with pytest.raises(Refusal, match=message):
        run(Experiment(data=table, task=TableTask(inputs=("x",), target=target)))


@pytest.mark.parametrize("size", [1e200, 1e-200])
def test_a_target_whose_errors_cannot_be_squared_is_refused(size):
    data = Dataset.from_array(np.random.default_rng(0).random((10, 2)) * [1, size])
    with pytest.raises(Refusal, match="x2 is too large or too small"):
        run(Experiment(data=data, task=TableTask(inputs=("x1",), target="x2")))
