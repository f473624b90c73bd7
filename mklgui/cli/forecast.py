"""`mklgui forecast`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from mklgui.cli.forecast_job import Job
from mklgui.cli.forecast_output import print_forecast, print_summary
from mklgui.cli.output import JsonFlag, OverwriteFlag, WorkersOption, print_notes, progress_bar
from mklgui.cli.reading import reading_options
from mklgui.cli.saving import require_free, save_run
from mklgui.core.errors import Refusal
from mklgui.core.export_folder import ExportFolder
from mklgui.data import ReadOptions
from mklgui.experiments import SeriesResult, Use
from mklgui.experiments.applying import Outlook, follow, load_model, save_model
from mklgui.experiments.batch import forecast_files
from mklgui.experiments.experiment import Future
from mklgui.forecasting import METHODS
from mklgui.publishing.forecast_files import write_forecasts

if TYPE_CHECKING:
    MethodName = str
else:
    MethodName = Literal[("mkl-svr", "svr", *METHODS)]


@reading_options
def forecast(
    files: Annotated[
        list[Path],
        typer.Argument(
            help="Each is forecast on its own or, with --group all, is a recording of one system.",
            metavar="FILE...",
            readable=False,
        ),
    ],
    options: ReadOptions,
    horizon: Annotated[
        int | None,
        typer.Option(help="How many steps to forecast.  [default: a sixth of the series, up to 500]"),
    ] = None,
    method: Annotated[
        MethodName | None,
        typer.Option(
            help="Auto, the default kernel set, one Gaussian, or any other method.  [default: auto]"
        ),
    ] = None,
    also: Annotated[
        list[str] | None, typer.Option(help="Forecast this column jointly, by name. May be repeated.")
    ] = None,
    inputs: Annotated[
        list[str] | None,
        typer.Option(
            "--input", help="A known input. Rows after the last response give its future. May be repeated."
        ),
    ] = None,
    future: Annotated[
        Future | None, typer.Option(help="What the known inputs do once the file has no more rows of them.")
    ] = None,
    what_if: Annotated[
        list[str] | None,
        typer.Option(help='Also forecast another future, such as "drive * 2". May be repeated.'),
    ] = None,
    start: Annotated[
        str | None, typer.Option("--from", help="Start the forecast at this time.", metavar="TIME")
    ] = None,
    level: Annotated[
        float | None, typer.Option(help="The share of values that the band should cover.  [default: 0.9]")
    ] = None,
    test_share: Annotated[
        float, typer.Option(help="The share of rows, at the end, to test on and not learn from.")
    ] = 0.0,
    seed: Annotated[int, typer.Option(help="Fixes every random choice.")] = 0,
    model: Annotated[
        Path | None,
        typer.Option(help="Use a saved model or a session's, with no fitting.", metavar="MODEL.json"),
    ] = None,
    update: Annotated[
        bool, typer.Option("--update", help="Let the model learn from new rows, with no new search.")
    ] = False,
    following: Annotated[
        bool, typer.Option("--follow", help="Forecast again whenever the file grows, until Ctrl+C.")
    ] = False,
    save: Annotated[
        Path | None, typer.Option(help="Also save the run as a session.", metavar="SESSION.json")
    ] = None,
    model_path: Annotated[
        Path | None, typer.Option("--save-model", help="Also save the model alone.", metavar="MODEL.json")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(help="Write each file's forecast, and a summary, to this folder.", metavar="DIR"),
    ] = None,
    workers: WorkersOption = None,
    overwrite: OverwriteFlag = False,
    json: JsonFlag = False,
) -> None:
    """Forecast past the last row of a file, as CSV with the columns time, forecast, lower and upper."""
    are_recordings = len(files) > 1 and options.group == "all"
    are_many = bool(out) or (len(files) > 1 and not are_recordings)
    _refuse_with(
        "--model", model, {"--method": method, "--also": also, "--test-share": test_share, "--seed": seed}
    )
    _refuse_with("--follow", following, {"several files": files[1:], "--from": start, "--out": out})
    _refuse_with("--out", out, {"--group all on several files": are_recordings})
    _refuse_with("A run on many files", are_many, {"--save": save, "--save-model": model_path})
    if update and not (model or following):
        raise Refusal("--update needs --model or --follow, since a model that is fitted now has no new rows.")
    if save is not None:
        require_free(save, overwrite, [*files, *filter(None, [model])])
    if model_path is not None:
        _require_free_for_model(model_path, overwrite, [*files, *filter(None, [save])])
    use = Use().replace(steps=horizon, level=level, future=future, what_ifs=what_if or (), learning=update)
    job = Job(
        options=options,
        use=use,
        inputs=inputs or [],
        start=start,
        fitted=load_model(model) if model else None,
        method=method or "auto",
        also=also or [],
        test_share=test_share,
        seed=seed,
        growing=following,
        needs_forecast=not (save or model_path),
    )
    if are_many:
        _forecast_many(job, files, out, workers, overwrite, json)
        return
    with progress_bar() as monitor:
        data = job.read(files if are_recordings else files[0], monitor)
        print_notes(data.notes)
        outcome = job.forecast(data, monitor)
    # Saving comes first, since a reader that stops early, such as `head`, ends the program.
    try:
        _save(outcome, save, model_path, overwrite)
    finally:
        print_forecast(outcome, json, as_stream=following)
    if following:
        assert isinstance(outcome, Outlook)
        options = options.replace(column=data.preferred)
        for later in follow(
            outcome, files[0], options, on_problem=lambda problem: print_notes([str(problem)])
        ):
            print_forecast(later, json, as_stream=True, header=outcome.forecast is None)
            outcome = later if later.forecast else outcome
    if outcome.forecast is None and (job.needs_forecast or model):
        sys.exit("There is no forecast. See --future.")


def _refuse_with(name: str, given: object, others: dict[str, object]) -> None:
    if given and (other := next((other for other, value in others.items() if value), None)):
        raise Refusal(f"{name} cannot be combined with {other}.")


def _require_free_for_model(path: Path, overwrite: bool, others: list[Path]) -> None:
    if path.resolve() in map(Path.resolve, others):
        raise Refusal(
            f"Saving the model as {path} would overwrite the data or the session. Choose another name."
        )
    if path.exists() and not overwrite:
        raise Refusal(f"{path} exists. Choose another name, or pass --overwrite.")


def _save(outcome: SeriesResult | Outlook, session: Path | None, model: Path | None, overwrite: bool) -> None:
    result, use = (outcome.applied.result, outcome.use) if isinstance(outcome, Outlook) else (outcome, None)
    if session is not None:
        save_run(result, session, overwrite, use)
    if model is not None:
        _require_free_for_model(model, overwrite, [])
        save_model(outcome.applied.as_run() if isinstance(outcome, Outlook) else result, model)


def _forecast_many(
    job: Job, files: list[Path], out: Path | None, workers: int | None, overwrite: bool, json: bool
) -> None:
    if out is not None:
        # A folder that cannot be used is better known before the work than after.
        ExportFolder(out, overwrite).in_the_way(["summary.csv"])
    with progress_bar() as monitor:
        forecasts = forecast_files(files, job, monitor, workers=workers)
    try:
        if out is not None:
            write_forecasts(forecasts, out, overwrite)
    finally:
        print_summary(forecasts, json)
    if failed := sum(bool(each.problem) for each in forecasts):
        sys.exit(f"{failed:,} of the {len(files):,} files could not be forecast.")
