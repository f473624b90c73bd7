"""`mklgui run`: repeat a session's runs, and write their tables and figures."""

from pathlib import Path
from typing import Annotated

import typer

from mklgui.cli.output import OverwriteFlag, print_notes, progress_bar
from mklgui.core.errors import Refusal
from mklgui.core.export_folder import ExportFolder
from mklgui.core.monitor import Monitor
from mklgui.experiments import Result, Run, Session, default_name, load_session, run
from mklgui.figures.application import start_qt_without_display
from mklgui.figures.folder import write_folder


def rerun(
    session: Annotated[Path, typer.Argument(metavar="SESSION.json", help="A session that mklgui saved.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write to. It is made if need be.")],
    overwrite: OverwriteFlag = False,
) -> None:
    """Rerun a session, and write its tables, figures and report. It needs no display."""
    saved = load_session(session)
    # A folder that cannot be used is better known before the runs than after.
    ExportFolder(out, overwrite)
    start_qt_without_display()
    with progress_bar() as monitor:
        runs = [each.worded(saved.wording) for each in _repeat(saved, monitor)]
        shown = [runs[place] for place in saved.selected] or runs
        written = write_folder(runs, shown, out, monitor, overwrite, saved.wording)
    for each in runs:
        print_notes(f"{each.name}: {text}" for text in (each.result.summary, *each.result.notes) if text)
    print(*written, sep="\n")


def _repeat(saved: Session, monitor: Monitor) -> list[Run]:
    """Every run afresh or, in a session without any, the editor's settings."""
    if not saved.runs:
        result = run(saved.experiment, monitor)
        return [Run(name=default_name(result), result=result)]
    return [each.replace(result=_again(each, monitor)) for each in saved.runs]


def _again(earlier: Run, monitor: Monitor) -> Result:
    try:
        return run(earlier.result.experiment, monitor)
    except Refusal as refusal:
        raise Refusal(f"{earlier.name}: {refusal}") from refusal
