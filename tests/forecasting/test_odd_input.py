import tracemalloc

import numpy as np
import pytest

from mklgui.core.errors import Refusal
from mklgui.forecasting import METHODS, Forecaster, fit_baseline, forecast, held_out_errors
from mklgui.forecasting.methods.lattice import TimeKernels, rule
from mklgui.forecasting.methods.pool import Pool, PoolMember

T = np.arange(300.0)
WAVE = np.sin(T / 2.3) + 0.05 * np.random.default_rng(0).standard_normal(300)


def assert_honest(ahead, truth):
    assert np.mean((ahead.lower <= truth) & (truth <= ahead.upper)) >= 0.75
    assert 0 < ahead.reliable_steps < len(truth)
    assert np.abs(ahead.mean - truth)[: ahead.reliable_steps].max() < truth.std()
    assert "than in its tests" in " ".join(ahead.notes)


def test_a_rounded_history_loses_the_horizon_of_a_clean_one(henon):
    forecaster = Forecaster().fit(henon[:200])
    clean = forecaster.forecast(40, history=henon[300:400])
    assert (clean.reliable_steps, clean.notes) == (40, ())
    assert_honest(forecaster.forecast(40, history=henon[300:400].round(4)), henon[400:440])
    one_rounded = np.append(henon[300:399], henon[399].round(3))
    assert_honest(forecaster.forecast(40, history=one_rounded), henon[400:440])


@pytest.mark.parametrize("method", ["autoregression", "kernels"])
def test_a_history_from_another_regime_widens_the_band(method):
    forecaster, other = Forecaster(method=method).fit(np.sin(T[:200] / 4)), np.sin(T / 3.6)
    assert_honest(forecaster.forecast(40, history=other[:100]), other[100:140])
    assert forecaster.forecast(40, history=np.cos(T[:100] / 4)).reliable_steps == 40


def test_a_pool_keeps_to_a_gigabyte_for_a_million_steps(monkeypatch):
    """At a five-hundredth of the size."""
    monkeypatch.setattr(forecast, "_MOST_NUMBERS", forecast._MOST_NUMBERS / 500)
    monkeypatch.setattr(rule, "_VALUES_AT_ONCE", rule._VALUES_AT_ONCE // 500)
    members = PoolMember(method=TimeKernels(), share=9), PoolMember(method=METHODS["persistence"]())
    forecaster = Forecaster(method=Pool(members=members)).fit(WAVE[:60])
    tracemalloc.start()
    try:
        assert len(forecaster.forecast(2000).upper) == 2000
        assert tracemalloc.get_traced_memory()[1] < 0.8e9 / 500
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("settings", "arguments", "cause"),
    [
        ({"method": None}, {}, "no method called None"),
        ({"seed": None}, {}, "seed must be a whole number"),
        ({}, {"series": WAVE + 1j}, "complex numbers"),
        ({}, {"inputs": T * np.nan}, "input 1 has no values"),
        ({}, {"inputs": np.where(T % 2, T, np.nan)}, "inputs have too many gaps"),
        ({}, {"groups": np.maximum(T, 3)}, "recordings are too short"),
    ],
)
def test_a_refusal_names_its_cause(settings, arguments, cause):
    with pytest.raises(Refusal, match=cause):
        Forecaster(**settings).fit(**{"series": WAVE} | arguments)


def test_a_history_needs_its_inputs():
    forecaster = Forecaster(method="autoregression").fit(WAVE, inputs=np.cos(T))
    with pytest.raises(Refusal, match="input 1 has no values"):
        forecaster.forecast(1, WAVE, inputs=[0], history_inputs=T * np.nan)


def test_a_short_last_recording_is_named_and_leaves_the_usual_horizon():
    forecaster = Forecaster(method="autoregression").fit(WAVE, groups=T // 149)
    assert forecaster.reliability().startswith("Reliable for")
    with pytest.raises(Refusal, match="the last recording has at most 2"):
        forecaster.forecast(1)


@pytest.mark.filterwarnings("error")
def test_trials_of_four_rows_are_learned_from():
    forecaster = Forecaster().fit(WAVE[:120], groups=T[:120] // 4)
    assert forecaster.forecast(1).mean == pytest.approx(WAVE[120], abs=0.3)


def test_skewed_counts_that_are_pure_chance_are_not_forecastable():
    counts = np.random.default_rng(0).poisson(0.5, 300)
    assert Forecaster(method="autoregression").fit(counts).reliability().startswith("Not forecastable")


def test_a_baseline_takes_a_flat_series():
    assert held_out_errors(fit_baseline("autoregression", WAVE[:200]), WAVE, 200, 5).reliable_steps == 5


def test_rare_pulses_that_repeat_exactly_are_forecast_exactly():
    pulses = (T % 37 == 0) * 1.0
    assert Forecaster().fit(pulses[:200]).forecast(100).mean == pytest.approx(pulses[200:], abs=1e-9)
