"""Runs an experiment on a series: fit on the training part, test on the rest, then forecast."""

from contextlib import suppress

from mklgui.core.arrays import Floats
from mklgui.core.errors import Cancelled, Refusal
from mklgui.core.monitor import Monitor
from mklgui.data import Transform
from mklgui.experiments.drafts import captioned, drafting
from mklgui.experiments.evaluation import HeldOutErrors, SplitSeries
from mklgui.experiments.experiment import Experiment
from mklgui.experiments.notes import notes_on
from mklgui.experiments.reconstruction import reconstruct_states
from mklgui.experiments.result import SeriesResult
from mklgui.experiments.selection import Selection, select
from mklgui.forecasting import (
    AnyPredictor,
    AutoModel,
    KernelPredictor,
    fit_auto,
    fit_baseline,
    fit_kernel_predictor,
    reliability_sentence,
)
from mklgui.forecasting.series import check_series, last_quarter
from mklgui.models.machine import Snapshot

# Direct predictions cover this many rows before the split and after it.
_DIRECT_ROWS = (5_000, 50_000)
_DRAFT_DIRECT_ROWS = (300, 750)
_DRAFT_STEPS = 80
_MOST_MEASURED_STEPS = 2_000
_FEWEST_TEST_ROWS = 20


def run_series(experiment: Experiment, monitor: Monitor, draft: bool) -> SeriesResult:
    series = SplitSeries.of(experiment)
    selection = Selection(experiment.machine)
    if experiment.method == "kernels":
        _check_embedding(experiment, series)
        if not draft:
            selection = select(
                experiment, series.training_problem(experiment), experiment.validation, monitor
            )
    else:
        _check_prepared(series)

    def preview(partial: object) -> SeriesResult | None:
        if isinstance(partial, Snapshot) and len(series.task.columns) == 1:
            rows = experiment.pairs.rows(series.training, experiment.embedding)
            partial = KernelPredictor.of((partial.machine(),), series.training, experiment.embedding, rows)
        return (
            _draft(experiment, series, partial) if isinstance(partial, AutoModel | KernelPredictor) else None
        )

    chosen = experiment.replace(machine=selection.settings)
    predictor = _fit(chosen, series.training, drafting(monitor, preview))
    if draft:
        return _draft(experiment, series, predictor)
    calibration, steps = _own_errors(series, predictor), series.task.forecast_steps(len(series))
    try:
        monitor.check()
        calibration = calibration or _calibrate(chosen, series, captioned(monitor, "Measuring the bands"))
        result = _test(experiment, series, predictor, calibration, steps, monitor)
    except Cancelled:
        if not isinstance(predictor, AutoModel):
            raise
        # Auto's best so far still deserves a result, if not a forecast so long that it needs stopping again.
        result = _test(
            experiment, series, predictor, calibration, min(steps, _MOST_MEASURED_STEPS), Monitor()
        )
        return result.replace(stopped_early=True)
    return result.replace(validation=selection.validation, tuned=selection.tuned)


def _check_embedding(experiment: Experiment, series: SplitSeries) -> None:
    embedding = experiment.embedding
    if series.split < embedding.span + 2:
        raise Refusal(
            f"This embedding needs {embedding.span + 2} training values, not {series.split}. "
            "Lower the dimension, the delay or the test share.",
            "dimension",
        )
    if 0 < series.transform.difference < embedding.horizon:
        raise Refusal(
            f"Undoing the difference {embedding.horizon} steps on needs values that are not yet known. "
            "Set the horizon to 1, or switch the difference off.",
            "horizon",
        )


def _check_prepared(series: SplitSeries) -> None:
    """The series as it was read has passed this check already, so the preparation is to blame."""
    try:
        check_series(series.training)
    except Refusal as refusal:
        raise Refusal(f"Once it is prepared: {refusal} Switch a step off.", "difference") from None


def _fit(experiment: Experiment, values: Floats, monitor: Monitor) -> AnyPredictor:
    if experiment.method == "kernels":
        return fit_kernel_predictor(
            values, experiment.embedding, experiment.machine, experiment.pairs, monitor
        )
    if experiment.method == "auto":
        return fit_auto(values, experiment.seed, monitor)
    return fit_baseline(experiment.method, values, monitor)


def _measured_steps(series: SplitSeries) -> int:
    """Even a short forecast comes with a sentence on how far a longer one would hold."""
    usual = series.task.replace(steps=None).forecast_steps(len(series))
    return min(max(usual, series.task.forecast_steps(len(series))), _MOST_MEASURED_STEPS)


def _own_errors(series: SplitSeries, predictor: AnyPredictor) -> HeldOutErrors | None:
    """Auto has held out part of the training rows already, but in the units that it was given."""
    if isinstance(predictor, AutoModel) and series.transform == Transform():
        return HeldOutErrors(predictor.errors, predictor.persistence_errors)
    return None


def _calibrate(experiment: Experiment, series: SplitSeries, monitor: Monitor) -> HeldOutErrors | None:
    """Errors from the training part alone: a second fit, without its last quarter, runs free over that."""
    cut = last_quarter(series.training)
    quickest = experiment.replace(machine=experiment.machine.replace(solver="auto"))
    with suppress(Refusal):
        shorter = series.training_split_at(cut)
        predictor = _fit(quickest, shorter.training, monitor)
        return shorter.held_out_errors(predictor, cut, _measured_steps(series), monitor)
    return None


def _draft(experiment: Experiment, series: SplitSeries, predictor: AnyPredictor) -> SeriesResult:
    direct = series.direct(predictor, *_around_split(series, _DRAFT_DIRECT_ROWS), Monitor())
    result = SeriesResult(experiment=experiment, predictor=predictor, direct=direct, draft=True)
    steps = series.task.forecast_steps(len(series))
    if isinstance(predictor, AutoModel):
        errors = _own_errors(series, predictor)
        return _with_runs(result, series, min(steps, _MOST_MEASURED_STEPS), errors, errors, Monitor())
    steps = min(steps, _DRAFT_STEPS, len(series) - series.split)
    free_run = series.free_run(predictor, series.split, steps, None, Monitor()) if steps else None
    return result.replace(free_run=free_run, states=free_run and reconstruct_states(series, free_run))


def _test(
    experiment: Experiment,
    series: SplitSeries,
    predictor: AnyPredictor,
    calibration: HeldOutErrors | None,
    steps: int,
    monitor: Monitor,
) -> SeriesResult:
    monitor.report("Predicting the test part")
    direct = series.direct(predictor, *_around_split(series, _DIRECT_ROWS), monitor)
    errors = calibration
    if len(series) - series.split >= _FEWEST_TEST_ROWS:
        monitor.report("Running free")
        with suppress(Refusal):
            errors = series.held_out_errors(predictor, series.split, _measured_steps(series), monitor)
    monitor.report("Forecasting")
    result = SeriesResult(experiment=experiment, predictor=predictor, direct=direct)
    result = _with_runs(result, series, steps, calibration, errors, monitor)
    return result.replace(notes=notes_on(result, series))


def _around_split(series: SplitSeries, reach: tuple[int, int]) -> tuple[int, int]:
    return max(0, series.split - reach[0]), min(len(series), series.split + reach[1])


def _with_runs(
    result: SeriesResult,
    series: SplitSeries,
    steps: int,
    calibration: HeldOutErrors | None,
    errors: HeldOutErrors | None,
    monitor: Monitor,
) -> SeriesResult:
    """The test run's band comes from `calibration`, so that the test part can judge the band too."""
    predictor, tested = result.predictor, min(steps, len(series) - series.split)
    free_run = series.free_run(predictor, series.split, tested, calibration, monitor) if tested else None
    forecast = series.free_run(predictor, len(series), steps, errors, monitor)
    states = reconstruct_states(series, free_run or forecast)
    result = result.replace(free_run=free_run, forecast=forecast, states=states)
    if errors is None:
        return result if result.draft else result.replace(summary="Too few values to say how far this holds.")
    data = series.data
    summary = reliability_sentence(errors.own, errors.persistence, data.time, data.lyapunov_per_step)
    if missing := result.rows_missing_before(len(series)):
        summary += f" The series ends in a gap, so the forecast's first row is already step {missing + 1:,}."
    return result.replace(errors=errors.own, persistence_errors=errors.persistence, summary=summary)
