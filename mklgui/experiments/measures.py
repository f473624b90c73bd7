"""The numbers by which runs are compared: the columns of the runs table, of its exports and of sweeps."""

from collections.abc import Callable
from dataclasses import dataclass

from mklgui.experiments.result import Prediction, Result, SeriesResult
from mklgui.models.validation import Spread

Value = float | str | None


@dataclass(frozen=True)
class Measure:
    title: str
    help: str
    of: Callable[[Result], Value]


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
    return result.errors.reliable_steps if isinstance(result, SeriesResult) and result.errors else None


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
        "How long held-out free runs stay within 0.4 standard deviations of the truth.",
        _reliable_steps,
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
        "Error of the run from the start of the test part, fed on its own predictions.",
        _score("free_run", "score", "rmse"),
    ),
    "free_run_nrmse": Measure(
        "Free-run NRMSE", "The free-run error, in standard deviations.", _score("free_run", "score", "nrmse")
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
        _score("free_run", "persistence", "rmse"),
    ),
    "persistence_free_run_nrmse": Measure(
        "Persistence free-run NRMSE",
        "The same, in standard deviations.",
        _score("free_run", "persistence", "nrmse"),
    ),
}


def measures(result: Result) -> dict[str, Value]:
    """Every measure by its key, with None for those that this run does not have."""
    return {key: measure.of(result) for key, measure in MEASURES.items()}
