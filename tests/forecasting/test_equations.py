import re

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.forecasting import FittedEquations, Forecaster, Model, Record
from mklgui.forecasting.methods.equations.field import Field, factors

LYAPUNOV_PER_ROW = 0.05 * 0.906


def with_noise(values, share=0.01):
    return values + share * values.std(axis=0) * np.random.default_rng(0).standard_normal(values.shape)


def flow_of(values, tolerance=0.024):
    """None where no equations are claimed."""
    try:
        return FittedEquations(tolerance=tolerance).fit(Record.of(values)).rule
    except Refusal:
        return None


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


@pytest.mark.parametrize(("noise", "tolerance"), [(0, 1e-3), (0.01, 0.02)])
def test_all_three_coordinates_print_the_lorenz_equations(lorenz, noise, tolerance):
    text = Forecaster(method="equations").fit(with_noise(lorenz, noise)[:600]).describe(step=0.05)
    terms = []
    for line in re.findall(r"d\w/dt = (.*)", text):
        parts = (re.fullmatch(r"(−?) ?([\d.]*) ?(.*)", each) for each in re.split(r" \+ | (?=− )", line))
        terms.append({part[3]: float(part[2] or 1) * (-1 if part[1] else 1) for part in parts})
    expected = [{"x": -10, "y": 10}, {"x": 28, "y": -1, "x z": -1}, {"z": -8 / 3, "x y": 1}]
    assert terms == [pytest.approx(each, rel=tolerance) for each in expected]


def test_gaps_break_the_path_but_not_the_fit(standard):
    values = with_noise(standard[:, :1])[:700]
    values[[100, 101, 350, 520]] = np.nan
    assert np.sqrt(flow_of(values).noise) == pytest.approx(0.01, rel=0.15)


def test_a_fold_does_not_learn_from_its_block(standard):
    values, method = with_noise(standard)[:400], FittedEquations(sparse=False)
    folds, shifted = method.folds(Record.of(values)), values.copy()
    # Up and then down, so that the series' mean and spread hardly move.
    block = np.arange(folds.starts[8], folds.stops[8])
    shifted[block, 2] += 0.015 * np.sign(block - block.mean())
    before, after = (method.hold_out(Record.of(each), folds, Monitor()).rule for each in (values, shifted))
    changes = np.linalg.norm(after.coefficients - before.coefficients, axis=(1, 2))
    assert changes[8] < 0.2 * np.median(changes)


def test_no_equations_are_claimed_for_other_series(henon):
    walk = np.convolve(np.random.default_rng(0).standard_normal(430), np.hanning(12), "valid")
    assert flow_of(henon[:400, None]) is None
    assert flow_of(walk[:, None] / walk.std(), tolerance=0.036) is None


def test_auto_chooses_them_for_one_noisy_coordinate(fitted, lorenz):
    model, x = fitted.model_, lorenz[:, 0]
    assert model.description == "Equations of motion, 2 hidden coordinates"
    assert len(model.weights) == len(model.kernel_labels)
    assert model.weights.sum() == pytest.approx(1)
    assert np.sqrt(model.predictor.rule.noise) == pytest.approx(0.01, rel=0.15)
    origins = np.arange(700, 2800, 50)[:, None]
    paths = model.predictor.run(with_noise(x)[origins + np.arange(-100, 0), None], 180)[..., 0]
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
    loaded = Model.model_validate_json(fitted.model_.model_dump_json())
    assert loaded == fitted.model_
    assert np.array_equal(
        loaded.predictor.continue_from(lorenz[:, :1], 50), fitted.forecast(50, lorenz[:, 0]).mean[:, None]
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
    assert flow_of(with_noise(values))
    values[400:] = gain * values[400:] + offset
    assert flow_of(with_noise(values)) is None


def test_equations_need_whole_stretches_to_start_their_filter_from(standard):
    values = with_noise(np.vstack([standard, standard[:2000]]))
    values[-2004::8] = np.nan
    assert flow_of(values) is None
