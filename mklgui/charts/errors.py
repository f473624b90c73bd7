"""Charts of how large the errors are."""

import numpy as np

from mklgui.charts.axis import Axis
from mklgui.charts.chart import Chart
from mklgui.charts.marks import Band, Bars, Line, Mark, Rule
from mklgui.charts.series import residuals
from mklgui.charts.subject import Subject
from mklgui.charts.table import predictions
from mklgui.core.arrays import Floats
from mklgui.experiments import Run, SeriesResult
from mklgui.forecasting import RELIABLE_ERROR


def histogram_chart(subject: Subject) -> Chart:
    title = "Residual histogram"
    samples = [sample for sample in _residual_samples(subject) if len(sample[2])]
    if not samples:
        return Chart(title, message="After a run, this shows how the residuals are spread.")
    reach = max(float(np.abs(errors).max()) for _, _, errors in samples) or 1.0
    # An odd number of bins puts one on zero.
    bins = min(max(int(2 * np.sqrt(len(samples[0][2]))), 7), 41) | 1
    edges = np.linspace(-reach, reach, bins + 1)
    marks: list[Mark] = []
    for run, part, errors in samples:
        counts = np.histogram(errors, edges)[0]
        if len(subject.runs) == 1:
            middles, width = (edges[:-1] + edges[1:]) / 2, 0.88 * (edges[1] - edges[0])
            marks.append(Bars(middles, counts, width=width, label=part, colour=run.colour))
        else:
            steps = np.repeat(edges, 2), np.pad(np.repeat(counts, 2), 1)
            marks.append(Line(*steps, label=run.name, colour=run.colour))
    x = Axis(subject.label(subject.predicted, "residual"))
    return Chart(title, x, Axis("count", whole=True), tuple(marks))


def _residual_samples(subject: Subject) -> list[tuple[Run, str, Floats]]:
    samples = []
    for run, result in subject.series_runs:
        rows, errors = residuals(subject, result)
        tested = rows >= result.split
        part, errors = ("test", errors[tested]) if tested.any() else ("training", errors)
        samples.append((run, f"{result.direct.label}, {part} part", errors))
    for run, table in subject.table_runs:
        kind, values = predictions(table)
        samples.append((run, kind, table.actual - values))
    return [(run, part, errors[np.isfinite(errors)]) for run, part, errors in samples]


def horizon_chart(subject: Subject) -> Chart:
    title = "Error against horizon"
    results = [(run, run.result) for run in subject.runs if isinstance(run.result, SeriesResult)]
    measured = [(run, result, result.errors) for run, result in results if result.errors is not None]
    if not measured:
        message = "After a run, this shows how the error grows the further ahead you forecast."
        if results:
            draft = results[0][1].draft
            message = "Measured once the run is finished." if draft else "Too few values to measure this."
        return Chart(title, message=message)
    curves = [(subject.name(run, "Free run"), run.colour, errors.nrmse) for run, _, errors in measured]
    marks: list[Mark] = [
        Line(np.arange(1, len(curve) + 1), curve, label=label, colour=colour)
        for label, colour, curve in curves
    ]
    run, last, errors = measured[-1]
    if (baseline := last.persistence_errors) is not None:
        steps = np.arange(1, baseline.steps + 1)
        marks.insert(0, Line(steps, baseline.nrmse, label="Persistence", colour="muted", width=1))
    marks.append(Rule(RELIABLE_ERROR, vertical=False, label="reliable"))
    # An unseen mark keeps the threshold and zero in view.
    marks.append(Band([1], [0], [RELIABLE_ERROR], opacity=0))
    if len(measured) == 1 and 0 < errors.reliable_steps < errors.steps:
        marks.append(Rule(errors.reliable_steps, colour=run.colour, dash="dotted"))
    # Chaos multiplies the error at each step, which is a straight line on a logarithmic axis.
    log = all(curve.min() > 0 for *_, curve in curves) and min(curve.min() for *_, curve in curves) < 0.03
    # Long after the last run has failed, the curves are flat.
    shown = max(min(each.steps, max(3 * each.reliable_steps, 40)) for *_, each in measured)
    x = Axis("steps ahead", whole=True, limits=(0, shown))
    return Chart(title, x, Axis("NRMSE", log=log), tuple(marks), along_time=True)
