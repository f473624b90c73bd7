"""`mklgui reproduce`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from mklgui.cli.output import JsonFlag, SchedulerOption, WorkersOption, print_json, print_notes, progress_bar
from mklgui.core.errors import Refusal
from mklgui.experiments.studies import Study, reproduce_chebyshev, reproduce_mkl
from mklgui.experiments.studies.chebyshev_protocol import SWARM
from mklgui.experiments.studies.mkl_study import DRAWS


def reproduce(
    paper: Annotated[
        Literal["mkl", "chebyshev"],
        typer.Argument(help="mkl is Zhang and Hu's paper; chebyshev is Zhao, Feng and Yan's."),
    ],
    servo: Annotated[
        Path | None, typer.Option(help="chebyshev: servo.data, from the UCI Machine Learning Repository.")
    ] = None,
    nested: Annotated[
        bool, typer.Option("--nested", help="chebyshev: add nested scores, which take several times as long.")
    ] = False,
    draws: Annotated[
        int | None,
        typer.Option(min=1, max=1000, help=f"mkl: draws of the training pairs.  [default: {DRAWS}]"),
    ] = None,
    trials: Annotated[
        int | None, typer.Option(help=f"chebyshev: settings to try.  [default: {SWARM.budget}]")
    ] = None,
    json: JsonFlag = False,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Rerun a paper's experiments, and print its figures beside ours."""
    if paper == "mkl" and (servo or nested or trials):
        raise Refusal("--servo, --nested and --trials belong to mklgui reproduce chebyshev.")
    if paper == "chebyshev" and draws:
        raise Refusal("--draws belongs to mklgui reproduce mkl.")

    study: Study
    with progress_bar() as monitor:
        if paper == "mkl":
            study = reproduce_mkl(monitor, draws=draws or DRAWS, workers=workers, scheduler=scheduler)
        else:
            study = reproduce_chebyshev(
                monitor,
                servo=servo,
                nested=nested,
                trials=trials or SWARM.budget,
                workers=workers,
                scheduler=scheduler,
            )
    if json:
        print_json(
            {"paper": study.title, "rows": study.records(), "findings": study.findings, "notes": study.notes}
        )
    else:
        _print_study(study)
    print_notes(study.notes)
    if paper == "chebyshev" and servo is None:
        print_notes(["Then name it with --servo PATH."])


def _print_study(study: Study) -> None:
    lines = [study.header, *study.cells]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    table = "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
    print(study.title, table, study.caption, "\n".join(study.findings), sep="\n\n")
