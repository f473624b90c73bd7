"""The charts of the studies: Zhang and Hu's two figures, and ours."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from mklgui.charts import Axis, Bars, Chart, Line, Mark, Points
from mklgui.experiments.studies import MklStudy
from mklgui.experiments.studies.chebyshev_paper import KERNEL_SETS, PRINTED, PRINTED_ZERO
from mklgui.experiments.studies.chebyshev_protocol import ChebyshevRow
from mklgui.experiments.studies.mkl_paper import CASES
from mklgui.experiments.studies.mkl_study import METHODS, MklRow, Outcome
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


def printed_against_ours(rows: Sequence[MklRow]) -> list[Chart]:
    """The paper's errors and support vectors, with ours for as many series as have been run."""
    errors: list[Mark] = []
    counts: list[Mark] = []
    places = np.arange(len(CASES))[::-1]
    for name, colour, shift in ("svr", 1, 0.16), ("mkl", 0, -0.16):
        ours: list[Outcome] = [getattr(row, name) for row in rows]
        heights = places[[row.position for row in rows]] + shift
        printed = np.array([case.printed[name] for case in CASES]).T
        ranges = np.ravel([(each.rmse.min(), each.rmse.max(), np.nan) for each in ours])
        errors.append(Line(ranges, np.repeat(heights, 3), colour=colour, width=1))
        medians = [each.median for each in ours], [each.median_support for each in ours]
        dots = partial(Points, colour=colour, symbol=colour)
        for marks, theirs, own in zip((errors, counts), printed, medians, strict=True):
            marks.append(
                dots(theirs, places + shift, label=f"{METHODS[name]}, printed", size=12, hollow=True)
            )
            marks.append(dots(own, heights, label=f"{METHODS[name]}, ours", size=7))
    series = Axis(categories=tuple(case.series for case in reversed(CASES)))
    return [
        Chart("Test error", Axis("RMSE (the line spans our draws)", log=True), series, tuple(errors)),
        Chart("Support vectors", Axis("support vectors", log=True), series, tuple(counts)),
    ]


def errors_by_kernel(rows: Sequence[ChebyshevRow], dataset: str) -> Chart:
    """The paper's errors, with ours for as many kernels as have been run."""
    kernels = list(KERNEL_SETS)[::-1]
    ours = {row.kernel: row for row in rows if row.data.name == dataset}
    series = {
        "printed": {
            kernel: cell.mse_percent or PRINTED_ZERO
            for (name, kernel), cell in PRINTED.items()
            if name == dataset
        },
        "ours": {kernel: row.mse_percent for kernel, row in ours.items()},
        "nested": {kernel: error for kernel, row in ours.items() if (error := row.nested_mse_percent)},
    }
    marks = tuple(
        Points(
            list(errors.values()),
            list(map(kernels.index, errors)),
            label=label,
            colour=place,
            symbol=place,
            size=9,
            hollow=label == "printed",
        )
        for place, (label, errors) in enumerate(series.items())
        if errors
    )
    return Chart(dataset, Axis("MSE (%)", log=True), Axis(categories=tuple(kernels)), marks)


def kind_charts(comparison: KindComparison) -> list[Chart]:
    """The cross-validated error of each kind alone, and its weight when MKL has both."""
    pairs = comparison.pairs
    families = Axis(categories=tuple(pair.label.split()[0] for pair in pairs))
    errors = np.array([[float(pair.first.mse), float(pair.second.mse)] for pair in pairs])
    weights = np.array([pair.weights for pair in pairs])
    places = [np.arange(len(pairs)) + shift for shift in (-0.17, 0.17)]
    dots = tuple(
        Points(places[k], errors[:, k], label=name, colour=k, symbol=k, size=11)
        for k, name in enumerate(_KINDS)
    )
    bars = tuple(
        Bars(places[k], weights[:, k], label=name, colour=k, symbol=k, width=0.3)
        for k, name in enumerate(_KINDS)
    )
    return [
        Chart("Error alone", families, Axis("cross-validated MSE", log=True), dots),
        Chart("Weight together", families, Axis("MKL weight", limits=(0, 1.1)), bars),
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
