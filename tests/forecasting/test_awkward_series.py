"""Kinds of series on which a forecast is easily, and confidently, wrong. Auto must get each of them right."""

import numpy as np
import pytest

from mklgui.forecasting import Forecaster

pytestmark = pytest.mark.parametrize(("seed", "rows"), [(0, 240), (1, 130)])
STEPS = 30


@pytest.fixture
def time(rows):
    return np.arange(rows + STEPS)


@pytest.fixture
def noise(seed, rows):
    return np.random.default_rng(seed).standard_normal(rows + STEPS)


def forecast_of(series, steps=STEPS):
    forecaster = Forecaster().fit(series[:-steps])
    return forecaster.forecast(steps), series[-steps:], forecaster.reliability()


def held(forecast, truth):
    return np.mean((forecast.lower <= truth) & (truth <= forecast.upper))


def test_an_s_curve_rises_on_or_admits_the_doubt(time, noise, rows):
    forecast, truth, _ = forecast_of(100 / (1 + np.exp((rows - time) / 15)) * (1 + 0.03 * noise))
    assert forecast.mean[10] > 1.15 * truth[0]
    assert held(forecast, truth) >= 0.7
    assert (np.abs(forecast.mean - truth)[: forecast.reliable_steps] < 15).all()


def test_growth_goes_on_in_a_band_that_holds(time, noise, rows):
    forecast, truth, _ = forecast_of(np.exp(6 * time / rows + 0.02 * noise))
    assert forecast.mean == pytest.approx(truth, rel=0.15)
    assert held(forecast, truth) >= 0.7


def test_a_trend_goes_on(time, noise):
    forecast, truth, _ = forecast_of(0.1 * time + 0.3 * noise)
    assert forecast.mean == pytest.approx(0.1 * time[-STEPS:], abs=0.5)
    assert held(forecast, truth) >= 0.7


def test_a_late_shift_is_kept(time, noise, rows):
    forecast, truth, _ = forecast_of(10 + np.sin(time / 2) + 10 * (time >= rows - 30) + 0.05 * noise)
    assert forecast.mean == pytest.approx(truth, abs=2.1)
    assert held(forecast, truth) >= 0.7


def test_a_spike_does_not_make_noise_forecastable(time, noise):
    forecast, _, sentence = forecast_of(noise + 100 * (time == 80))
    assert sentence.startswith("Not forecastable")
    assert forecast.upper.max() < 4


@pytest.mark.parametrize("before_end", [60, 1])
def test_a_spike_does_not_spoil_a_sine(time, noise, rows, before_end):
    forecast, truth, sentence = forecast_of(
        np.sin(time / 2) + 0.05 * noise + 30 * (time == rows - before_end)
    )
    assert forecast.mean == pytest.approx(truth, abs=0.25)
    assert sentence.startswith("Reliable")
    assert any("spike" in note for note in forecast.notes) == (before_end == 1)


def test_a_skewed_series_is_never_negative_and_its_band_is_lopsided(noise):
    forecast, _, _ = forecast_of(np.exp(np.convolve(noise, 0.7 * 0.75 ** np.arange(20))[: len(noise)]))
    assert forecast.paths.min() >= 0
    middle = forecast.quantile(0.5)
    assert np.mean(forecast.upper - middle) > 2 * np.mean(middle - forecast.lower)


def test_closed_days_are_certain(time, noise):
    forecast, truth, _ = forecast_of(np.round(45 * np.exp(0.5 * noise)) * (time % 7 < 5))
    assert forecast.paths.min() >= 0
    assert forecast.upper[truth == 0].mean() < 5
    assert forecast.upper[truth > 0].min() > 50


def test_a_growing_season_grows(seed, rows):
    months = np.arange(60 if rows > 200 else 84)
    season = 1 + 0.25 * np.sin(np.pi * months / 6) + 0.15 * (months % 12 == 11)
    scatter = 1 + 0.01 * np.random.default_rng(seed).standard_normal(len(months))
    forecast, truth, _ = forecast_of(100 * 1.015**months * season * scatter, 12)
    assert forecast.mean == pytest.approx(truth, rel=0.07)


def test_short_noise_is_flat(noise, rows):
    series = 30 + 3 * noise[: rows // 4]
    forecast, _, _ = forecast_of(series, 12)
    assert np.ptp(forecast.mean) < 0.2 * np.ptp(series)
