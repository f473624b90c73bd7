import numpy as np
import pytest

from mklgui.data import EXAMPLES, SYSTEM_PRESETS, Dataset
from mklgui.experiments import Experiment, run, starting_point


@pytest.mark.parametrize("title", SYSTEM_PRESETS)
def test_clean_systems_start_no_worse_than_with_the_papers_settings(title):
    data = SYSTEM_PRESETS[title].replace(length=800).generate()
    ours, papers = (
        run(each, draft=True).direct.score.rmse for each in (starting_point(data), Experiment.on(data))
    )
    assert ours < 1.01 * papers


def test_a_first_run_on_a_noisy_series_beats_persistence():
    direct = run(starting_point(EXAMPLES["Yearly sunspots"]())).direct
    assert direct.score.rmse < 0.8 * direct.persistence.rmse


def test_the_test_part_has_no_say():
    values = np.sin(np.arange(200) / 4)
    values[150:] = 100 * np.random.default_rng(0).normal(size=50)
    data = Dataset.from_array(values)
    assert starting_point(data) == Experiment.on(data)


@pytest.mark.parametrize("values", [np.full(100, 3.5), np.arange(5.0), np.full(50, np.nan)])
def test_a_hopeless_series_is_left_for_the_run_to_refuse(values):
    data = Dataset.from_array(values)
    assert starting_point(data) == Experiment.on(data)
