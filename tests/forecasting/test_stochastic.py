"""The methods for series that are partly chance, against closed forms and other libraries."""

import numpy as np
import pytest
from scipy.linalg import toeplitz
from scipy.signal import lfilter
from sklearn.gaussian_process import kernels

from mklgui.core.monitor import Monitor
from mklgui.forecasting import (
    DirectMachine,
    Forecaster,
    LongAutoregression,
    Record,
    TimeKernels,
    backtest,
    fit_model,
)
from mklgui.forecasting.auto.shares import Comparison, shares_of
from mklgui.forecasting.methods.direct.regression import Regression
from mklgui.forecasting.methods.direct.windows import mean_edges
from mklgui.forecasting.methods.lattice.components import Component
from mklgui.kernels import Matern
from mklgui.models.gaussian_process import Prior

METHODS = [DirectMachine(), DirectMachine(span=60, relative=True), LongAutoregression(), TimeKernels()]


def noise(count, seed=0):
    return np.random.default_rng(seed).standard_normal(count)


def fitted(method, series, **others):
    return Forecaster(method=method).fit(series, **others)


@pytest.mark.parametrize("rows", [1, 5, 12, 13, 18, 160, 2000])
def test_a_window_is_cut_whole_into_stretches_that_start_with_one_row(rows):
    edges = mean_edges(rows, 12)
    assert (edges[0], edges[1], edges[-1], len(edges)) == (0, 1, rows, min(rows, 12) + 1)


def test_with_every_point_inducing_the_regression_is_kernel_ridge():
    X, new = noise((60, 2)), noise((5, 2), seed=1)
    Y = np.sin(X[:, :1])
    prior = Prior(kernel=Matern.unit().replace(widths=(2.0, 2.0)), linear=0.4, ridge=0.1)

    def kernel(left):
        return kernels.Matern(2 * 3**0.5, nu=1.5)(left, X) + 0.4 * (left @ X.T + 1) / 2

    # With no noise, the held-out stretches ask for the least ridge: half the prior's.
    expected = kernel(new) @ np.linalg.solve(kernel(X) + 0.05 * np.eye(60), Y)
    found = Regression.fit(prior, X, Y, np.arange(60), 1, [slice(0, 0)]).predict(new)
    assert found == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("method", [DirectMachine(), LongAutoregression(), TimeKernels()])
def test_an_autoregression_gets_its_own_mean_and_spread(method):
    series = lfilter([1], [1, -0.8], noise(3000))
    record, steps, origins = Record.of(series[:, None]), np.arange(1, 5), np.arange(2100, 3000, 75)
    uncalibrated = fit_model(method, record.head(2000), quick=True)
    forecasts = [uncalibrated.forecast(record.head(origin), 4) for origin in origins]
    misses = np.array([each.mean[:, 0] for each in forecasts]) - series[origins - 1, None] * 0.8**steps
    widths = np.mean([each.quantile(0.84) - each.quantile(0.16) for each in forecasts], axis=0)
    deviations = np.sqrt((1 - 0.64**steps) / (1 - 0.64))
    assert np.abs(misses).mean() < 0.25
    assert widths[:, 0] == pytest.approx(2 * deviations, rel=0.15)


def test_burgs_method_finds_the_partial_autocorrelations():
    series = lfilter([1], [1, -1.2, 0.7], noise(2000))
    found = LongAutoregression().fit(Record.of(series[:, None])).rule.reflections[0, :, 0]
    first = np.corrcoef(series[1:], series[:-1])[0, 1]
    second = np.linalg.lstsq(np.column_stack([series[1:-1], series[:-2]]), series[2:])[0][1]
    assert found[:2] == pytest.approx([first, second], abs=3e-3)
    assert np.sum(found[2:] ** 2) < 0.02


@pytest.mark.parametrize("known", [10, 80])
def test_kernels_over_time_give_the_gaussian_conditional_of_any_history(known):
    series = np.sin(np.arange(200) * np.pi / 6) + 0.2 * noise(200) + 0.1 * np.cumsum(noise(200, 1))
    predictor = TimeKernels().fit(Record.of(series[:, None]))
    covariance = toeplitz(sum(each.covariance_of_changes(known + 6) for each in predictor.rule.components[0]))
    history = series[-known - 1 :]
    changes = covariance[known:, :known] @ np.linalg.solve(covariance[:known, :known], np.diff(history))
    assert predictor.continue_from(history[:, None], 6)[:, 0] == pytest.approx(history[-1] + changes.cumsum())


def test_a_smooth_kernel_over_time_is_the_matern():
    levels = kernels.Matern(4 * 3**0.5, nu=1.5)(np.arange(9.0)[:, None])
    changes = np.diff(np.diff(levels, axis=0), axis=1)[0]
    assert Component(kind="smooth", memory=4).covariance_of_changes(8) == pytest.approx(changes)


def test_two_periods_that_are_not_whole_are_found_through_gaps():
    time = np.arange(1560)
    tide = np.sin(2 * np.pi * time / 12.42) + 0.5 * np.sin(2 * np.pi * time / 25.82)
    series = np.where(noise(1500, 1) > 1.6, np.nan, tide[:1500] + 0.3 * noise(1500))
    forecaster = fitted(TimeKernels(), series)
    assert "12.42" in forecaster.describe()
    assert forecaster.forecast(60).mean == pytest.approx(tide[1500:], abs=0.2)


@pytest.mark.parametrize("method", [DirectMachine(), LongAutoregression()])
def test_the_band_is_narrow_in_a_calm_stretch(method):
    series = noise(1500) * np.where(np.arange(1500) // 150 % 2, 5, 1)
    forecaster = fitted(method, series)
    calm, stormy = (forecaster.forecast(3, history=series[:stop]) for stop in (1320, 1470))
    assert (calm.upper - calm.lower).mean() < 0.5 * (stormy.upper - stormy.lower).mean()


def test_auto_is_certain_of_closed_days():
    sales = np.round(45 * np.exp(0.5 * noise(268))) * (np.arange(268) % 7 < 5)
    upper = Forecaster().fit(sales[:240]).forecast(28).upper
    assert upper[sales[240:] == 0].mean() < 10
    assert upper[sales[240:] > 0].min() > 50


def test_a_gap_in_scores_is_the_log_of_their_ratio_and_the_pool_follows_it():
    best = np.abs(noise((64, 10)))
    sparse = np.where(np.arange(64)[:, None] % 4, np.nan, 1.02 * best)
    comparison = Comparison(np.arange(100, 164), np.ones((64, 10)), 1e-15, 16, 1.0)
    gaps, errors = comparison.gaps([2 * best, best, sparse], [0, 0, 0])
    assert gaps == pytest.approx(np.log([2, 1, 1.02]))
    assert errors == pytest.approx(0, abs=1e-9)
    second = np.exp(-0.5 * (np.log(1.02) / 0.03) ** 2)
    assert shares_of(gaps, errors) == pytest.approx({1: 1 / (1 + second), 2: second / (1 + second)}, 0.01)


def test_held_out_runs_of_a_direct_machine_know_nothing_of_their_blocks():
    record = Record.of(noise((400, 1)))
    memorising = Prior(kernel=Matern.unit().replace(widths=(0.5,) * 5), ridge=1e-6)
    method = DirectMachine(span=5, ahead=20, prior=memorising).choose(record, Monitor()).method
    # No forecast of white noise can beat 1 / √π.
    assert np.nanmean(backtest(method, record).sampled(20).crps()) > 0.95 / np.sqrt(np.pi)


@pytest.mark.parametrize("method", METHODS)
def test_recordings_and_channels_are_kept_apart(method):
    phases = np.repeat(np.random.default_rng(0).uniform(0, 6, 6), 150) + np.tile(np.arange(150) / 2, 6)
    series = np.column_stack([np.sin(phases), 100 + 10 * np.cos(phases)]) + 0.02 * noise((900, 2))
    forecast = fitted(method, series, groups=np.repeat(np.arange(6), 150)).forecast(10)
    coming = phases[-1] + np.arange(1, 11) / 2
    assert forecast.mean[:, 0] == pytest.approx(np.sin(coming), abs=0.1)
    assert forecast.mean[:, 1] == pytest.approx(100 + 10 * np.cos(coming), abs=1)
