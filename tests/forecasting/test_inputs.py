"""Known inputs and several recordings."""

from pathlib import Path

import numpy as np
import pytest
from scipy import signal

from mklgui.core.errors import Refusal
from mklgui.data import Dataset
from mklgui.experiments import Experiment, Run, SeriesTask, Session, load_session, run, save_session
from mklgui.forecasting import METHODS, DrivenMachine, Forecaster, KernelSet, Model, Record, backtest
from mklgui.forecasting.auto import Auto
from mklgui.forecasting.methods.driven.features import Features
from mklgui.forecasting.methods.driven.lags import Lags, cut
from mklgui.forecasting.methods.driven.recursion import Recursion
from mklgui.forecasting.start import Start
from mklgui.kernels import Gaussian
from mklgui.models.settings import MachineSettings

CASES = Path(__file__).resolve().parents[3] / "shared/cases/forecasts"


def smooth_noise(random, rows, cutoff):
    noise = signal.lfilter(*signal.butter(2, cutoff), random.standard_normal(rows + 100))[100:]
    return noise / noise.std()


def spring(seed, rows=500):
    """A hardening spring under a random force, measured with 0.5% noise."""
    random = np.random.default_rng(seed)
    force, place, speed, places = smooth_noise(random, rows, 0.15), 0.0, 0.0, []
    for push in force:
        for _ in range(4):
            speed += 0.1 * (push - 0.5 * speed - place - 0.2 * place**3)
            place += 0.1 * speed
        places.append(place)
    return places + 0.005 * np.std(places) * random.standard_normal(rows), force


def miss(forecast, truth):
    return np.sqrt(np.mean((forecast.mean - truth) ** 2)) / truth.std()


def henon_trials(seed, trials=12, rows=40):
    random, found = np.random.default_rng(seed), []
    for _ in range(trials):
        values = list(random.uniform(0, 0.2, 2))
        while len(values) < 50 + rows + 3:
            values.append(1 - 1.4 * values[-1] ** 2 + 0.3 * values[-2])
        found.append(values[50:])
    return np.array(found)[:, :rows].ravel(), np.repeat(np.arange(trials), rows), found[-1][rows:]


@pytest.fixture(scope="module")
def rig():
    """Auto on a spring, beside a second input that does nothing."""
    response, force = spring(0)
    inputs = np.column_stack([np.random.default_rng(9).standard_normal(500), force])
    return Forecaster().fit(response[:400], inputs=inputs[:400]), response, inputs


def test_auto_follows_a_drive_inside_its_band(rig):
    forecaster, response, inputs = rig
    ahead = forecaster.forecast(100, inputs=inputs[400:])
    assert miss(ahead, response[400:]) < 0.03
    assert np.mean((ahead.lower <= response[400:]) & (response[400:] <= ahead.upper)) > 0.75


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize(("method", "rows"), [("auto", 300), ("kernels", 1000)])
def test_other_drives_are_followed(seed, method, rows):
    response, force = spring(seed, rows + 100)
    forecaster = Forecaster(method=method).fit(response[:rows], inputs=force[:rows])
    assert miss(forecaster.forecast(100, inputs=force[rows:]), response[rows:]) < 0.03


@pytest.mark.skipif(not CASES.exists(), reason="../shared is absent")
@pytest.mark.parametrize("method", ["auto", "kernels"])
def test_the_shared_driven_case(method):
    _, drive, response = np.genfromtxt(CASES / "driven.csv", delimiter=",", skip_header=1).T
    forecaster = Forecaster(method=method).fit(response[:1000], inputs=drive[:1000])
    truth = np.loadtxt(CASES / "driven.truth.csv", skiprows=1)
    assert miss(forecaster.forecast(100, inputs=drive[1000:]), truth) < 0.03


def test_a_useless_input_is_dropped_and_each_one_s_skill_is_told(rig):
    forecaster, _, inputs = rig
    other = inputs[400:] * [50, 1]
    assert np.array_equal(*(forecaster.forecast(20, inputs=each).paths for each in (inputs[400:], other)))
    assert forecaster.model_.skill.contributions.inputs[1].share > 0.9
    assert "Skill from u1: none" in forecaster.describe()
    assert "Skill from u2: 9" in forecaster.describe()


def test_only_a_channel_that_leads_another_adds_to_its_skill():
    leader = np.random.default_rng(0).standard_normal(400)
    pair = np.column_stack([leader, np.roll(leader, 1) + 0.1 * np.roll(leader[::-1], 7)])
    first, second = Forecaster(method="autoregression").fit(pair).model_.skill.contributions.channels
    assert first.share > 0.8
    assert second.share < 0.05


def test_nothing_after_a_step_reaches_it_and_a_strange_input_is_doubted(rig):
    forecaster, _, inputs = rig
    changed = np.vstack([inputs[400:430], inputs[430:] + 8])
    usual, strange = (forecaster.forecast(100, inputs=each) for each in (inputs[400:], changed))
    assert np.array_equal(usual.paths[:, :30], strange.paths[:, :30])
    assert (usual.astray_from, strange.astray_from) == (None, 30)
    assert strange.reliable_steps == 30


@pytest.mark.parametrize("name", ["kernels", "ensemble", "autoregression", "direct"])
def test_no_method_lets_a_far_input_reach_back(name):
    response, force = spring(1, 260)
    forecaster = Forecaster(method=METHODS[name]()).fit(response[:200], inputs=force[:200])
    changed = np.append(force[200:213], 30 * force[213:])
    usual, strange = (forecaster.forecast(60, inputs=each) for each in (force[200:], changed))
    assert np.array_equal(usual.paths[:, :13], strange.paths[:, :13])
    assert strange.astray_from is not None


def test_the_choice_is_reproduced_with_no_search_and_saved_whole(rig, monkeypatch):
    forecaster, response, inputs = rig
    monkeypatch.delattr(Auto, "choose")
    again = Forecaster(method=forecaster.method_).fit(response[:400], inputs=inputs[:400])
    loaded = Model.model_validate_json(again.model_.model_dump_json())
    paths = loaded.forecast(Record.of(response[:400, None], inputs[:400]), 30, inputs[400:]).paths
    assert np.array_equal(paths[..., 0], forecaster.forecast(30, inputs=inputs[400:]).paths)


def test_a_long_dead_time_is_found():
    drive = np.random.default_rng(2).uniform(-1, 1, 450)
    response = signal.lfilter([0] * 31 + [1], [1, -0.7], drive + drive**2)
    forecaster = Forecaster().fit(response[:400], inputs=drive[:400])
    assert miss(forecaster.forecast(50, inputs=drive[400:]), response[400:]) < 1e-9


def test_fitting_to_free_runs_undoes_the_bias_of_noisy_regressors():
    random = np.random.default_rng(3)
    drive = random.standard_normal(900)
    clean = signal.lfilter([1], [1, -0.95], drive)
    noisy = clean + 0.2 * clean.std() * random.standard_normal(900)

    def error(steps):
        method = DrivenMachine(span=1, input_span=1, points=0, steps=steps)
        forecaster = Forecaster(method=method).fit(noisy[:700], inputs=drive[:700])
        return miss(forecaster.forecast(200, inputs=drive[700:]), clean[700:])

    assert error(100) < 0.07 < 0.2 < error(1)


def test_the_derivatives_of_runs_match_finite_differences():
    random = np.random.default_rng(4)
    lags = Lags(channels=2, values=cut(1, 5, 3), inputs=(cut(1, 4, 2),))
    terms = np.array([[0, 0, 0], [0, 0, 1], [0, 2, 7], [4, 4, 5]])
    features = Features(terms=terms, centres=random.normal(size=(3, 8)), metric=random.normal(0, 0.2, (8, 8)))
    recursion = Recursion(lags=lags, features=features, limits=np.array([[-9, -9], [0.5, 9]]))
    start = Start.of(random.normal(0, 0.5, (3, 5, 2)), 9, random.normal(size=(3, 14, 1)))
    weights = random.normal(0.05, 0.1, (7, 2))
    course = recursion.run(start, weights[None])
    assert (course.paths == 0.5).any()
    nudged = [recursion.run(start, (weights + 1e-7 * d.reshape(7, 2))[None]).paths for d in np.eye(14)]
    differences = ((nudged - course.paths) / 1e-7).reshape(14, -1).T
    assert recursion.jacobian(course, weights) == pytest.approx(differences, rel=1e-4, abs=1e-4)


def test_a_fold_s_weights_are_those_of_a_fit_without_its_block():
    response, force = spring(5, 300)
    record, method = Record.of(response[:, None], force[:, None]), DrivenMachine(points=0, steps=1)
    folds = method.folds(record)
    block, origin = list(folds.blocks())[5], folds.origins[10:11]
    refitted = method.fit(record.without(block))
    expected = refitted.launch(record.start(origin, refitted.window, folds.steps)).paths[0]
    whole = method.fit(record).launch(record.start(origin, refitted.window, folds.steps)).paths[0]
    assert (
        np.abs(backtest(method, record).central[10] - expected).mean() < 0.5 * np.abs(whole - expected).mean()
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("method", "tolerance"), [("auto", 1e-6), ("kernels", 0.05)])
def test_trials_are_separate_recordings(seed, method, tolerance):
    values, trial, following = henon_trials(seed)
    forecast = Forecaster(method=method).fit(values, groups=trial).forecast(3)
    assert forecast.mean == pytest.approx(following, abs=tolerance)


@pytest.mark.parametrize("name", ["kernels", "ensemble", "driven", "direct"])
def test_whole_trials_are_held_out(name):
    values = henon_trials(0, trials=8, rows=150)[0]
    folds = METHODS[name]().folds(Record.of(values[:, None], starts=range(0, 1200, 150)))
    assert not (np.append(folds.starts, folds.stops) % 150).any()


def logistic(rate, rows, value=0.3):
    return np.array([value := rate * value * (1 - value) for _ in range(rows)])


def test_a_recording_s_constant_is_interpolated():
    rates = np.repeat([3.6, 3.7, 3.8, 3.9, 3.99], 100)
    values = np.concatenate([logistic(rate, 100) for rate in rates[::100]])
    forecaster = Forecaster().fit(values, inputs=rates, groups=rates)
    # The window of period three, which no recording shows.
    truth, rate = logistic(3.835, 220), np.full(220, 3.835)
    ahead = forecaster.forecast(200, history=truth[:20], history_inputs=rate[:20], inputs=rate[20:])
    assert ahead.mean == pytest.approx(truth[20:], abs=1e-6)


def on_each(*names):
    return MachineSettings(kernels=tuple(Gaussian(variables=(name,)) for name in names), C=10)


def test_the_weights_of_kernels_on_subsets_say_which_column_matters(tmp_path):
    inputs = np.random.default_rng(6).uniform(-1, 1, (300, 2))
    data = Dataset.from_array(
        np.column_stack([np.sin(3 * inputs[:, 1]), inputs]), columns=("y", "hum", "drive")
    )
    task = SeriesTask(columns=("y",), inputs=("hum", "drive"), steps=5, future="hold")
    experiment = Experiment(data=data, task=task, machine=on_each("y", "hum", "drive"))
    experiment = experiment.replace(embedding=experiment.embedding.replace(dimension=2))
    assert [kernel.positions for kernel in experiment.machine.kernels] == [(0, 1), (2, 4), (3, 5)]
    save_session(
        Session(experiment=experiment, runs=(Run(name="A", result=run(experiment)),)), tmp_path / "s.json"
    )
    shares = load_session(tmp_path / "s.json").runs[0].result.report().shares
    assert shares.labels[2] == "Gaussian σ=1 on drive"
    assert shares.values[2] > 0.95


def test_a_kernel_on_an_absent_column_is_refused():
    response, force = spring(0, 100)
    with pytest.raises(Refusal, match="on drive names a column"):
        Forecaster(method=KernelSet(machine=on_each("x", "drive"))).fit(response, inputs=force)


def test_the_response_to_a_rare_pulse_is_no_spike():
    pulses = np.isin(np.arange(420), [40, 170, 300, 410]).astype(float)
    response = pulses + 0.01 * np.random.default_rng(7).standard_normal(420)
    forecaster = Forecaster(method="autoregression").fit(response[:400], inputs=pulses[:400])
    assert forecaster.forecast(20, inputs=pulses[400:]).mean == pytest.approx(pulses[400:], abs=0.05)


def test_a_very_short_record_is_not_fitted_through_every_row():
    response, force = spring(8, 32)
    ahead = Forecaster().fit(response[:22], inputs=force[:22]).forecast(10, inputs=force[22:])
    assert (ahead.upper - ahead.lower).min() > 0.005 * response.std()


def test_tuning_rows_come_from_every_recording_where_there_are_inputs():
    values, rows = np.zeros((30, 1)), np.arange(30)
    assert Record.of(values, values, (0, 10, 20)).latest(rows, 6).tolist() == [8, 9, 18, 19, 28, 29]
    assert Record.of(values, None, (0, 10, 20)).latest(rows, 3).tolist() == [27, 28, 29]
