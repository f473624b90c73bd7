import numpy as np
import pytest

from mklgui.core import thread_pool
from mklgui.core.errors import Cancelled, Refusal
from mklgui.core.monitor import Monitor
from mklgui.forecasting import BASELINES, Forecaster, KernelSet, Model, Record
from mklgui.forecasting.auto import deterministic, stochastic
from mklgui.kernels import Gaussian

T = np.arange(3000.0)


def lasts(predicted, actual):
    return int(np.argmax(np.append(np.abs(predicted - actual) > 0.4 * actual.std(), True)))


def test_a_sine_continues():
    sine = np.sin(T / 4).round(9)
    assert Forecaster().fit(sine[:400]).forecast(200).mean == pytest.approx(sine[400:600], abs=0.01)


@pytest.mark.parametrize(("noise", "tolerance"), [(0, 1e-6), (0.03, 0.1)])
def test_trend_and_season_rise_past_the_training_range(noise, tolerance):
    truth = 0.05 * T + np.sin(2 * np.pi * T / 12)
    series = truth[:180] + noise * np.random.default_rng(0).standard_normal(180)
    assert Forecaster().fit(series).forecast(48).mean == pytest.approx(truth[180:228], abs=tolerance)


def test_a_tiny_spread_keeps_its_digits(henon):
    series = 1.05 + 1e-5 * henon
    assert Forecaster().fit(series[:100]).forecast(5).mean == pytest.approx(series[100:105], abs=1e-11)


def test_a_random_walk_is_no_better_than_its_last_value():
    walk = np.random.default_rng(0).standard_normal(200).cumsum()
    forecaster = Forecaster().fit(walk)
    forecast = forecaster.forecast(400)
    assert forecaster.reliability() == "No better than repeating the last value."
    # The walk's own deviation after h steps is √h.
    deviations = np.sqrt(np.arange(1, 401))
    assert (np.abs(forecast.mean - walk[-1]) < 0.3 * deviations).all()
    assert forecast.upper[-1] - walk[-1] > 10 * (forecast.upper[0] - walk[-1])


def test_a_baseline_has_no_kernels_to_edit(henon):
    with pytest.raises(Refusal, match="baseline"):
        Forecaster(method="persistence").fit(henon[:50]).model_.editable()


def test_white_noise_gets_its_mean():
    assert Forecaster().fit(np.random.default_rng(0).standard_normal(150)).model_.description == "The mean"


@pytest.mark.parametrize(
    ("name", "steps", "expected", "tolerance"),
    [
        ("sine", 200, lambda t: np.sin(t / 4), 0.01),
        ("trend-and-season", 48, lambda t: 0.05 * t + np.sin(2 * np.pi * t / 12), 0.1),
    ],
)
def test_reference_cases(shared, name, steps, expected, tolerance):
    series = np.loadtxt(shared / "cases" / f"{name}.csv", delimiter=",", skiprows=1, usecols=-1)
    forecast = Forecaster().fit(series).forecast(steps)
    assert forecast.mean == pytest.approx(expected(len(series) + np.arange(steps)), abs=tolerance)


@pytest.mark.parametrize("count", [20, 50])
def test_short_series_work(henon, count):
    assert Forecaster().fit(henon[:count]).forecast(10).mean == pytest.approx(
        henon[count : count + 10], abs=1e-6
    )


def test_a_million_values_work():
    sine = np.sin(np.arange(1_000_010) / 3)
    assert Forecaster().fit(sine[:-10]).forecast(10).mean == pytest.approx(sine[-10:], abs=1e-6)


def test_chaos_on_a_trend_is_forecast_from_its_changes(henon):
    series = henon + 0.02 * T
    forecaster = Forecaster().fit(series[:150])
    assert forecaster.forecast(8).mean == pytest.approx(series[150:158], abs=1e-3)
    assert any("drifts" in note for note in forecaster.model_.notes)


def test_gaps_are_skipped_and_bridged(henon):
    series = henon[:200].copy()
    series[[0, 50, 51, 120, 197, 199]] = np.nan
    forecaster = Forecaster().fit(series)
    assert forecaster.forecast(5).mean == pytest.approx(henon[200:205], abs=1e-9)
    assert any("gap" in note for note in forecaster.model_.notes)


def test_channels_are_forecast_jointly(henon):
    series = np.column_stack([henon, 1e3 * np.sin(T / 5)])
    forecast = Forecaster().fit(series[:120]).forecast(10)
    assert forecast.lower.shape == forecast.upper.shape == (10, 2)
    assert forecast.mean == pytest.approx(series[120:130], abs=1e-6)


def test_lorenz_lasts_many_lyapunov_times_from_other_histories(fitted_lorenz, lorenz):
    x = lorenz[:, 0]
    steps = [
        lasts(fitted_lorenz.forecast(500, x[at - 100 : at]).mean, x[at : at + 500])
        for at in (900, 1500, 2100)
    ]
    assert np.median(steps) * 0.05 * 0.906 > 10
    assert "Lyapunov times" in fitted_lorenz.reliability(0.05 * 0.906)


def test_a_long_run_stays_on_the_attractor(fitted_lorenz, lorenz):
    forecast = fitted_lorenz.forecast(1500)
    assert forecast.mean[1000:].std() == pytest.approx(lorenz[:, 0].std(), rel=0.3)
    assert np.diff(forecast.mean).std() == pytest.approx(np.diff(lorenz[:, 0]).std(), rel=0.3)
    assert 15 < forecast.upper.max() < 30


@pytest.mark.parametrize("history", [np.full(100, 1e6), np.tile([30.0, -30.0], 50), np.zeros(100)])
def test_an_alien_history_does_not_run_away(fitted_lorenz, history):
    assert np.abs(fitted_lorenz.forecast(100, history).mean).max() < 30


def test_a_short_history_uses_the_members_that_fit(fitted_lorenz, lorenz):
    model, x = fitted_lorenz.model_, lorenz[:, 0]
    assert model.shortest_window < model.window
    history = x[1000 - model.window + 1 : 1000]
    assert fitted_lorenz.forecast(3, history).mean == pytest.approx(x[1000:1003], abs=0.01)
    with pytest.raises(Refusal, match=f"needs {model.shortest_window} values"):
        fitted_lorenz.forecast(3, history[: model.shortest_window - 1])


def test_a_saved_model_forecasts_the_same(fitted_lorenz, fitted_noisy, lorenz, henon):
    for forecaster, series in (fitted_lorenz, lorenz[:, :1]), (fitted_noisy, henon[:, None]):
        loaded = Model.model_validate_json(forecaster.model_.model_dump_json())
        assert loaded == forecaster.model_
        assert np.array_equal(
            loaded.forecast(Record.of(series), 50).paths, forecaster.forecast(50, series).paths[..., None]
        )


def test_the_choice_opens_as_a_working_kernel_set(fitted_lorenz, lorenz):
    model, x = fitted_lorenz.model_, lorenz[:, :1]
    assert len(model.weights) == len(model.kernel_labels)
    assert model.weights.sum() == pytest.approx(1)
    embedding, settings = model.editable()
    assert len(settings.kernels[0].widths) == embedding.dimension
    predictor = KernelSet(embedding=embedding, machine=settings).fit(Record.of(x[:400]))
    assert np.median(np.abs(predictor.direct(Record.of(x), 400, 1400) - x[400:1400])) < 0.01


def test_the_noise_is_estimated(fitted_noisy):
    assert fitted_noisy.method_.filter.noise[0] == pytest.approx(0.02, rel=0.2)


def test_the_band_holds_nine_values_in_ten(fitted_noisy, noisy_henon):
    inside = []
    for at in range(400, 2900, 100):
        forecast, actual = fitted_noisy.forecast(15, noisy_henon[at - 100 : at]), noisy_henon[at : at + 15]
        inside.append((forecast.lower <= actual) & (actual <= forecast.upper))
    assert 0.84 < np.mean(inside) < 0.96


def test_the_result_does_not_depend_on_the_core_count(monkeypatch, noisy_henon):
    models = []
    for cores in 1, 3:
        monkeypatch.setattr(thread_pool, "core_count", lambda cores=cores: cores)
        models.append(Forecaster(seed=5).fit(noisy_henon[:70]).model_)
    assert models[0] == models[1]


def test_stopping_keeps_the_best_so_far(lorenz):
    reported = []

    def listen(progress):
        if progress.partial is not None:
            reported.append(progress.partial())
            monitor.cancel()

    monitor = Monitor(listen)
    model = Forecaster().fit(lorenz[:400, 0], monitor).model_
    assert [each.predictor for each in reported] == [model.predictor]
    assert "stopped early" in model.notes[-1]
    with pytest.raises(Cancelled):
        Forecaster().fit(lorenz[:400, 0], monitor)


@pytest.mark.parametrize(
    ("series", "message"),
    [
        (np.ones(100), "does not vary"),
        (np.column_stack([T, np.ones(3000)]), "Column 2 does not vary"),
        (T[:6], "has 6 values.*at least 20"),
        ([], "has 0 values"),
        (np.where(T % 2, T, np.nan), "too many gaps"),
        (np.append(T, np.inf), "infinite"),
        (1e200 * T, "too large"),
        (["a"] * 30, "only numbers"),
        (np.ones((30, 2, 2)), "shaped"),
    ],
)
def test_unusable_series_are_refused(series, message):
    with pytest.raises(Refusal, match=message):
        Forecaster().fit(series)


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"steps": 0}, "horizon"),
        ({"steps": 2.5}, "horizon"),
        ({"steps": 5, "level": 90}, "between 0 and 1"),
        ({"steps": 5, "history": np.ones((50, 2))}, "2 columns"),
        ({"steps": 5, "history": np.full(100, 1e200)}, "too large"),
        ({"steps": 5, "history": []}, "values in a row"),
    ],
)
def test_unusable_requests_are_refused(fitted_noisy, request_, message):
    with pytest.raises(Refusal, match=message):
        fitted_noisy.forecast(**request_)


@pytest.mark.parametrize("shape", [(40, 1), (50, 20)])
def test_short_noise_is_not_taken_for_predictable(shape):
    errors = Forecaster().fit(np.random.default_rng(1).standard_normal(shape)).model_.errors
    assert errors.nrmse[0] > 0.8


def test_a_long_run_of_any_method_can_be_cancelled(fitted_lorenz, fitted_noisy, henon):
    values = henon[:200, None]
    baselines = [Forecaster(method=name).fit(values).model_ for name in BASELINES]

    def stop_midway(progress):
        if progress.fraction:
            raise Cancelled

    for model in fitted_lorenz.model_, fitted_noisy.model_, *baselines:
        with pytest.raises(Cancelled):
            model.forecast(Record.of(values), 1_000_000, monitor=Monitor(stop_midway))


def test_a_tuned_svr_is_used_where_the_search_does_no_better(monkeypatch, henon):
    def poor_search(search):
        machine = search.machine(1, Gaussian.unit()).replace(ridge=1e3)
        yield "Searching", 0.5, [search.judge_ensemble([machine])]

    monkeypatch.setattr(deterministic, "stages", poor_search)
    monkeypatch.setattr(stochastic, "is_clean", lambda *_: True)
    forecaster = Forecaster().fit(henon[:200])
    assert [kernel.label for kernel in forecaster.method_.machine.kernels] == ["Gaussian"]
    assert forecaster.forecast(1).mean == pytest.approx(henon[200], abs=0.01)


def test_runs_from_early_origins_do_not_spoil_the_measured_errors():
    chirp = np.sin(np.cumsum(np.where(T[:500] < 380, 0.31, 0.36)))
    noisy = chirp + 0.007 * np.random.default_rng(0).standard_normal(500)
    assert Forecaster().fit(noisy).model_.errors.nrmse[0] < 0.05


def test_the_filter_passes_over_a_spike(fitted_noisy, henon):
    history = henon[900:1000].copy()
    history[-1] += 3 * henon.std()
    assert fitted_noisy.forecast(2, history).mean == pytest.approx(henon[1000:1002], abs=0.1)
