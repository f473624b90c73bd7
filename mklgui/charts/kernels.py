"""Charts of what the solver did with the kernels."""

import numpy as np

from mklgui.charts.axis import Axis, time_axis
from mklgui.charts.chart import Chart
from mklgui.charts.marks import Bars, Line, Mark, Points, Text
from mklgui.charts.model import labelled_bars
from mklgui.charts.stretches import time_axis_for
from mklgui.charts.subject import Subject
from mklgui.experiments import Run, SeriesResult
from mklgui.publishing.text import distinct

_SMALLEST_GAP = 1e-16
_ROOMY_ROWS, _NO_WEIGHT = 6, 0.005
"""With more kernels than this, those with less weight than that give up their rows."""


def weights_chart(subject: Subject) -> Chart:
    title = "Kernel weights"
    weighted = [(run, weights) for run in subject.runs if len(weights := run.result.kernel_weights) > 1]
    if not weighted:
        return Chart(title)
    rows: dict[str, list[tuple[Run, float]]] = {}
    for run, weights in weighted:
        for name, (_, weight) in zip(distinct(name for name, _ in weights), weights, strict=True):
            rows.setdefault(name, []).append((run, weight))
    marks: list[Mark] = [Bars([], [], **subject.look(run)) for run, _ in weighted]
    if len(rows) > _ROOMY_ROWS:
        used = {name: [bar for bar in bars if bar[1] >= _NO_WEIGHT] for name, bars in rows.items()}
        used = {name: bars for name, bars in used.items() if bars} or rows
        if len(used) < len(rows):
            marks.append(Mark(label=f"{len(rows) - len(used)} more near zero"))
        rows = used
    # The first kernel goes at the top.
    for place, bars in enumerate(reversed(rows.values())):
        thickness = 0.7 / len(bars)
        for order, (run, weight) in enumerate(bars):
            middle = place + 0.35 - (order + 0.5) * thickness
            marks.append(Bars([middle], [weight], **subject.look(run), width=thickness, horizontal=True))
            if len(weighted) == 1 and len(rows) <= 2 * _ROOMY_ROWS:
                marks.append(Text(weight, middle, f" {weight:.2f}", anchor=(0, 0.5)))
    longest = max(weight for _, weights in weighted for _, weight in weights)
    x = Axis("kernel weight", limits=(0, max(1.02, longest * (1.4 if len(weighted) == 1 else 1.1))))
    caption = "The weight that the solver gave each kernel."
    return Chart(title, x, Axis(categories=tuple(reversed(rows))), tuple(marks), caption=caption)


def folds_chart(subject: Subject) -> Chart:
    title = "Kernel weights across folds"
    run = next((run for run in reversed(subject.runs) if run.result.validation), None)
    if run is None or run.result.validation is None or len(run.result.kernel_weights) < 2:
        return Chart(title)
    if len(subject.runs) > 1:
        title += f" in {run.name}"
    weights = run.result.validation.fold_weights[:, ::-1]
    names = distinct([name for name, _ in run.result.kernel_weights])[::-1]
    places = np.arange(len(names))
    spread = places + np.linspace(0.25, -0.25, len(weights))[:, None]
    mean = f"Mean of {run.name}" if len(subject.runs) > 1 else "Mean"
    marks = (
        Bars(
            places,
            weights.mean(axis=0),
            label=mean,
            colour=run.colour,
            opacity=0.3,
            width=0.7,
            horizontal=True,
        ),
        Points(weights.ravel(), spread.ravel(), label="Each fold", colour=run.colour, size=4),
    )
    caption = (
        "Each kernel's weight in each fold of cross-validation. Scattered weights are not to be read closely."
    )
    return Chart(title, Axis("kernel weight"), Axis(categories=tuple(names)), marks, caption=caption)


def convergence_chart(subject: Subject) -> Chart:
    marks: list[Mark] = []
    for run in subject.runs:
        for machine in run.result.machines:
            gaps = np.maximum(machine.history.gaps, _SMALLEST_GAP)
            iterations, label = (
                np.arange(1, len(gaps) + 1),
                subject.name(run, str(machine.status).capitalize()),
            )
            if len(gaps):
                marks.append(Line(iterations, gaps, label=label, colour=run.colour))
                marks.append(Points(iterations, gaps, label=label, colour=run.colour, size=4))
    if not marks:
        return Chart("Convergence")
    caption = "The solver's duality gap, which bounds its distance from the optimum, at each iteration."
    return Chart(
        "Convergence",
        Axis("iteration", whole=True),
        Axis("duality gap", log=True),
        tuple(marks),
        caption=caption,
    )


def claims_chart(subject: Subject) -> Chart:
    title = "Each kernel's claim to weight"
    if subject.insight is None or (claims := subject.insight.claims) is None or not claims.max() > 0:
        return Chart(title)
    run = subject.runs[-1]
    caption = (
        "How fast more weight on each kernel would improve the fit (βᵀKβ), beside the fastest. "
        "Where weights sum to 1, a kernel that falls short of 1.00 gets none."
    )
    names = [name for name, _ in run.result.kernel_weights]
    axis = "gain from more weight, beside the best"
    return labelled_bars(title, axis, names, claims / claims.max(), run.colour, caption)


def contributions_chart(subject: Subject) -> Chart:
    title = "Each kernel's contribution"
    if subject.insight is None or (found := subject.insight.contributions) is None or not found[1].size:
        return Chart(title)
    result, (rows, shares) = subject.runs[-1].result, found
    if len(subject.runs) > 1:
        title += f" in {subject.runs[-1].name}"
    caption = "What each kernel adds to the prediction from observed values, apart from a constant."
    names = distinct([name for name, _ in result.kernel_weights])
    parts = [each for each in enumerate(zip(names, shares, strict=True)) if each[1][1].any()]
    y = Axis(subject.label(subject.predicted, "contribution"))
    if not isinstance(result, SeriesResult):
        dots = (
            Points(result.fitted, share, label=name, colour=place, symbol=place)
            for place, (name, share) in parts
        )
        return Chart(
            title,
            Axis(subject.label(subject.predicted, f"fitted {subject.predicted}")),
            y,
            tuple(dots),
            caption=caption,
        )
    if result.task.preparation.log:
        y = Axis(f"contribution to log {subject.predicted}")
    # Rows that are missing must break the lines.
    every = np.arange(rows[0], rows[-1] + 1) if len(rows) else rows
    spaced = np.full((len(shares), len(every)), np.nan)
    spaced[:, np.searchsorted(every, rows)] = shares
    x = subject.data.time.positions(every)
    low, high = time_axis_for(subject, x).limits or (x[0], x[-1])
    lines = (
        Line(x, spaced[place], label=name, colour=place, symbol=place, width=1) for place, (name, _) in parts
    )
    return Chart(
        title,
        time_axis(subject.data.time, (low, min(high, x[-1]))),
        y,
        tuple(lines),
        along_time=True,
        caption=caption,
    )
