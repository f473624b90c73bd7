"""Whether the parts of a stored session fit each other. Each has already been found valid on its own."""

from collections.abc import Iterator

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.experiments.experiment import Experiment, SeriesTask
from mklgui.experiments.result import FAN, Prediction, Result, SeriesResult, TableResult
from mklgui.experiments.table_run import table_rows
from mklgui.experiments.use import Use
from mklgui.forecasting import HorizonErrors
from mklgui.kernels import gram_matrices
from mklgui.models.machine import Machine

# A filter may ask for more history than there is, but never so much more.
_SPARE_ROWS = 100_000
_Shape = tuple[int | None, ...]
"""None stands for any length but 0."""
_Expectation = tuple[str, Floats | None, _Shape]


def check_experiment(experiment: Experiment) -> None:
    """Settings that cannot be run are no damage, since work in progress may be saved."""
    for name in experiment.used_columns:
        experiment.data.column(name)


def check_result(result: Result, use: Use | None = None) -> None:
    """Raises a ValueError that says what does not fit."""
    check_experiment(result.experiment)
    if isinstance(result, SeriesResult) != isinstance(result.experiment.task, SeriesTask):
        raise ValueError("the result is not of its task's kind")
    own = _series_arrays(result) if isinstance(result, SeriesResult) else _table_arrays(result)
    earlier = (
        _prediction_arrays("a forecast", each, len(result.actual.T)) for each in (use.earlier if use else ())
    )
    for arrays in own, *map(_machine_arrays, result.machines), _search_arrays(result), *earlier:
        for name, array, shape in arrays:
            if array is not None and not _has_shape(array, shape):
                raise ValueError(f"the size of {name} does not match the rest")
    try:
        with np.errstate(all="ignore"):
            _rehearse(result)
    except (LookupError, ValueError, TypeError, ArithmeticError, AssertionError, MemoryError) as error:
        raise ValueError(f"the model does not fit its data or its settings ({error})") from error


def _has_shape(array: Floats, shape: _Shape) -> bool:
    return array.ndim == len(shape) and all(
        length > 0 if wanted is None else length == wanted
        for length, wanted in zip(array.shape, shape, strict=True)
    )


def _rehearse(result: Result) -> None:
    """Every kind of model has parts of its own, so each is tried on one row, as it was when it was run."""
    result.report()
    for fit in (machine.expansion for machine in result.machines):
        gram_matrices(fit.kernels, fit.vectors[:1])
    if isinstance(result, TableResult):
        result.machine.shares(table_rows(result.experiment)[1][:1])
        return
    record = result.record
    for predictor in filter(None, (result.tested, result.model.predictor)):
        if (window := predictor.window) + predictor.steps_ahead > len(record) + _SPARE_ROWS:
            raise ValueError("its window is far longer than the series")
        predictor.run(
            np.ones((1, window, record.channels)), 1, np.ones((1, window + 1, record.inputs.shape[1]))
        )
    for channel in range(len(result.machines)):
        record.values[result.support_rows(channel)]


def _series_arrays(result: SeriesResult) -> Iterator[_Expectation]:
    rows, channels = len(result.series), len(result.task.columns)
    if len(result.machines) not in (0, channels):
        raise ValueError("there is not one machine for each column")
    for name in "direct", "free_run", "forecast":
        if (prediction := getattr(result, name)) is not None:
            yield from _prediction_arrays(name, prediction, channels)
            if (
                not (name != "direct")
                <= prediction.start
                <= rows - len(prediction.values) * (name != "forecast")
            ):
                raise ValueError(f"the rows of {name} lie outside the series")
    skills = filter(None, (result.test_skill, result.model.skill))
    for errors in result.held_out, *(each for s in skills for each in (s.errors, s.persistence, s.climate)):
        if errors is not None:
            yield from _error_arrays(errors, channels)
    model = result.model
    yield "fences", model.fences, (2, channels)
    yield "lowest", model.lowest, (channels,)
    yield "input_extent", model.input_extent, (2, len(result.task.inputs))
    if model.skill and model.skill.calibration:
        yield "factors", model.skill.calibration.factors, (None, channels)
        yield "ceiling", model.skill.calibration.ceiling, (channels,)
    yield "states", result.states, (len(result.first_run.values) if result.first_run else 0, 3)
    if scores := result.scores:
        runs = scores.origins.size
        if scores.steps < 1:
            raise ValueError("the scores are of no steps")
        yield "origins", scores.origins.astype(float), (None,)
        yield from ((name, getattr(scores, name), (runs,)) for name in ("crps", "inside"))
        yield from ((name, getattr(scores, name), (runs, channels)) for name in ("squared", "persistence"))
        yield "scale", scores.scale, (channels,)


def _prediction_arrays(name: str, prediction: Prediction, channels: int) -> Iterator[_Expectation]:
    yield name, prediction.values, (None, channels)
    shape = prediction.values.shape
    if (prediction.lower is None) != (prediction.upper is None):
        raise ValueError(f"the band of {name} has only one side")
    if (
        not 0 <= (prediction.reliable_steps or 0) <= shape[0]
        or not 0 <= (prediction.astray_from or 0) <= shape[0]
    ):
        raise ValueError(f"{name} names a step that it does not have")
    yield from ((f"the band of {name}", side, shape) for side in (prediction.lower, prediction.upper))
    yield f"the fan of {name}", prediction.fan, (len(FAN), *shape)
    yield f"the paths of {name}", prediction.paths, (None, None, channels)


def _error_arrays(errors: HorizonErrors, channels: int) -> Iterator[_Expectation]:
    yield "rmse", errors.rmse, (None, channels)
    yield "typical", errors.typical, errors.rmse.shape
    yield "scale", errors.scale, (channels,)
    yield "extent", errors.extent, (2, channels)


def _table_arrays(result: TableResult) -> Iterator[_Expectation]:
    if not np.array_equal(result.rows, table_rows(result.experiment)[0]):
        raise ValueError("the rows are not the table's complete rows")
    yield "fitted", result.fitted, result.rows.shape
    yield "curve", result.curve, (None, 2)
    if result.validation:
        yield "predicted", result.validation.predicted, result.rows.shape


def _machine_arrays(machine: Machine) -> Iterator[_Expectation]:
    kernels, history = len(machine.settings.active_kernels), machine.history
    yield "weights", machine.weights, (kernels,)
    yield "gaps", history.gaps, (None,)
    yield "the weights' history", history.weights, (len(history.gaps), kernels)


def _search_arrays(result: Result) -> Iterator[_Expectation]:
    if result.tuned:
        yield "the trials' errors", result.tuned.errors, (None,)
    if result.validation:
        yield "fold_mse", result.validation.fold_mse, (None,)
        kernels = len(result.kernel_weights) or None
        yield "fold_weights", result.validation.fold_weights, (len(result.validation.fold_mse), kernels)
