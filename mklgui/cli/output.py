"""Results go to standard output; progress and notes go to standard error."""

import io
import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from mklgui.core.monitor import Monitor, Progress

JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]
OverwriteFlag = Annotated[
    bool, typer.Option("--overwrite", help="Replace files that are not this command's own earlier output.")
]
WorkersOption = Annotated[int | None, typer.Option(min=1, help="Processes to use.  [default: all cores]")]
SchedulerOption = Annotated[str | None, typer.Option(help="The address of a Dask scheduler to work on.")]


def use_utf8() -> None:
    """On Windows, redirected output would otherwise fail on the first ε."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def print_json(report: object) -> None:
    print(json.dumps(report, indent=2, allow_nan=False))


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print(note, file=sys.stderr)


@contextmanager
def progress_bar() -> Iterator[Monitor]:
    """A monitor that draws its progress, if someone is there to see it."""
    if not sys.stderr.isatty():
        yield Monitor()
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("Starting", total=1)

        def show(report: Progress) -> None:
            bar.update(task, description=report.stage, completed=report.fraction)

        yield Monitor(show)
