"""The tables of a set of runs."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.experiments import (
    MEASURES,
    Prediction,
    Result,
    Run,
    SeriesResult,
    TableResult,
    describe_settings,
    differences,
    measures,
)
from mklgui.publishing.standing import standings
from mklgui.publishing.table import DIGITS, Cell, Estimate, Moment, Table

STANDING = "Against the best"
_FOR_PAPER = {"reliable_steps", "crps", "direct_rmse", "cv_mse", "cv_mse_spread", "cv_scc"}
"""Few enough for the width of a page."""
_BESIDE = {key: each.margin for key, each in MEASURES.items() if each.margin}
QUALIFIERS = {*_BESIDE.values(), "reliable_bound"}
"""The measures that `estimates` writes into others."""


def estimates(result: Result) -> dict[str, Cell]:
    """Every measure, each with its margin or its "at least"."""
    found: dict[str, Cell] = dict(measures(result))
    for key, beside in _BESIDE.items():
        if isinstance(value := found[key], float) and isinstance(margin := found[beside], float):
            found[key] = Estimate(value, margin)
    if found["reliable_bound"] == "at least" and isinstance(steps := found["reliable_steps"], int):
        found["reliable_steps"] = Estimate(steps, at_least=True)
    return found


def results_table(runs: Sequence[Run]) -> Table:
    """A row for each run: its measures, its standing, then the settings in which the runs differ."""
    values = [estimates(run.result) for run in runs]
    columns = {MEASURES[key].title: [each[key] for each in values] for key in MEASURES}
    columns[STANDING] = [standing or None for standing in standings(runs)]
    differing = differences([run.result.experiment for run in runs])
    every: list[tuple[str, Sequence[Cell]]] = [*columns.items(), *differing.items()]
    kept = [each for each in every if any(c is not None for c in each[1])]
    rows = [[run.name, *(cells[place] for _, cells in kept)] for place, run in enumerate(runs)]
    wanted = (
        _FOR_PAPER
        if any(each["crps"] for each in values)
        else {*_FOR_PAPER, "free_run_nrmse", "support_vectors"}
    )
    minor = frozenset(each.title for key, each in MEASURES.items() if key not in wanted).union(differing)
    return Table("Results", ["Run", *(title for title, _ in kept)], rows, minor, note=_note(runs))


def _note(runs: Sequence[Run]) -> str:
    said = []
    if any(isinstance(run.result, SeriesResult) and run.result.scores for run in runs):
        said.append(
            "CRPS and free-run errors are means over many origins in the test part, with half their 95% "
            "interval. Runs are compared by Diebold and Mariano's test on the CRPS, at the 5% level."
        )
    if any(run.result.validation for run in runs):
        said.append("CV scores are from held-out folds, and their ± is a standard deviation.")
    if any(isinstance(run.result, TableResult) for run in runs):
        said.append("Regressions are compared by Nadeau and Bengio's corrected t-test, at the 5% level.")
    return " ".join(said)


def settings_table(runs: Sequence[Run]) -> Table:
    """A row for each setting, and a column for each run."""
    described = [describe_settings(run.result.experiment) for run in runs]
    titles = dict.fromkeys(title for settings in described for title in settings)
    rows = [[title, *(settings.get(title) for settings in described)] for title in titles]
    return Table("Settings", ["Setting", *(run.name for run in runs)], rows)


def weights_table(runs: Sequence[Run]) -> Table:
    rows: list[list[Cell]] = [[run.name, *weight] for run in runs for weight in run.result.kernel_weights]
    return Table("Kernel weights", ["Run", "Kernel", "Weight"], rows)


def forecast_table(runs: Sequence[Run]) -> Table:
    """The rows past the end of each series, with their band and whether each can be relied on."""
    rows: list[Sequence[Cell]] = []
    for run in runs:
        if isinstance(result := run.result, SeriesResult) and (forecast := result.forecast) is not None:
            times, steps = _times(result, forecast.rows), forecast.reliable_steps
            reliable = [
                None if steps is None else "yes" if step < steps else "no" for step in range(len(times))
            ]
            for channel, name in enumerate(result.task.columns):
                numbers = _spread(forecast, forecast.rows, channel).tolist()
                rows += [
                    [time, *row, name, run.name, sure]
                    for time, row, sure in zip(times, numbers, reliable, strict=True)
                ]
    return Table(
        "Forecast",
        ["time", "forecast", "lower", "upper", "column", "run", "reliable"],
        rows,
        digits=_digits(runs),
    )


def predictions_table(runs: Sequence[Run]) -> Table:
    """Every predicted value beside the observed one. Series and regression tables have different columns."""
    rows = [
        row
        for run in runs
        if isinstance(run.result, SeriesResult)
        for row in _series_rows(run.name, run.result)
    ]
    header = ["time", "part", "observed", "direct", "free_run", "lower", "upper", "column", "run"]
    regressions = [
        row
        for run in runs
        if isinstance(run.result, TableResult)
        for row in _table_rows(run.name, run.result)
    ]
    table = partial(Table, "Predictions", digits=_digits(runs))
    if not regressions:
        return table(header, rows)
    own = ["row", "observed", "fitted", "held_out", "column", "run"]
    if not rows:
        return table(own, regressions)
    both = list(dict.fromkeys(header + own))
    records = [dict(zip(header, row, strict=True)) for row in rows]
    records += [dict(zip(own, row, strict=True)) for row in regressions]
    return table(both, [[record.get(title) for title in both] for record in records])


def _digits(runs: Sequence[Run]) -> int:
    """More for values that vary little about their level, which would otherwise all round alike."""
    columns = [column for run in runs for column in np.atleast_2d(run.result.actual.T)]
    levels = [np.nanmax(np.abs(column)) / (np.nanmax(column) - np.nanmin(column)) for column in columns]
    return min(DIGITS + round(np.log10(max([1.0, *levels]))), 17)


def _series_rows(run: str, result: SeriesResult) -> Iterator[list[Cell]]:
    free = [prediction for prediction in (result.free_run, result.forecast) if prediction is not None]
    rows = np.unique(np.concatenate([prediction.rows for prediction in (result.direct, *free)]))
    series, times = result.series, _times(result, rows)
    parts = np.array(["training", "test", "forecast"])[
        np.digitize(rows, [result.split, len(series)])
    ].tolist()
    for channel, name in enumerate(result.task.columns):
        observed = np.append(series.column(name).values, np.nan)[np.minimum(rows, len(series))]
        # The free run and the forecast share no row.
        running = np.fmax.reduce(
            [np.full((len(rows), 3), np.nan), *(_spread(each, rows, channel) for each in free)]
        )
        numbers = np.column_stack([observed, _spread(result.direct, rows, channel)[:, 0], running])
        for time, part, row in zip(times, parts, numbers, strict=True):
            yield [time, part, *row.tolist(), name, run]


def _table_rows(run: str, result: TableResult) -> Iterator[list[Cell]]:
    held_out = np.full(len(result.rows), np.nan) if result.validation is None else result.validation.predicted
    numbers = np.column_stack([result.actual, result.fitted, held_out]).tolist()
    for row, values in zip(result.rows.tolist(), numbers, strict=True):
        yield [row + 1, *values, result.task.target, run]


def _times(result: SeriesResult, rows: Integers) -> list[Moment]:
    return [Moment(label) for label in result.series.time.labels(rows)]


def _spread(prediction: Prediction, rows: Integers, channel: int) -> Floats:
    """The value and its band's edges at each of `rows`, and NaN where the prediction has none."""
    numbers = np.full((len(rows), 3), np.nan)
    places = np.searchsorted(rows, prediction.rows)
    for column, values in enumerate((prediction.values, prediction.lower, prediction.upper)):
        if values is not None:
            numbers[places, column] = values[:, channel]
    return numbers
