"""The numbers by which runs are compared: the columns of the runs table, of its exports and of sweeps."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from mklgui.experiments.result import Prediction, Result, SeriesResult
from mklgui.experiments.scores import Interval, Scores
from mklgui.models.validation import Spread

Value = float | str | None

_HELD_OUT_STEPS = 20


@dataclass(frozen=True)
class Measure:
    title: str
    help: str
    of: Callable[[Result], Value]
    margin: str | None = None
    """The key of the measure that is half the width of its 95% interval."""


def _score(part: str, whose: str, name: str) -> Callable[[Result], Value]:
    def read(result: Result) -> Value:
        prediction: Prediction | None = getattr(result, part, None)
        return None if prediction is None else getattr(getattr(prediction, whose), name)

    return read


def _validated(score: str, name: str = "mean") -> Callable[[Result], Value]:
    def read(result: Result) -> Value:
        spread: Spread | None = getattr(result.validation, score, None)
        return None if spread is None else getattr(spread, name)

    return read


def _reliable_steps(result: Result) -> Value:
    return result.skill.usual_steps if isinstance(result, SeriesResult) and result.skill else None


def _reliable_bound(result: Result) -> Value:
    if not isinstance(result, SeriesResult) or (skill := result.skill) is None:
        return None
    return "at least" if skill.usual_steps == skill.errors.steps else "about"


def _held_out_steps(result: Result) -> Value:
    return result.held_out.reliable_steps if isinstance(result, SeriesResult) and result.held_out else None


def _held_out_nrmse(result: Result) -> Value:
    if not isinstance(result, SeriesResult) or result.held_out is None:
        return None
    return float(result.held_out.nrmse[:_HELD_OUT_STEPS].mean())


def _pooled(
    interval: Callable[[Scores], Interval], part: int = 0, single: str = ""
) -> Callable[[Result], Value]:
    """A run with too short a test part for many origins has the `single` score of its one free run."""

    def read(result: Result) -> Value:
        if (scores := getattr(result, "scores", None)) is not None:
            return interval(scores)[part]
        return _score("free_run", *single.split("."))(result) if single else None

    return read


def _crps(scores: Scores) -> Interval:
    return scores.mean(scores.crps)


def _steps_ahead(result: Result) -> Value:
    return result.predictor.steps_ahead if isinstance(result, SeriesResult) else None


def _support_vectors(result: Result) -> Value:
    return sum(len(machine.support) for machine in result.machines) if result.machines else None


def _gap(result: Result) -> Value:
    return max((machine.gap for machine in result.machines if machine.gap is not None), default=None)


def _status(result: Result) -> Value:
    if result.stopped_early:
        return "stopped early"
    worst = min(result.machines, key=lambda machine: machine.converged, default=None)
    return None if worst is None else str(worst.status)


MEASURES = {
    "reliable_steps": Measure(
        "Reliable steps",
        "How long the typical error of free runs in the test part stays within 0.4 of the series' spread.",
        _reliable_steps,
    ),
    "reliable_bound": Measure(
        "Reliable for", "“At least” where the runs were still reliable when the test ended.", _reliable_bound
    ),
    "crps": Measure(
        "CRPS",
        "The error of the whole cloud of paths, in standard deviations, over many runs in the test part.",
        _pooled(_crps),
        "crps_margin",
    ),
    "crps_margin": Measure("CRPS ±", "Half the width of its 95% interval.", _pooled(_crps, 1)),
    "coverage": Measure(
        "In the 80% band",
        "The share of test values inside it.",
        _pooled(lambda scores: scores.mean(scores.inside)),
    ),
    "held_out_steps": Measure(
        "Held-out steps",
        "The reliable steps of runs held out inside the training part. Choose settings by this.",
        _held_out_steps,
    ),
    "held_out_nrmse": Measure(
        "Held-out NRMSE",
        f"Their error over the first {_HELD_OUT_STEPS} steps, in standard deviations.",
        _held_out_nrmse,
    ),
    "direct_rmse": Measure(
        "Direct RMSE",
        "Test error when each prediction starts from true values: one step ahead, or by the horizon.",
        _score("direct", "score", "rmse"),
    ),
    "direct_nrmse": Measure(
        "Direct NRMSE", "The direct error, in standard deviations.", _score("direct", "score", "nrmse")
    ),
    "free_run_rmse": Measure(
        "Free-run RMSE",
        "Error of runs fed on their own predictions, from many test origins, for up to 100 steps.",
        _pooled(Scores.rmse, single="score.rmse"),
        "free_run_rmse_margin",
    ),
    "free_run_rmse_margin": Measure(
        "Free-run RMSE ±", "Half the width of its 95% interval.", _pooled(Scores.rmse, 1)
    ),
    "free_run_nrmse": Measure(
        "Free-run NRMSE",
        "The free-run error, in standard deviations.",
        _pooled(partial(Scores.rmse, relative=True), single="score.nrmse"),
        "free_run_nrmse_margin",
    ),
    "free_run_nrmse_margin": Measure(
        "Free-run NRMSE ±",
        "Half the width of its 95% interval.",
        _pooled(partial(Scores.rmse, relative=True), 1),
    ),
    "cv_mse": Measure("CV MSE", "Mean squared error on held-out folds.", _validated("mse")),
    "cv_mse_spread": Measure("CV MSE ±", "Its standard deviation.", _validated("mse", "deviation")),
    "cv_scc": Measure("CV SCC", "Squared correlation on held-out folds.", _validated("scc")),
    "cv_scc_spread": Measure("CV SCC ±", "Its standard deviation.", _validated("scc", "deviation")),
    "cv_support_vectors": Measure("CV SVs", "Support vectors in a fold.", _validated("support_vectors")),
    "cv_support_vectors_spread": Measure(
        "CV SVs ±", "Their standard deviation.", _validated("support_vectors", "deviation")
    ),
    "support_vectors": Measure("Support vectors", "Training pairs that the model keeps.", _support_vectors),
    "gap": Measure("Gap", "A certified bound on how far the solution is from the optimum.", _gap),
    "status": Measure("Status", "How the solver ended.", _status),
    "seconds": Measure("Seconds", "Time for the whole run.", lambda result: result.seconds),
    "steps_ahead": Measure("Steps ahead", "How far direct predictions look ahead.", _steps_ahead),
    "persistence_direct_rmse": Measure(
        "Persistence direct RMSE",
        "The direct error of repeating the last value.",
        _score("direct", "persistence", "rmse"),
    ),
    "persistence_direct_nrmse": Measure(
        "Persistence direct NRMSE",
        "The same, in standard deviations.",
        _score("direct", "persistence", "nrmse"),
    ),
    "persistence_free_run_rmse": Measure(
        "Persistence free-run RMSE",
        "The free-run error of repeating the last value.",
        _pooled(partial(Scores.rmse, of_persistence=True), single="persistence.rmse"),
    ),
    "persistence_free_run_nrmse": Measure(
        "Persistence free-run NRMSE",
        "The same, in standard deviations.",
        _pooled(partial(Scores.rmse, relative=True, of_persistence=True), single="persistence.nrmse"),
    ),
}


def measures(result: Result) -> dict[str, Value]:
    """Every measure by its key, with None for those that this run does not have."""
    return {key: measure.of(result) for key, measure in MEASURES.items()}
