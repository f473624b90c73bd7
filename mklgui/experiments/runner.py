"""The one way that work gets done."""

from contextlib import nullcontext
from time import perf_counter

from mklgui.core.monitor import Monitor
from mklgui.core.threads import one_blas_thread
from mklgui.experiments.experiment import Experiment, SeriesTask
from mklgui.experiments.result import Result
from mklgui.experiments.series_run import run_series
from mklgui.experiments.table_run import run_table
from mklgui.solvers import Refits

_REFITS = Refits()


@one_blas_thread()
def run(experiment: Experiment, monitor: Monitor | None = None, *, draft: bool = False) -> Result:
    """Fit, test and forecast. Progress reports carry draft results, ready to plot.

    A `draft` is quick enough to follow a slider: it has no tuning, validation or bands.
    """
    began = perf_counter()
    carry_out = run_series if isinstance(experiment.task, SeriesTask) else run_table
    # Only drafts start from the last solution, so that a full run never depends on what came before it.
    with _REFITS.active() if draft else nullcontext():
        result = carry_out(experiment, monitor or Monitor(), draft)
    if not all(machine.converged for machine in result.machines):
        result = result.replace(summary=f"The solver did not converge. {result.summary}".strip())
    return result.replace(seconds=perf_counter() - began)
