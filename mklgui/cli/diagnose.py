"""`mklgui diagnose`."""

from typing import Annotated

import typer

from mklgui import dynamics
from mklgui.cli.output import JsonFlag, print_json, print_notes, progress_bar
from mklgui.cli.reading import FileArgument, load, reading_options
from mklgui.core.errors import Refusal
from mklgui.data import ReadOptions
from mklgui.dynamics.findings import verdict_sentence


@reading_options
def diagnose(
    file: FileArgument,
    options: ReadOptions,
    json: JsonFlag = False,
    seed: Annotated[int, typer.Option(min=0, help="Fixes the surrogates and other random draws.")] = 0,
    together: Annotated[
        list[str] | None,
        typer.Option(
            "--with", metavar="COLUMN", help="Another coordinate of the same system. May be repeated."
        ),
    ] = None,
    fitted_steps: Annotated[
        tuple[int, int] | None,
        typer.Option(metavar="FIRST LAST", help="Take the exponent from the neighbours over these steps."),
    ] = None,
) -> None:
    """Tell whether a series is chaotic, periodic or stochastic, and how to embed it."""
    with progress_bar() as monitor:
        dataset = load(file, options, monitor)
        column = dataset.column(dataset.preferred)
        names = [name for name in dict.fromkeys(together or ()) if name != column.name]
        for each in (column, *map(dataset.column, names)):
            if each.categories:
                raise Refusal(f"{each.name} holds text, which cannot be diagnosed. Choose another --column.")
        others = dataset.matrix(names) if names else None
        found = dynamics.diagnose(column.values, monitor, seed, others, dataset.starts)
    found = found.fitted_over(*fitted_steps) if fitted_steps else found
    notes = (*dataset.notes, *found.notes)
    print_notes(notes)
    if not json:
        print(verdict_sentence(column.name, found.verdict))
        print(f"{found.reason}\n")
        for measure, finding in dynamics.findings(found, dataset.time).items():
            print(f"{measure:<24}{finding}")
        return
    parting, test, sums = found.divergence, found.surrogate_test, found.correlation_sums
    models = found.exponents if found.verdict == "chaotic" else None
    print_json(
        {
            "column": column.name,
            "verdict": found.verdict,
            "reason": found.reason,
            "delay": found.delay,
            "dimension": found.dimension,
            "lyapunov_per_step": found.lyapunov_per_step,
            "lyapunov_interval": found.lyapunov_interval,
            "lyapunov_exponents": models and models.values.tolist(),
            "kaplan_yorke_dimension": models and models.dimension,
            "kaplan_yorke_range": models and models.dimension_range,
            "neighbours_slope": parting and parting.line[0],
            "lyapunov_fitted_steps": parting.fitted_range if parting and found.lyapunov_per_step else None,
            "correlation_dimension": found.correlation_dimension,
            "correlation_dimension_range": sums.interval if sums and found.correlation_dimension else None,
            "surrogate_p_value": test.p_value if test else None,
            "period": found.period,
            "step": dataset.time.step_text,
            "notes": notes,
        }
    )
