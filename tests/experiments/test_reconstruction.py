import numpy as np
import pytest

from mklgui.data import Henon, Simulation
from mklgui.experiments import Experiment, Prediction, SeriesTask, run
from mklgui.experiments.evaluation import SplitSeries
from mklgui.experiments.reconstruction import reconstruct_states

LORENZ = Simulation(length=1000).generate()


def along_the_truth(data, *columns):
    series = SplitSeries.of(Experiment(data=data, task=SeriesTask(columns=columns)))
    truth = Prediction(label="", start=series.split, values=series.record.values[series.split :])
    return reconstruct_states(series, truth)


@pytest.mark.parametrize("columns", [("x",), ("z", "y")])
def test_a_perfect_run_gives_the_true_states(columns):
    errors = along_the_truth(LORENZ, *columns) - LORENZ.matrix("xyz")[750:]
    assert np.sqrt(np.mean(errors**2)) < 0.2


def test_nothing_is_reconstructed_where_it_cannot_or_need_not_be():
    assert along_the_truth(LORENZ, "z") is None
    assert along_the_truth(LORENZ, "x", "y", "z") is None
    assert along_the_truth(Simulation(length=60).generate(), "x") is None
    assert along_the_truth(Simulation(system=Henon(), length=200).generate(), "x") is None


def test_the_test_part_does_not_reach_the_states():
    spoiled = tuple(
        each.replace(values=np.append(each.values[:750], each.values[:250])) for each in LORENZ.columns
    )
    first, second = (
        run(Experiment.on(data, method="persistence")).states
        for data in (LORENZ, LORENZ.replace(columns=spoiled))
    )
    assert first.shape == (166, 3)
    np.testing.assert_array_equal(first, second)
