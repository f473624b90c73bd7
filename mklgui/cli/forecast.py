"""`mklgui forecast`."""

import csv
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from mklgui.cli.output import JsonFlag, OverwriteFlag, print_json, print_notes, progress_bar
from mklgui.cli.reading import FileArgument, load, reading_options
from mklgui.cli.saving import require_free, save_run
from mklgui.data import ReadOptions
from mklgui.experiments import Experiment, SeriesResult, SeriesTask, run, starting_point
from mklgui.forecasting import METHODS
from mklgui.kernels import Gaussian

if TYPE_CHECKING:
    MethodName = str
else:
    MethodName = Literal[("mkl-svr", "svr", *(name for name in METHODS if name != "kernels"))]


@reading_options
def forecast(
    file: FileArgument,
    options: ReadOptions,
    horizon: Annotated[
        int | None,
        typer.Option(help="How many steps to forecast.  [default: a sixth of the series, up to 500]"),
    ] = None,
    method: Annotated[
        MethodName, typer.Option(help="Auto, the default kernel set, one Gaussian, or any other method.")
    ] = "auto",
    also: Annotated[
        list[str] | None, typer.Option(help="Forecast this column jointly, by name. May be repeated.")
    ] = None,
    level: Annotated[float, typer.Option(help="The share of values that the band should cover.")] = 0.9,
    test_share: Annotated[
        float, typer.Option(help="The share of rows, at the end, to test on and not learn from.")
    ] = 0.0,
    seed: Annotated[int, typer.Option(help="Fixes every random choice.")] = 0,
    save: Annotated[
        Path | None, typer.Option(help="Also save the run as a session.", metavar="SESSION.json")
    ] = None,
    overwrite: OverwriteFlag = False,
    json: JsonFlag = False,
) -> None:
    """Forecast past the last row of a file, as CSV with the columns time, forecast, lower and upper."""
    if save is not None:
        require_free(save, overwrite, [file])
    with progress_bar() as monitor:
        data = load(file, options, monitor)
        print_notes(data.notes)
        columns = tuple(dict.fromkeys([data.preferred, *(also or [])]))
        task = SeriesTask(columns=columns).replace(steps=horizon, level=level, test_fraction=test_share)
        result = run(_with_method(starting_point(data, task), method).replace(seed=seed), monitor)
    assert isinstance(result, SeriesResult)
    # Saving comes first, since a reader that stops early, such as `head`, ends the program.
    try:
        if save is not None:
            save_run(result, save, overwrite)
    finally:
        _print(result, json)


def _print(result: SeriesResult, json: bool) -> None:
    table = _forecast_table(result)
    if json:
        column = result.task.columns[0]
        print_json({"column": column, "summary": result.summary, "notes": result.notes, **table})
    else:
        print_notes([*result.notes, result.summary])
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerows([table, *zip(*table.values(), strict=True)])


def _with_method(experiment: Experiment, method: MethodName) -> Experiment:
    if method == "svr":
        return experiment.replace(machine=experiment.machine.replace(kernels=(Gaussian(),)))
    return experiment if method == "mkl-svr" else experiment.replace(method=method)


def _forecast_table(result: SeriesResult) -> dict[str, list[object]]:
    """Further columns are named after what they hold, so that a header never starts with the user's text."""
    future = result.forecast
    assert future is not None
    table: dict[str, list[object]] = {"time": list(result.series.time.labels(future.rows))}
    for channel, name in enumerate(result.task.columns):
        for part, values in ("forecast", future.values), ("lower", future.lower), ("upper", future.upper):
            column = [None] * len(future.values) if values is None else values[:, channel].tolist()
            table[f"{part}_{name}" if channel else part] = column
    return table
