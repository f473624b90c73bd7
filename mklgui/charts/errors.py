"""Charts of how large the errors are."""

import numpy as np

from mklgui.charts.axis import Axis
from mklgui.charts.chart import Chart
from mklgui.charts.marks import Band, Bars, Line, Mark, Rule
from mklgui.charts.stretches import time_axis_for
from mklgui.charts.subject import Subject, times
from mklgui.charts.table import predictions
from mklgui.core.arrays import Floats, Integers
from mklgui.experiments import Run, SeriesResult
from mklgui.forecasting import RELIABLE_ERROR, HorizonErrors, Skill


def residuals(subject: Subject, result: SeriesResult) -> tuple[Integers, Floats]:
    """Observed less directly predicted, with the rows."""
    direct = result.direct
    actual = result.series.column(subject.column).values[direct.start : direct.start + len(direct.values)]
    return direct.rows, actual - direct.values[:, result.task.columns.index(subject.column)]


def residual_chart(subject: Subject) -> Chart:
    if not subject.series_runs:
        return Chart("Residuals", message="After a run, this shows what each prediction missed by.")
    marks: list[Mark] = [Rule(0.0, vertical=False, dash="solid", opacity=0.5)]
    for run, result in subject.series_runs:
        rows, errors = residuals(subject, result)
        x, split = times(result.series.time, len(result.series))[rows], np.searchsorted(rows, result.split)
        for part, kind, opacity in (slice(split, None), "Test", 1.0), (slice(split), "Training", 0.45):
            if len(x[part]):
                marks.append(Line(x[part], errors[part], width=1, opacity=opacity, **subject.look(run, kind)))
    title = f"{subject.series_runs[0][1].direct.label} residuals"
    y = Axis(subject.label(subject.column, "residual"))
    caption = "What each prediction from observed values missed by. A pattern is something left unlearned."
    return Chart(title, time_axis_for(subject, x), y, tuple(marks), along_time=True, caption=caption)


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
            marks.append(Line(*steps, **subject.look(run)))
    x = Axis(subject.label(subject.predicted, "residual"))
    caption = f"The spread of the residuals ({samples[-1][1].lower()})."
    return Chart(title, x, Axis("count", whole=True), tuple(marks), caption=caption)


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
    measured = [(run, result.skill) for run, result in results if result.skill is not None]
    if not measured:
        message = "After a run, this shows how the error grows the further ahead you forecast."
        if results:
            draft = results[0][1].draft
            message = "Measured once the run is finished." if draft else "Too few values to measure this."
        return Chart(title, message=message)
    curves = [_typical(skill.errors, skill) for _, skill in measured]
    run, last = measured[-1]
    marks: list[Mark] = [
        Line(*_typical(last.persistence, last), label="Persistence", colour="muted", width=1, dash="dashed"),
        *(
            Line(*curve, **subject.look(each, "Forecast"))
            for (each, _), curve in zip(measured, curves, strict=True)
        ),
        Rule(RELIABLE_ERROR, vertical=False, label="reliable below", dash="dotted"),
        # An unseen mark keeps the threshold and zero in view.
        Band([1], [0], [RELIABLE_ERROR], opacity=0),
    ]
    if len(measured) == 1 and 0 < last.usual_steps < last.errors.steps:
        marks.append(Rule(last.usual_steps, colour=run.colour, dash="dotted"))
    # Chaos multiplies the error at each step, which is a straight line on a logarithmic axis.
    log = 0 < min(curve.min() for _, curve in curves) < 0.03
    # Long after the last run has failed, the curves are flat.
    shown = max(min(each.errors.steps, max(3 * each.usual_steps, 40)) for _, each in measured)
    x = Axis("steps ahead", whole=True, limits=(0, shown))
    caption = (
        f"The typical error of {last.errors.runs} held-out free runs, over the series' spread, "
        "against how far ahead they look. Persistence repeats the last value. "
        f"Below {RELIABLE_ERROR} counts as reliable."
    )
    return Chart(title, x, Axis("error / spread", log=log), tuple(marks), along_time=True, caption=caption)


def _typical(errors: HorizonErrors, skill: Skill) -> tuple[Integers, Floats]:
    """What the reliable steps are counted by, so that the curve crosses where the table says."""
    return np.arange(1, errors.steps + 1), np.sqrt(np.mean((errors.typical / skill.yardstick) ** 2, axis=1))
