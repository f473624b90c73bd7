import numpy as np
import pytest

from mklgui.core.errors import Cancelled, Refusal
from mklgui.core.monitor import Monitor
from mklgui.data import Dataset, Preparation, Simulation
from mklgui.dynamics import Embedding
from mklgui.experiments import (
    Experiment,
    Pairs,
    SeriesTask,
    describe_settings,
    differences,
    drafts,
    editable,
    kernel_shares,
    run,
)
from mklgui.forecasting import METHODS, Record
from mklgui.forecasting.folds import Folds
from mklgui.models.tuning import Tuning
from mklgui.models.validation import Validation


def henon(length):
    x = [0.1, 0.1]
    while len(x) < length + 50:
        x.append(1 - 1.4 * x[-1] ** 2 + 0.3 * x[-2])
    return np.array(x[50:])


def experiment_on(values, *, preparation=None, steps=10, **settings):
    data = Dataset.from_array(values)
    task = SeriesTask(columns=data.names, steps=steps, preparation=preparation or Preparation())
    return Experiment.on(data, task=task, embedding=Embedding(dimension=2)).replace(**settings)


@pytest.mark.parametrize(
    "settings",
    [
        *({"method": method} for method in METHODS if method != "equations"),
        {"preparation": Preparation(detrend=True, difference=1)},
        {"tuning": Tuning(budget=8), "validation": Validation(folds=2), "pairs": Pairs(count=30)},
    ],
    ids=lambda settings: str(settings.get("method", next(iter(settings)))),
)
def test_the_test_part_reaches_neither_the_model_nor_its_free_run_and_band(settings):
    values = henon(80)
    changed = np.concatenate([values[:60], 50 + 7 * values[60:][::-1]])
    first, second = (run(experiment_on(each, **settings)) for each in (values, changed))
    assert first.predictor == second.predictor
    assert (first.tuned, first.validation) == (second.tuned, second.validation)
    for part in "values", "lower", "upper":
        np.testing.assert_array_equal(getattr(first.free_run, part), getattr(second.free_run, part))
    assert first.direct.score != second.direct.score


def test_predictions_are_in_the_series_units_and_the_forecast_continues_it():
    values = 1000 + 50 * henon(403)
    result = run(experiment_on(values[:400], steps=3))
    np.testing.assert_allclose(result.forecast.values[:, 0], values[400:], atol=4)
    assert result.forecast.start == 400
    assert (result.forecast.lower < result.forecast.values).all()
    errors = result.direct.values[300:, 0] - values[300:400]
    assert result.direct.score.rmse == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert result.direct.persistence.rmse == pytest.approx(np.sqrt(np.mean(np.diff(values[299:400]) ** 2)))
    assert result.summary.startswith("Reliable for at least 3 steps from here; usually about")


def test_a_longer_horizon_is_labelled_and_still_runs_free():
    values = np.sin(np.arange(330) / 4)
    result = run(experiment_on(values[:300], steps=30, embedding=Embedding(dimension=3, delay=2, horizon=4)))
    assert result.direct.label == "Direct 4-step"
    np.testing.assert_allclose(result.forecast.values[:, 0], values[300:], atol=0.15)
    assert result.direct.persistence.rmse == pytest.approx(
        np.sqrt(np.mean((values[225:300] - values[221:296]) ** 2))
    )


@pytest.mark.parametrize("missing", [[], [199], [150, 197, 198]])
def test_preparation_is_undone_even_after_a_gap(missing):
    t = np.arange(224)
    truth = np.exp(0.01 * t + 0.2 * np.sin(t / 3))
    values = truth[:200].copy()
    values[missing] = np.nan
    preparation = Preparation(log=True, difference=1)
    result = run(experiment_on(values, steps=24, preparation=preparation, method="autoregression"))
    np.testing.assert_allclose(result.forecast.values[:, 0], truth[200:], rtol=1e-6)


def test_the_band_of_a_logarithm_is_positive_and_grows_with_the_level():
    t = np.arange(500)
    values = np.exp(0.03 * t + np.random.default_rng(0).normal(0, 0.5, 500))
    preparation = Preparation(log=True, detrend=True)
    result = run(experiment_on(values[:400], steps=100, preparation=preparation, method="autoregression"))
    lower, upper = result.forecast.lower[:, 0], result.forecast.upper[:, 0]
    assert lower.min() > 0
    assert 0.8 <= np.mean((lower <= values[400:]) & (values[400:] <= upper)) <= 0.98


def test_a_logarithm_that_runs_away_stays_finite():
    values = np.exp(np.arange(100.0) + henon(100))
    preparation = Preparation(log=True, detrend=True)
    forecast = run(experiment_on(values, steps=2000, preparation=preparation, method="seasonal")).forecast
    assert np.isfinite([forecast.values, forecast.lower, forecast.upper]).all()


def test_a_last_value_with_no_logarithm_is_crossed_like_a_gap():
    truth = np.exp(0.05 * np.arange(110) + 0.2 * np.sin(np.arange(110) / 3))
    values = np.append(truth[:99], 0.0)
    preparation = Preparation(log=True, difference=1)
    result = run(experiment_on(values, preparation=preparation, method="autoregression"))
    np.testing.assert_allclose(result.forecast.values[:, 0], truth[100:], rtol=1e-6)


def test_the_trend_has_not_seen_the_rows_that_measure_the_band():
    # Level for three quarters, then rising: a trend learned in time is flat, and misses the rise.
    values = np.maximum(np.arange(200.0) - 150, 0) + 1e-6 * henon(200)
    task = SeriesTask(columns=("x",), preparation=Preparation(detrend=True), test_fraction=0)
    errors = run(experiment_on(values, task=task, method="neighbours")).errors
    risen = values[Folds.forward(Record.of(values[:, None])).origins]
    assert errors.rmse[0, 0] == pytest.approx(np.sqrt(np.mean(risen**2)), rel=0.2)


def test_persistence_repeats_the_last_value_whatever_the_preparation():
    values, preparation = 5 + henon(60), Preparation(log=True, difference=1, detrend=True)
    result = run(experiment_on(values, preparation=preparation, method="persistence"))
    np.testing.assert_allclose(result.forecast.values, values[-1])
    assert describe_settings(result.experiment)["Preparation"] == "logarithm"


def test_auto_tells_of_gaps_once():
    values = np.where(np.arange(60) == 9, np.nan, np.sin(np.arange(60)))
    assert sum("gap" in note for note in run(experiment_on(values, method="auto")).notes) == 1


def test_the_summary_owns_up_to_a_gap_at_the_end():
    result = run(experiment_on(np.append(henon(100), [np.nan] * 7), method="persistence"))
    assert result.summary.endswith("the forecast's first row is already step 8.")


def test_the_settings_state_the_step_that_a_system_took():
    assert describe_settings(Experiment.on(Simulation(length=30).generate()))["Simulation: Step"] == "0.05"


def test_windows_that_touch_a_gap_are_left_out_and_the_user_is_told():
    values = henon(200)
    values[[0, 40]] = np.nan
    result = run(experiment_on(values))
    assert set(range(2, 150)) - set(result.predictor.rule.rows) == {2, 40, 41, 42}
    assert any("gap" in note for note in result.notes)


def test_a_random_walk_is_not_flattered():
    walk = np.random.default_rng(0).normal(size=600).cumsum()
    assert (
        run(experiment_on(walk, pairs=Pairs(count=150))).summary == "No better than repeating the last value."
    )


@pytest.mark.parametrize(
    ("values", "settings", "message"),
    [
        (np.full(100, 3.5), {}, "does not vary"),
        (henon(6), {}, "at least 20"),
        (np.column_stack([henon(100), np.ones(100)]), {}, "x2: The series does not vary"),
        (1e200 * henon(100), {}, "too large or too small"),
        (1e-200 * henon(100), {}, "too large or too small"),
        (
            henon(40),
            {"method": "seasonal", "preparation": Preparation(difference=12)},
            "Once it is prepared: The series has 18 values",
        ),
        (henon(100), {"embedding": Embedding(dimension=20, delay=5)}, "needs 98 training values"),
        (
            henon(100),
            {"embedding": Embedding(horizon=2), "preparation": Preparation(difference=1)},
            "not yet known",
        ),
    ],
)
def test_refusals_name_the_cause(values, settings, message):
    with pytest.raises(Refusal, match=message):
        run(experiment_on(values, **settings))


def test_iterations_stream_as_drafts_and_can_be_cancelled(monkeypatch):
    monkeypatch.setattr(drafts, "_FIRST_PAUSE", 0)
    monkeypatch.setattr(drafts, "_SHORTEST_PAUSE", 0)
    monkeypatch.setattr(drafts, "_PAUSE_PER_COST", 0)
    seen = []

    def listen(progress):
        if progress.partial is not None:
            seen.append(progress.partial)
        if len(seen) == 3:
            monitor.cancel()

    monitor = Monitor(listen)
    with pytest.raises(Cancelled):
        run(experiment_on(henon(131)), monitor)
    assert all(draft.draft and not draft.machines[0].converged for draft in seen)
    assert seen[0].direct != seen[2].direct


def test_stopping_auto_keeps_its_best_so_far():
    monitor = Monitor(lambda progress: progress.partial is not None and monitor.cancel())
    result = run(experiment_on(henon(300), method="auto"), monitor)
    assert result.stopped_early
    assert not result.draft
    assert result.direct.score.nrmse < 0.5


def test_the_kernels_shares_add_up_to_the_prediction():
    result = run(experiment_on(henon(120)))
    rows, shares = kernel_shares(result)
    assert np.ptp(result.direct.values[rows, 0] - shares.sum(axis=0)) < 1e-9


def test_only_settings_that_a_method_uses_are_stated():
    experiment = experiment_on(henon(60))
    wider = experiment.replace(embedding=Embedding(dimension=3))
    baseline = experiment.replace(method="persistence")
    assert differences([experiment, wider]) == {"Dimension": ["2", "3"]}
    assert "Dimension" not in describe_settings(baseline)


def test_a_tuned_choice_opens_as_the_same_model():
    tuned = run(experiment_on(henon(60), tuning=Tuning(budget=8)))
    np.testing.assert_allclose(run(editable(tuned)).direct.values, tuned.direct.values, atol=1e-4)


def test_a_long_forecast_is_one_unbroken_run_that_can_be_cancelled():
    values = henon(60)
    experiment = experiment_on(values, steps=2100)
    result = run(experiment)
    np.testing.assert_array_equal(
        result.forecast.values, result.model.predictor.continue_from(values[:, None], 2100)
    )
    monitor = Monitor(lambda report: report.stage == "Forecasting" and report.fraction and monitor.cancel())
    with pytest.raises(Cancelled):
        run(experiment, monitor)


def test_the_tuned_baseline_opens_as_the_same_model():
    baseline = run(experiment_on(henon(60), method="tuned-svr", pairs=Pairs(count=10)))
    assert run(editable(baseline)).predictor == baseline.predictor


@pytest.mark.parametrize("stage", ["Predicting the test part", "Forecasting"])
def test_stopping_after_the_search_keeps_autos_model(stage):
    monitor = Monitor(lambda report: report.stage == stage and monitor.cancel())
    result = run(experiment_on(henon(120), steps=1_000_000).replace(method="auto"), monitor)
    assert result.stopped_early
    assert result.forecast.values[:5, 0] == pytest.approx(henon(125)[120:], abs=1e-6)
