"""Many files, each forecast on its own, on all cores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mklgui.core.errors import Cancelled, Refusal
from mklgui.core.monitor import Monitor
from mklgui.core.parallel import parallel_map
from mklgui.data import read_dataset
from mklgui.experiments.applying import Outlook
from mklgui.experiments.result import Result, SeriesResult
from mklgui.experiments.runner import run
from mklgui.experiments.starting_point import starting_point


@dataclass(frozen=True)
class FileForecast:
    path: Path
    outcome: SeriesResult | Outlook | None = None
    problem: str = ""
    """Why there is no forecast."""


def with_auto(path: Path) -> Result:
    experiment = starting_point(read_dataset(path))
    return run(experiment.replace(method="auto", task=experiment.task.replace(test_fraction=0.0)))


def forecast_files(
    paths: Sequence[str | Path],
    forecast: Callable[[Path], Result | Outlook] = with_auto,
    monitor: Monitor | None = None,
    *,
    workers: int | None = None,
) -> list[FileForecast]:
    """In the order given. Reports carry the list so far, and cancelling keeps what has been done."""
    monitor, files = monitor or Monitor(), [FileForecast(Path(path)) for path in paths]
    model: SeriesResult | None = None
    try:
        monitor.report("Forecasting", 0.0, list(files))
        # A worker that has served before keeps the working folder that it started in.
        outcomes = parallel_map(forecast, [each.path.absolute() for each in files], monitor, workers=workers)
        for done, (index, outcome) in enumerate(outcomes, 1):
            files[index] = _filed(files[index].path, outcome)
            if isinstance(outcome, Outlook):
                # Each comes back from its worker with a copy of the model and of all that it learned from.
                model = model if model and model == outcome.applied.result else outcome.applied.result
                shared = replace(outcome, applied=replace(outcome.applied, result=model))
                files[index] = replace(files[index], outcome=shared)
            monitor.report(f"Forecast {done:,} of {len(files):,} files", done / len(files), list(files))
    except Cancelled:
        return [
            each if each.outcome or each.problem else FileForecast(each.path, None, "Cancelled.")
            for each in files
        ]
    return files


def _filed(path: Path, outcome: Result | Outlook | Exception) -> FileForecast:
    if not isinstance(outcome, SeriesResult | Outlook):
        return FileForecast(
            path, None, str(outcome) if isinstance(outcome, Refusal) else f"It failed: {outcome!r}"
        )
    return FileForecast(path, outcome, "" if outcome.forecast else outcome.summary)
