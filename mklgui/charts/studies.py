"""The charts of the studies: Zhang and Hu's two figures, and ours."""

from collections.abc import Callable
from functools import partial

import numpy as np

from mklgui.charts import Axis, Bars, Chart, Line, Mark, Points
from mklgui.experiments.studies import ChebyshevStudy, MklStudy
from mklgui.experiments.studies.chebyshev_paper import PRINTED_ZERO
from mklgui.experiments.studies.mkl_study import MklRow
from mklgui.models.kinds import KindComparison

_TEST_POINT = Axis("test point", whole=True)
_KINDS = ("First kind", "Second kind")


def lorenz_figure(study: MklStudy) -> list[Chart]:
    """Figure 1: the predictions of x, y and z, then their errors."""
    rows = [row for row in study.rows if row.case.series.startswith("Lorenz")]
    return [*map(_predictions, rows), *(_errors(row, partial(Line, width=1)) for row in rows)]


def henon_figure(study: MklStudy) -> list[Chart]:
    """Figure 2: the errors, and the attractor that the predictions draw."""
    row = study.rows[-1]
    actual, predicted = row.actual, row.mkl.predicted
    marks = (
        Points(actual[:-1], actual[1:], label="actual", colour="muted", size=5, opacity=0.3),
        Points(predicted[:-1], predicted[1:], label="MKL-SVR", colour=0, size=2),
    )
    return [
        _errors(row, partial(Points, size=3)),
        Chart("Hénon attractor", Axis("x(t)"), Axis("x(t + 1)"), marks),
    ]


def errors_by_kernel(study: ChebyshevStudy, dataset: str) -> Chart:
    rows = list(study.datasets[dataset].values())[::-1]
    series = {
        "printed": [(row.printed.mse_percent or PRINTED_ZERO) if row.printed else np.nan for row in rows],
        "ours": [row.mse_percent for row in rows],
    }
    if study.nested:
        series["nested"] = [row.nested_mse_percent or np.nan for row in rows]
    marks = tuple(
        Points(errors, np.arange(len(rows)), label=label, colour=colour, size=9, hollow=label == "printed")
        for colour, (label, errors) in enumerate(series.items())
    )
    kernels = Axis(categories=tuple(row.kernel for row in rows))
    return Chart(dataset, Axis("MSE (%)", log=True), kernels, marks)


def kind_charts(comparison: KindComparison) -> list[Chart]:
    """The cross-validated error of each kind alone, and its weight when MKL has both."""
    pairs = comparison.pairs
    families = Axis(categories=tuple(pair.label.split()[0] for pair in pairs))
    errors = np.array([[float(pair.first.mse), float(pair.second.mse)] for pair in pairs])
    weights = np.array([pair.weights for pair in pairs])
    places = [np.arange(len(pairs)) + shift for shift in (-0.17, 0.17)]
    dots = tuple(
        Points(places[k], errors[:, k], label=name, colour=k, size=11) for k, name in enumerate(_KINDS)
    )
    bars = tuple(
        Bars(places[k], weights[:, k], label=name, colour=k, width=0.3) for k, name in enumerate(_KINDS)
    )
    return [
        Chart("Error alone", families, Axis("cross-validated MSE", log=True), dots),
        Chart("Weight together", families, Axis("MKL weight", limits=(0, 1.05)), bars),
    ]


def _predictions(row: MklRow) -> Chart:
    steps = np.arange(1, len(row.actual) + 1)
    marks = (
        Line(steps, row.actual, label="actual", width=1),
        Line(steps, row.svr.predicted, label="SVR", colour=1, dash="dotted", width=1),
        Line(steps, row.mkl.predicted, label="MKL-SVR", colour=0, dash="dashed", width=1),
    )
    return Chart(row.case.series, _TEST_POINT, Axis(row.case.column), marks, along_time=True)


def _errors(row: MklRow, mark: Callable[..., Mark]) -> Chart:
    steps = np.arange(1, len(row.actual) + 1)
    marks = (
        mark(steps, row.actual - row.svr.predicted, label="SVR", colour=1),
        mark(steps, row.actual - row.mkl.predicted, label="MKL-SVR", colour=0),
    )
    return Chart(f"{row.case.series} error", _TEST_POINT, Axis("error"), marks, along_time=True)
