from datetime import datetime
from itertools import product

import numpy as np
import pytest

from mklgui.core.errors import Refusal
from mklgui.data import CalendarAxis, Dataset, Preparation

SERIES = np.exp(np.random.default_rng(0).normal(0.02, 0.1, (80, 2)).cumsum(axis=0))


@pytest.mark.parametrize(
    ("log", "difference", "detrend"), list(product([False, True], [0, 1, 12], [False, True]))
)
def test_a_perfect_forecast_comes_back_as_the_series(log, difference, detrend):
    transform = Preparation(log=log, difference=difference, detrend=detrend).learn(SERIES[:50])
    seen, rows = transform.apply(SERIES), np.arange(50, 80)
    hidden = np.r_[SERIES[:50], np.full((30, 2), np.nan)]
    assert np.isnan(seen).sum() == 2 * difference
    np.testing.assert_allclose(transform.restore(seen[50:], hidden, 50), SERIES[50:])
    np.testing.assert_allclose(transform.restore_each(seen[rows], SERIES, rows), SERIES[50:])


def test_a_difference_carries_on_from_the_last_value_before_a_gap():
    observed = np.array([[1.0], [4.0], [np.nan]])
    restored = Preparation(difference=1).learn(observed).restore(np.ones((2, 1)), observed, 3)
    assert restored.tolist() == [[5.0], [6.0]]


def test_the_trend_is_the_least_squares_line_of_the_training_rows():
    values = SERIES.copy()
    values[7] = np.nan
    rows = np.delete(np.arange(50), 7)
    trend = Preparation(detrend=True).learn(values[:50]).trend
    np.testing.assert_allclose(trend, np.polyfit(rows, values[rows], 1)[::-1])


def test_crop_and_downsample_keep_times_and_exponent_right():
    months = CalendarAxis(start=datetime(2020, 1, 31), period="month end")
    data = Dataset.from_array(np.arange(24.0)).replace(time=months, lyapunov_per_step=0.1)
    kept = Preparation(first=2, last=12, downsample=3).select(data)
    assert kept.column("x").values.tolist() == [1, 4, 7, 10]
    assert kept.time.labels([0, 1]) == ["2020-02-29", "2020-05-31"]
    assert kept.lyapunov_per_step == pytest.approx(0.3)


@pytest.mark.parametrize(
    ("choices", "setting"),
    [
        ({"first": 99}, "first"),
        ({"first": 9, "last": 3}, "last"),
        ({"log": True}, "log"),
        ({"difference": 24}, "difference"),
    ],
)
def test_impossible_steps_name_their_setting(choices, setting):
    preparation, data = Preparation(**choices), Dataset.from_array(np.arange(24.0))
    with pytest.raises(Refusal) as refused:
        preparation.learn(preparation.select(data).matrix(["x"]))
    assert refused.value.setting == setting
