"""Runs an experiment on a series: fit, test on the last part, then learn that too and forecast."""

from contextlib import nullcontext, suppress

import numpy as np

from mklgui.core.errors import Cancelled, Refusal
from mklgui.core.monitor import Monitor
from mklgui.core.thread_pool import side_by_side
from mklgui.experiments.drafts import captioned, drafting
from mklgui.experiments.evaluation import MOST_MEASURED_STEPS, SplitSeries, prediction_of
from mklgui.experiments.experiment import Experiment, Future
from mklgui.experiments.future import MissingFuture, on_condition
from mklgui.experiments.notes import notes_on
from mklgui.experiments.reconstruction import reconstruct_states
from mklgui.experiments.result import SeriesResult
from mklgui.experiments.scores import Scores
from mklgui.experiments.selection import Selection, select
from mklgui.forecasting import Method, Model, Skill, fit_model, reliability_sentence
from mklgui.forecasting.methods.kernel_set import without_doubt
from mklgui.forecasting.series import drifts

# Direct predictions cover this many rows before the split and after it.
_DIRECT_ROWS = (5_000, 50_000)
_DRAFT_DIRECT_ROWS = (250, 500)
_DRAFT_STEPS, _MEASURED_DRAFT_STEPS = 60, 160
"""A draft covers the rows that the plots open on."""
_FEWEST_TEST_ROWS = 20
_CHANGED = 2.5
"""Test errors this many times the held-out ones, and a fifth of the spread, show a change in the series."""


def run_series(experiment: Experiment, monitor: Monitor, draft: bool) -> SeriesResult:
    series = SplitSeries.of(experiment)
    selection = Selection(experiment.machine)
    if experiment.uses_kernel_set:
        _check_embedding(experiment, series)
        if not draft and (experiment.validation or experiment.tuning):
            problem = series.training_problem(experiment)
            selection = select(experiment, problem, experiment.validation, monitor)
    method = experiment.replace(machine=selection.settings).prepared_method

    def preview(partial: object) -> SeriesResult | None:
        return _draft(experiment, series, partial()) if callable(partial) else None

    with without_doubt() if draft and experiment.uses_kernel_set else nullcontext():
        model = fit_model(method, series.training, drafting(monitor, preview), quick=draft)
    if draft:
        return _draft(experiment, series, model)
    try:
        monitor.check()
        result = _finished(experiment, series, method, model, series.steps, monitor)
    except Cancelled:
        if not method.for_editor.keeps_best:
            raise
        # A search's best still deserves a result, if not a forecast so long that it needs stopping again.
        steps = min(series.steps, MOST_MEASURED_STEPS)
        return _finished(experiment, series, None, model, steps, Monitor()).replace(stopped_early=True)
    return result.replace(validation=selection.validation, tuned=selection.tuned)


def result_of_model(experiment: Experiment, model: Model, monitor: Monitor) -> SeriesResult:
    """For a model that has already been fitted as the experiment says, with no test part."""
    series = SplitSeries.of(experiment)
    return _finished(experiment, series, None, model, series.steps, monitor)


def with_future(result: SeriesResult, how: Future, monitor: Monitor) -> SeriesResult:
    """The same run, with another future for its known inputs. That bears on no fit and no score."""
    experiment = result.experiment.replace(task=result.experiment.task.replace(future=how))
    series = SplitSeries.of(experiment)
    result = _with_forecast(result.replace(experiment=experiment, notes=()), series, series.steps, monitor)
    return result.replace(notes=notes_on(result, series))


def _check_embedding(experiment: Experiment, series: SplitSeries) -> None:
    embedding = experiment.embedding
    if series.split < embedding.span + 2:
        raise Refusal(
            f"This embedding needs {embedding.span + 2} training values, not {series.split}. "
            "Lower the dimension, the delay or the test share.",
            "dimension",
        )
    if 0 < series.task.preparation.difference < embedding.horizon:
        raise Refusal(
            f"Undoing the difference {embedding.horizon} steps on needs values that are not yet known. "
            "Set the horizon to 1, or switch the difference off.",
            "horizon",
        )


def _draft(experiment: Experiment, series: SplitSeries, model: Model) -> SeriesResult:
    """A search's drafts have been measured a little, so they come with a band and a forecast."""
    direct = series.direct(model.predictor, *_around_split(series, _DRAFT_DIRECT_ROWS), Monitor())
    result = SeriesResult(experiment=experiment, model=model, direct=direct, draft=True)
    steps = min(series.steps, _DRAFT_STEPS if model.skill is None else _MEASURED_DRAFT_STEPS)
    result = result.replace(free_run=series.free_run(model, steps, Monitor()))
    return _with_forecast(result, series, steps, Monitor()) if model.skill else _with_states(result, series)


def _finished(
    experiment: Experiment,
    series: SplitSeries,
    method: Method | None,
    model: Model,
    steps: int,
    monitor: Monitor,
) -> SeriesResult:
    """Without a `method`, there is no time to choose again."""
    monitor.report("Predicting the test part")

    def predictions() -> SeriesResult:
        return SeriesResult(
            experiment=experiment,
            model=model,
            direct=series.direct(model.predictor, *_around_split(series, _DIRECT_ROWS), monitor),
            # Its band was measured inside the training part, so that the test part can judge the band too.
            free_run=series.free_run(model, steps, monitor),
            held_out=model.skill.errors if model.skill else None,
        )

    test, result = side_by_side(
        lambda: _tested(series, model, monitor.child()), predictions, model.predictor.is_heavy
    )
    tested, scores = test
    result = result.replace(scores=scores)
    if series.split < len(series):
        monitor.report(stage := "Learning from every row")
        final = _on_every_row(series, method, model, tested, captioned(monitor, stage))
        result = result.replace(model=final, tested=model.predictor, test_skill=tested)
    monitor.report("Forecasting")
    result = _with_forecast(result, series, steps, monitor)
    return result.replace(notes=notes_on(result, series))


def _tested(series: SplitSeries, model: Model, monitor: Monitor) -> tuple[Skill | None, Scores | None]:
    if len(series) - series.split >= _FEWEST_TEST_ROWS:
        with suppress(Refusal):
            runs, scored = series.test_runs(model, monitor)
            return Skill.of(runs), Scores.of(runs, scored, model.skill)
    return None, None


def _on_every_row(
    series: SplitSeries, method: Method | None, model: Model, tested: Skill | None, monitor: Monitor
) -> Model:
    """The same method, unless the test part shows that the choice no longer suits the series."""
    with suppress(Refusal):
        if method is None or method == model.method or not _has_changed(series, model.skill, tested):
            skill = model.skill if tested is None else tested.after(model.skill)
            return model.replace(skill=skill).updated(series.record, monitor)
    if method is None:
        return model
    final = fit_model(method, series.record, monitor)
    if final.method.for_editor == model.method.for_editor and tested is not None:
        return final.replace(skill=tested.after(model.skill))
    remark = (
        f"The series changes in its test part, so the forecast's model was chosen again: {final.description}."
    )
    return final.replace(remarks=(*final.remarks, remark))


def _has_changed(series: SplitSeries, held_out: Skill | None, tested: Skill | None) -> bool:
    if drifts(series.record.values) and not drifts(series.training.values):
        return True
    if held_out is None or tested is None:
        return False
    steps = min(held_out.errors.steps, tested.errors.steps, max(held_out.usual_steps // 2, 10))
    before, after = (np.mean(each.errors.rmse[:steps] / held_out.yardstick) for each in (held_out, tested))
    return bool(after > max(_CHANGED * before, 0.2))


def _around_split(series: SplitSeries, reach: tuple[int, int]) -> tuple[int, int]:
    return max(0, series.split - reach[0]), min(len(series), series.split + reach[1])


def _with_forecast(result: SeriesResult, series: SplitSeries, steps: int, monitor: Monitor) -> SeriesResult:
    model, data, task = result.model, series.data, series.task
    try:
        forecast = model.forecast(series.record, steps, series.future_inputs(steps), task.level, monitor)
    except MissingFuture as missing_future:
        # The fit and its scores are still worth having.
        usually = reliability_sentence(model.skill, None, data.time, data.lyapunov_per_step)
        return _with_states(result.replace(summary=f"{usually} {missing_future}"), series)
    result = result.replace(forecast=prediction_of(forecast, "Forecast", len(series)), notes=forecast.notes)
    summary = reliability_sentence(model.skill, forecast, data.time, data.lyapunov_per_step)
    summary = on_condition(summary, series.record, series.given_future, steps, task.future)
    if missing := result.rows_missing_before(len(series)):
        summary += f" The series ends in a gap, so the forecast's first row is already step {missing + 1:,}."
    return _with_states(result.replace(summary=summary), series)


def _with_states(result: SeriesResult, series: SplitSeries) -> SeriesResult:
    return result.replace(states=result.first_run and reconstruct_states(series, result.first_run))
