import numpy as np
import pytest

from mklgui.data import StepAxis
from mklgui.forecasting import HorizonErrors, choose_origins, held_out_errors, reliability_sentence
from mklgui.forecasting.linear import repeat


def errors_of(deviations, runs=2000):
    rng = np.random.default_rng(0)
    actual = rng.standard_normal((runs, len(deviations), 1))
    misses = np.asarray(deviations)[:, None] * rng.standard_normal(actual.shape)
    return HorizonErrors.from_runs(actual + misses, actual, actual.reshape(-1, 1))


def test_a_random_walks_band_grows_as_a_square_root_past_what_was_measured():
    walk = np.random.default_rng(0).standard_normal((50_000, 1)).cumsum(axis=0)
    errors = held_out_errors(repeat(walk), walk, 1, 50)
    assert errors.rmse[[3, 48], 0] == pytest.approx([2, 7], rel=0.2)
    assert errors.band(np.zeros((200, 1)))[1][[24, 199], 0] == pytest.approx(
        1.645 * np.sqrt([25, 200]), rel=0.3
    )


@pytest.mark.parametrize(("level", "deviations"), [(0.5, 0.674), (0.9, 1.645), (0.95, 1.96)])
def test_bands_are_quantiles_and_never_narrow(level, deviations):
    lower, upper = errors_of([0.1, 0.3, 0.29, 0.5]).band(np.zeros(4), level)
    assert upper == pytest.approx(deviations * np.array([0.1, 0.3, 0.3, 0.5]), rel=0.08)
    assert (np.diff(upper) >= 0).all()
    assert lower == pytest.approx(-upper)


def test_chaotic_growth_goes_on_exponentially_and_then_levels_off():
    upper = errors_of(1e-9 * np.exp(np.arange(10.0))).band(np.zeros(5000))[1]
    assert upper[15] == pytest.approx(1.645e-9 * np.exp(15), rel=0.3)
    assert upper[-1] == pytest.approx(1.645 * np.sqrt(2), rel=0.01)


def test_a_season_longer_than_the_runs_is_not_taken_for_wandering():
    rows = np.arange(3000.0)[:, None]
    values = np.sin(2 * np.pi * rows / 365) + 0.3 * np.random.default_rng(0).standard_normal(rows.shape)
    assert held_out_errors(repeat(values, 365), values, 2000, 160).band(np.zeros(2000))[1].max() < 2


def test_the_band_of_counts_is_never_negative():
    counts = np.random.default_rng(0).poisson(1.0, (500, 1)).astype(float)
    assert held_out_errors(repeat(counts), counts, 1, 20).band(np.full((30, 1), 0.5))[0].min() == 0


def test_origins_follow_a_complete_window():
    values = np.ones((20, 1))
    values[9] = np.nan
    assert choose_origins(values, 3, 8, 4).tolist() == [8, 9, 13, 14, 15, 16]


def test_the_sentence_gives_steps_time_and_lyapunov_times():
    errors, axis = errors_of([0.01] * 20 + [1.0] * 5), StepAxis(step=0.5, unit="s")
    sentence = reliability_sentence(errors, errors_of([1.0] * 25), axis, 0.1)
    assert sentence == "Reliable for about 20 steps (10 s, 2.0 Lyapunov times)."
    assert reliability_sentence(errors, errors) == "No better than repeating the last value."
    assert reliability_sentence(errors_of([0.01] * 5)).startswith("Reliable for at least 5 steps")
    assert reliability_sentence(errors_of([0.7] * 5)).startswith("Not reliable even one step ahead")
