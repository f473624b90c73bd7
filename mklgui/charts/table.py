"""Charts of a regression table. Predictions are held-out ones wherever the run has them."""

import numpy as np

from mklgui.charts.axis import Axis
from mklgui.charts.chart import Chart
from mklgui.charts.marks import Line, Mark, Points, Rule
from mklgui.charts.subject import Subject
from mklgui.core.arrays import Floats
from mklgui.experiments import TableResult


def predictions(result: TableResult) -> tuple[str, Floats]:
    return (
        ("Fitted", result.fitted) if result.validation is None else ("Held out", result.validation.predicted)
    )


def fit_chart(subject: Subject) -> Chart:
    """The target against one input."""
    column, target = subject.data.column(subject.column), subject.data.column(subject.predicted)
    marks: list[Mark] = [Points(column.values, target.values, label="Observed", colour="observed", size=6)]
    for run, result in subject.table_runs:
        if result.curve is not None and result.task.inputs == (column.name,) and not column.categories:
            marks.append(Line(*result.curve.T, width=2, **subject.look(run, "Fitted curve")))
        elif column.name in result.experiment.data.names:
            kind, values = predictions(result)
            x = result.experiment.data.column(column.name).values[result.rows]
            marks.append(Points(x, values, **subject.look(run, kind), size=7, hollow=True))
    if len(subject.runs) == 1 and isinstance(marks[-1], Line):
        result = subject.table_runs[0][1]
        rows, colour = result.rows[result.machine.support], subject.runs[0].colour
        x, y = column.values[rows], target.values[rows]
        marks.append(Points(x, y, label="Support vectors", colour=colour, size=11, hollow=True))
    x_axis, y_axis = (Axis(subject.label(each.name), categories=each.categories) for each in (column, target))
    caption = f"Observed and predicted {target.name}, against {column.name}."
    return Chart(subject.data.name, x_axis, y_axis, (*marks, *subject.left_out), caption=caption)


def agreement_chart(subject: Subject) -> Chart:
    title = "Predicted against actual"
    if not subject.table_runs:
        return Chart(title, message="After a run, good predictions lie along the diagonal here.")
    actual = subject.table_runs[0][1].actual
    ends = [np.min(actual), np.max(actual)]
    marks: list[Mark] = [Line(ends, ends, colour="muted", width=1, dash="dashed")]
    for run, result in subject.table_runs:
        kind, values = predictions(result)
        marks.append(Points(result.actual, values, **subject.look(run, kind), opacity=0.75))
    x, y = (
        Axis(subject.label(subject.predicted, f"{word} {subject.predicted}"))
        for word in ("actual", "predicted")
    )
    caption = "Predicted against actual values. Perfect predictions would lie on the dashed line."
    return Chart(title, x, y, tuple(marks), caption=caption)


def residual_chart(subject: Subject) -> Chart:
    if not subject.table_runs:
        return Chart("Residuals", message="After a run, this shows what each prediction missed by.")
    marks: list[Mark] = [Rule(0.0, vertical=False, dash="solid", opacity=0.5)]
    for run, result in subject.table_runs:
        kind, values = predictions(result)
        marks.append(Points(values, result.actual - values, opacity=0.75, **subject.look(run, kind)))
    x = Axis(subject.label(subject.predicted, f"predicted {subject.predicted}"))
    y = Axis(subject.label(subject.predicted, "residual"))
    return Chart("Residuals", x, y, tuple(marks), caption="Actual less predicted, against the prediction.")
