"""What the user should know about a run on a series, beyond its scores."""

import numpy as np

from mklgui.experiments.evaluation import SplitSeries
from mklgui.experiments.result import SeriesResult


def notes_on(result: SeriesResult, series: SplitSeries) -> tuple[str, ...]:
    notes = [*result.notes, *(note for machine in result.machines for note in machine.notes)]
    notes += result.model.notes
    if series.task.preparation.log and (lost := np.count_nonzero(series.record.values <= 0)):
        notes.append(f"Test values with no logarithm were not used as inputs ({lost:,} of them).")
    stop = int(result.direct.rows[-1]) + 1
    if stop < len(series):
        notes.append(f"{result.direct.label} predictions cover the first {stop - series.split:,} test rows.")
    problem = result.predictor.kernel_problem(series.record, series.split, stop)
    if problem is not None and (outside := result.machines[0].outside_domain(problem.X)):
        notes.append(
            f"{outside:,} of {len(problem.rows):,} test inputs lie outside a kernel's domain, "
            "and were predicted by mirroring the fit at its edge."
        )
    return tuple(dict.fromkeys(notes))
