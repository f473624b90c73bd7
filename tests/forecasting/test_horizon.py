"""Bands, scores and the sentence, against closed forms."""

import numpy as np
import pytest
from scipy.stats import norm

from mklgui.data import StepAxis
from mklgui.forecasting import Forecaster, HorizonErrors, Record, Seasonal, Skill, reliability_sentence
from mklgui.forecasting.backtest import crps
from mklgui.forecasting.folds import choose_origins
from mklgui.forecasting.horizon import steps_past_brief_misses

NOISE = np.random.default_rng(0).standard_normal(6000)


def errors_of(deviations, runs=2000):
    rng = np.random.default_rng(0)
    actual = rng.standard_normal((runs, len(deviations), 1))
    misses = np.asarray(deviations)[:, None] * rng.standard_normal(actual.shape)
    return HorizonErrors.from_runs(actual + misses, actual, Record.of(actual.reshape(-1, 1)))


def test_the_crps_of_a_normal_cloud_is_its_closed_form():
    actual = np.array([0.0, 1.0, -2.5])
    expected = actual * (2 * norm.cdf(actual) - 1) + 2 * norm.pdf(actual) - 1 / np.sqrt(np.pi)
    clouds = np.random.default_rng(0).standard_normal((20_000, 4, 3))
    assert crps(clouds, actual[None]).mean(axis=0) == pytest.approx(expected, rel=0.03)


def test_a_random_walks_band_grows_as_a_square_root_past_what_was_measured():
    forecast = Forecaster(method="persistence").fit(NOISE.cumsum()).forecast(2000)
    widths = (forecast.upper - forecast.lower)[[3, 199, 1999]]
    assert widths == pytest.approx(2 * 1.645 * np.sqrt([4, 200, 2000]), rel=0.3)


@pytest.mark.parametrize("level", [0.5, 0.9, 0.95])
def test_an_autoregressions_band_is_its_closed_form(level):
    series = [0.0]
    for shock in NOISE:
        series.append(0.8 * series[-1] + shock)
    forecast = Forecaster(method="autoregression").fit(series).forecast(30, level=level)
    deviations = np.sqrt(np.cumsum(0.64 ** np.arange(30)))
    ratios = (forecast.upper - forecast.lower) / (2 * norm.ppf(0.5 + level / 2) * deviations)
    assert ratios[[0, 3, 29]] == pytest.approx(1, abs=0.2)
    assert np.array_equal(forecast.paths[0], forecast.mean)


def test_the_band_follows_the_state():
    series = [0.0]
    for shock in NOISE:
        series.append(0.8 * series[-1] + shock * (1.0 if series[-1] > 0 else 0.2))
    forecaster = Forecaster(method="autoregression").fit(series)
    calm, stormy = (forecaster.forecast(1, history=np.full(100, level)) for level in (-1.0, 1.0))
    assert stormy.upper - stormy.lower > 3 * (calm.upper - calm.lower)


def test_a_season_longer_than_the_runs_is_not_taken_for_wandering():
    values = np.sin(2 * np.pi * np.arange(3000) / 365) + 0.3 * NOISE[:3000]
    assert Forecaster(method=Seasonal(period=365)).fit(values).forecast(2000).upper.max() < 3.5


def test_the_band_of_counts_is_never_negative():
    counts = np.random.default_rng(0).poisson(1.0, 500)
    assert Forecaster(method="autoregression").fit(counts).forecast(30).lower.min() == 0


def test_origins_follow_a_complete_window():
    values = np.ones((20, 1))
    values[9] = np.nan
    assert choose_origins(Record.of(values), 3, 8, 4, 60).tolist() == [8, 9, 13, 14, 15, 16]


def test_the_sentence_gives_steps_time_and_lyapunov_times():
    def sentence(own, persistence, climate, *axis_and_exponent):
        skill = Skill(errors=errors_of(own), persistence=errors_of(persistence), climate=errors_of(climate))
        return reliability_sentence(skill, None, *axis_and_exponent)

    good, poor = [0.01] * 20 + [1.0] * 5, [1.0] * 25
    expected = "Reliable for about 20 steps (10 s, 2.0 Lyapunov times)."
    assert sentence(good, poor, poor, StepAxis(step=0.5, unit="s"), 0.1) == expected
    assert sentence(good, good, poor) == "No better than repeating the last value."
    assert sentence(poor, [1.4] * 25, poor).startswith("Not forecastable")
    assert sentence(good[:5], poor, poor).startswith("Reliable for at least 5 steps")
    assert sentence([0.7] * 5, poor, poor).startswith("Not reliable even one step ahead")


def test_a_brief_miss_ends_the_horizon_only_if_the_rest_soon_follows():
    typical = np.full((200, 1), 0.1)
    typical[50:53], typical[150:] = 0.6, 1.0
    assert steps_past_brief_misses(typical, np.ones(1)) == pytest.approx(150, rel=0.08)
    typical[60:] = 1.0
    assert steps_past_brief_misses(typical, np.ones(1)) == 50


def test_a_forecasts_own_horizon_is_never_far_past_the_usual_one():
    forecaster = Forecaster(method="autoregression").fit(np.sin(np.arange(600) / 4) + 0.05 * NOISE[:600])
    model = forecaster.model_
    assert forecaster.forecast(100).reliable_steps == 100
    lost_early = model.errors.replace(
        typical=model.errors.typical + (np.arange(model.errors.steps) >= 9)[:, None]
    )
    doubted = model.replace(skill=model.skill.replace(errors=lost_early))
    assert doubted.forecast(Record.of(np.sin(np.arange(600) / 4)[:, None]), 100).reliable_steps == 20
