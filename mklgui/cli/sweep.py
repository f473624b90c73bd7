"""`mklgui sweep`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from mklgui.cli.output import JsonFlag, SchedulerOption, WorkersOption, print_json, print_notes, progress_bar
from mklgui.core.errors import Cancelled, Refusal
from mklgui.experiments import Experiment, load_session
from mklgui.experiments.sweep import Sweep, SweepResult, run_sweep
from mklgui.experiments.sweep_journal import Journal
from mklgui.experiments.sweep_settings import sweepable
from mklgui.publishing import as_csv
from mklgui.publishing.sweep_table import sweep_table

_VARY_HELP = (
    "A setting and its values: dimension=2..8, C=1,10,100 or noise=0..0.1:5 for five values. "
    "Give it once or twice, or leave it out to list the settings."
)
_JOURNAL_HELP = "Where finished runs are kept, to resume from.  [default: SESSION.sweep.jsonl]"


def sweep(
    session: Annotated[Path, typer.Argument(help="A session file.", metavar="SESSION", readable=False)],
    vary: Annotated[list[str] | None, typer.Option(help=_VARY_HELP, metavar="SETTING=VALUES")] = None,
    journal: Annotated[Path | None, typer.Option(help=_JOURNAL_HELP, readable=False)] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Run again what the journal already holds.")] = False,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    json: JsonFlag = False,
) -> None:
    """Run a session's settings at every combination of one or two of them, and print the scores as CSV.

    If it is interrupted, the same command carries on where it stopped.
    """
    experiment = load_session(session).experiment
    if not vary:
        _list_settings(experiment, json)
        return
    wanted = (each.partition("=") for each in vary)
    plan = Sweep.of(experiment, [(name.strip(), values if given else None) for name, given, values in wanted])
    try:
        kept = Journal(journal or session.with_suffix(".sweep.jsonl"), experiment)
    except Refusal as refusal:
        raise Refusal(f"{refusal} Name another file with --journal.") from refusal
    known = [] if fresh else [cell for cell in kept.cells if cell.problem is None]
    if reused := len(SweepResult.of(plan, known).cells):
        print_notes([f"Resuming: {reused} of {len(plan.points)} runs are already in {kept.path}."])
    try:
        with progress_bar() as monitor:
            result = run_sweep(
                plan, monitor, known=known, keep=kept.add, workers=workers, scheduler=scheduler
            )
    except KeyboardInterrupt:
        print_notes([f"Interrupted. The finished runs are in {kept.path}; run this again to carry on."])
        raise Cancelled from None
    _print(result, json)


def _print(result: SweepResult, json: bool) -> None:
    describe = result.sweep.describe
    print_notes(f"{describe(cell.point)}: {cell.problem}" for cell in result.failures)
    print_notes(f"{describe(cell.point)}: The solver did not converge." for cell in result.unconverged)
    if json:
        header, rows = result.table()
        print_json({"rows": [dict(zip(header, row, strict=True)) for row in rows]})
    else:
        sys.stdout.write(as_csv(sweep_table(result)).replace("\r\n", "\n"))
    if len(result.failures) == len(result.cells):
        raise Refusal("Every run of the sweep failed.")


def _list_settings(experiment: Experiment, json: bool) -> None:
    usual = {key: setting.suggestion() for key, setting in sweepable(experiment).items()}
    if json:
        print_json({"settings": usual})
        return
    print_notes(["Choose one or two with --vary SETTING=VALUES. Without =VALUES, a setting takes these:"])
    for key, values in usual.items():
        print(f"{key:<26}{values}")
