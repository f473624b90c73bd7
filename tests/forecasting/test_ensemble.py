"""Cleaning, filtering and thinning, around the kernel machines."""

import numpy as np
import pytest

from mklgui.core.monitor import Monitor
from mklgui.forecasting import (
    ChebyshevMachine,
    Forecaster,
    GaussianMachine,
    KernelEnsemble,
    NoiseFilter,
    Record,
)
from mklgui.forecasting.auto.pilot import clean
from mklgui.forecasting.auto.trials import Search
from mklgui.kernels import Gaussian

QUADRATIC = KernelEnsemble(members=(ChebyshevMachine(lags=2, features=10),))


def test_cleaning_removes_most_of_the_noise(henon, noisy_henon):
    search = Search(Record.of(noisy_henon[:300, None]), 0, Monitor())
    machine = search.machine(2, Gaussian.unit(), 0.8).replace(ridge=1e-3)
    cleaner = clean(search, np.arange(2, 300), machine, 10)[1].cleaner
    cleaned = search.frame.scaler.restore(cleaner.clean(search.framed, Monitor()))
    assert np.std(cleaned[:, 0] - henon[:300]) < 0.5 * np.std(noisy_henon[:300] - henon[:300])


def test_filtering_a_noisy_history_beats_reading_it_raw(henon, noisy_henon):
    origins = np.arange(100, 2900, 20)
    histories = noisy_henon[origins[:, None] + np.arange(-20, 0), None]
    raw, filtered = (
        np.median(np.abs(each.fit(Record.of(henon[:150, None])).run(histories, 1)[:, 0, 0] - henon[origins]))
        for each in (QUADRATIC, QUADRATIC.replace(filter=NoiseFilter(noise=(0.02,))))
    )
    assert filtered < 0.85 * raw


def test_a_run_that_leaves_the_training_states_says_so(henon):
    forecaster = Forecaster(method=QUADRATIC).fit(henon[:300])
    usual, strange = forecaster.forecast(30), forecaster.forecast(30, history=[-1.2, -1.2, -1.7, 1.7])
    assert (usual.astray_from, usual.notes, usual.reliable_steps) == (None, (), 30)
    assert (strange.astray_from, strange.reliable_steps) == (0, 0)
    assert strange.notes
    assert np.abs(strange.mean).max() < 2
    assert (strange.upper - strange.lower).min() > henon.std()


@pytest.mark.parametrize("slope", [0, 1e-3])
def test_thinning_an_oversampled_series_is_undone(slope):
    rows = np.arange(20_203.0)
    values = (np.sin(rows / 100) + slope * rows)[:, None]
    framing = Search(Record.of(values[:20_003]), 0, Monitor()).framing
    assert framing.stride > 10
    assert framing.difference == bool(slope)
    forecaster = Forecaster(method=QUADRATIC.replace(framing=framing)).fit(values[:20_003])
    assert forecaster.forecast(200).mean == pytest.approx(values[20_003:], abs=1e-5)


def test_a_random_walk_is_not_thinned():
    walk = np.random.default_rng(0).standard_normal((20_000, 1)).cumsum(axis=0)
    assert Search(Record.of(walk), 0, Monitor()).framing.stride == 1


def test_lags_set_apart_reach_a_value_from_long_before():
    series = list(np.random.default_rng(0).uniform(-1, 1, 13))
    while len(series) < 420:
        series.append(np.sin(3 * series[-13]))
    method = KernelEnsemble(members=(GaussianMachine(lags=2, delay=12, ridge=1e-9),) * 2, combination="fused")
    forecaster = Forecaster(method=method).fit(series[:400])
    assert forecaster.forecast(20).mean == pytest.approx(series[400:], abs=0.02)
    assert "x(t−1), x(t−13)" in forecaster.describe()
