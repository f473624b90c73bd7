"""What the user should know about a run on a series, beyond its scores."""

import numpy as np

from mklgui.experiments.evaluation import SplitSeries
from mklgui.experiments.result import SeriesResult
from mklgui.forecasting import AutoModel, KernelPredictor
from mklgui.forecasting.series import gap_notes


def notes_on(result: SeriesResult, series: SplitSeries) -> tuple[str, ...]:
    notes = [note for machine in result.machines for note in machine.notes]
    if isinstance(result.predictor, AutoModel):
        notes += result.predictor.notes
    else:
        notes += gap_notes(series.observed[: series.split])
    if series.transform.log and (lost := np.count_nonzero(series.observed <= 0)):
        notes.append(f"Test values with no logarithm were not used as inputs ({lost:,} of them).")
    rows = result.direct.rows
    if rows[-1] + 1 < len(series):
        scored = rows[-1] + 1 - series.split
        notes.append(f"{result.direct.label} predictions cover the first {scored:,} test rows.")
    if isinstance(result.predictor, KernelPredictor):
        notes += _outside_domain(result.predictor, series, int(rows[-1]) + 1)
    return tuple(dict.fromkeys(notes))


def _outside_domain(predictor: KernelPredictor, series: SplitSeries, stop: int) -> list[str]:
    rows = predictor.embedding.usable_rows(series.prepared, series.split, stop)
    outside = predictor.machines[0].outside_domain(predictor.embedding.inputs(series.prepared, rows))
    if not outside:
        return []
    return [
        f"{outside:,} of {len(rows):,} test inputs lie outside a kernel's domain, "
        "and were predicted by mirroring the fit at its edge."
    ]
