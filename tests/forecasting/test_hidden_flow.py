from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from pydantic import TypeAdapter
from scipy.integrate import solve_ivp

from mklgui.core.monitor import Monitor
from mklgui.forecasting import AnyPredictor, Forecaster
from mklgui.forecasting.automatic.hidden.discovery import find_flow
from mklgui.forecasting.automatic.hidden.field import Field, factors, features
from mklgui.forecasting.automatic.workshop import Workshop

LYAPUNOV_PER_ROW = 0.05 * 0.906


def with_noise(values, share=0.01):
    return values + share * values.std(axis=0) * np.random.default_rng(0).standard_normal(values.shape)


def trials_on(values, window_error=0.02):
    with ThreadPoolExecutor(1) as threads:
        return find_flow(Workshop(values, 50, 0, threads, Monitor()), window_error)


@pytest.fixture(scope="module")
def standard(lorenz):
    return (lorenz - lorenz.mean(axis=0)) / lorenz.std(axis=0)


@pytest.fixture(scope="module")
def fitted(lorenz):
    return Forecaster().fit(with_noise(lorenz[:, 0])[:500])


@pytest.mark.parametrize("seed", range(4))
def test_a_field_moves_states_as_scipy_does(seed):
    chance, size = np.random.default_rng(seed), 2 + seed
    coefficients = 0.05 * chance.standard_normal((size, factors(size).shape[1]))
    start = chance.standard_normal(size)

    def velocity(_, state):
        padded = np.append(1, state)
        return coefficients @ [a * b for i, a in enumerate(padded) for b in padded[i:]]

    expected = solve_ivp(velocity, (0, 3), start, t_eval=range(4), rtol=1e-11, atol=1e-11).y.T
    path = Field(coefficients[None], 8).follow(start[None, :, None], 4)
    assert path[0, :, :, 0] == pytest.approx(expected, abs=1e-6)


def test_all_three_coordinates_give_the_lorenz_equations(lorenz, standard):
    [trial] = trials_on(with_noise(standard)[:600])
    x, y, z = lorenz.T
    expected = (
        0.05 * np.column_stack([10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z]) / lorenz.std(axis=0)
    )
    found = (trial.model.coefficients[0] @ features(standard.T)).T
    assert np.std(found - expected) < 0.01 * np.std(expected)


def test_gaps_break_the_path_but_not_the_fit(standard):
    values = with_noise(standard[:, :1])[:700]
    values[[100, 101, 350, 520]] = np.nan
    [trial] = trials_on(values)
    assert np.sqrt(trial.model.noise) == pytest.approx(0.01, rel=0.15)


def test_a_fold_does_not_learn_from_its_block(standard):
    values = with_noise(standard)[:400]
    with ThreadPoolExecutor(1) as threads:
        folds = Workshop(values, 50, 0, threads, Monitor()).folds
    shifted = values.copy()
    shifted[folds.starts[8] : folds.stops[8], 2] += 0.015
    (before,), (after,) = trials_on(values), trials_on(shifted)
    changes = np.linalg.norm(after.by_fold.coefficients - before.by_fold.coefficients, axis=(1, 2))
    assert changes[8] < 0.2 * np.median(changes)


def test_no_equations_are_claimed_for_other_series(henon):
    walk = np.convolve(np.random.default_rng(0).standard_normal(430), np.hanning(12), "valid")
    assert trials_on(henon[:400, None]) == []
    assert trials_on(walk[:, None] / walk.std(), window_error=0.03) == []


def test_auto_chooses_them_for_one_noisy_coordinate(fitted, lorenz):
    model, x = fitted.model_, lorenz[:, 0]
    assert model.description == "Equations of motion, 2 hidden coordinates"
    assert len(model.weights) == len(model.kernel_labels)
    assert model.weights.sum() == pytest.approx(1)
    assert np.sqrt(model.chosen.flow.noise) == pytest.approx(0.01, rel=0.15)
    origins = np.arange(700, 2800, 50)[:, None]
    paths = model.run(with_noise(x)[origins + np.arange(-100, 0), None], 180)[..., 0]
    close = np.abs(paths - x[origins + np.arange(180)]) < 0.4 * x.std()
    assert np.cumprod(close, axis=1).sum(axis=1).mean() * LYAPUNOV_PER_ROW > 3.8


def test_the_filter_recovers_from_a_false_start(fitted, lorenz):
    x = lorenz[:, 0]
    spliced = np.concatenate([x[2000:2050], x[950:1000]])
    assert fitted.forecast(20, spliced).mean == pytest.approx(x[1000:1020], abs=0.5)


@pytest.mark.parametrize("history", [np.full(100, 1e6), np.tile([30.0, -30.0], 50), np.zeros(100)])
def test_an_alien_history_does_not_run_away(fitted, history):
    assert np.abs(fitted.forecast(300, history).mean).max() < 60


def test_they_are_saved_whole_and_the_editor_gets_an_ensemble(fitted, lorenz):
    loaded = TypeAdapter(AnyPredictor).validate_json(fitted.model_.model_dump_json())
    assert loaded == fitted.model_
    assert np.array_equal(
        loaded.continue_from(lorenz[:, :1], 50), fitted.forecast(50, lorenz[:, 0]).mean[:, None]
    )
    embedding, settings = loaded.editable()
    assert len(settings.kernels[0].widths) == embedding.dimension


def test_one_spike_in_the_history_is_passed_over(fitted, lorenz):
    x = lorenz[:, 0]
    for origin in 900, 1500, 2100:
        history = x[origin - 100 : origin].copy()
        history[-8] += x.std()
        assert fitted.forecast(10, history).mean == pytest.approx(x[origin : origin + 10], abs=0.2)


@pytest.mark.parametrize(("gain", "offset"), [(1.1, 0), (1, 0.05)])
def test_equations_that_the_latest_values_no_longer_obey_are_dropped(standard, gain, offset):
    values = standard[:500, :1].copy()
    assert trials_on(with_noise(values))
    values[400:] = gain * values[400:] + offset
    assert trials_on(with_noise(values)) == []


def test_equations_need_whole_stretches_to_start_their_filter_from(standard):
    values = with_noise(np.vstack([standard, standard[:2000]]))
    values[-2004::8] = np.nan
    assert trials_on(values) == []
