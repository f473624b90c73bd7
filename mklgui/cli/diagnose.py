"""`mklgui diagnose`."""

from typing import Annotated

import typer

from mklgui import dynamics
from mklgui.cli.output import JsonFlag, print_json, print_notes, progress_bar
from mklgui.cli.reading import FileArgument, load, reading_options
from mklgui.core.errors import Refusal
from mklgui.data import ReadOptions


@reading_options
def diagnose(
    file: FileArgument,
    options: ReadOptions,
    json: JsonFlag = False,
    seed: Annotated[int, typer.Option(min=0, help="Fixes the surrogates and other random draws.")] = 0,
) -> None:
    """Tell whether a series is chaotic, periodic or stochastic, and how to embed it."""
    with progress_bar() as monitor:
        dataset = load(file, options, monitor)
        column = dataset.column(dataset.preferred)
        if column.categories:
            raise Refusal(f"{column.name} holds text, which cannot be diagnosed. Choose another --column.")
        found = dynamics.diagnose(column.values, monitor, seed)
    notes = (*dataset.notes, *found.notes)
    print_notes(notes)
    if not json:
        print(f"{column.name} is {found.verdict}." if found.verdict != "inconclusive" else "Inconclusive.")
        print(f"{found.reason}\n")
        for measure, finding in dynamics.findings(found, dataset.time).items():
            print(f"{measure:<23}{finding}")
        return
    parting, test = found.divergence, found.surrogate_test
    print_json(
        {
            "column": column.name,
            "verdict": found.verdict,
            "reason": found.reason,
            "delay": found.delay,
            "dimension": found.dimension,
            "lyapunov_per_step": found.lyapunov_per_step,
            "lyapunov_fitted_steps": parting.fitted_range if parting and found.lyapunov_per_step else None,
            "correlation_dimension": found.correlation_dimension,
            "surrogate_p_value": test.p_value if test else None,
            "period": found.spectrum.period,
            "step": dataset.time.step_text,
            "notes": notes,
        }
    )
