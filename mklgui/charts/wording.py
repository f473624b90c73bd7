"""A chart's titles, axis labels and legend entries, and the same chart in the user's words."""

from dataclasses import replace

from mklgui.charts.chart import Chart
from mklgui.charts.marks import Rule
from mklgui.experiments.wording import Role, Wording


def texts(chart: Chart) -> list[tuple[Role, str]]:
    found: list[tuple[Role, str]] = [("title", chart.title)]
    found += [("axis", axis.label) for axis in (chart.x, chart.y) if not axis.hidden]
    found += [("legend", mark.label) for mark in chart.showing().marks if mark.label or mark.kind]
    found += [("legend", mark.label_before) for mark in chart.marks if isinstance(mark, Rule)]
    return [(role, text) for role, text in dict.fromkeys(found) if text]


def reworded(chart: Chart, wording: Wording) -> Chart:
    """An entry that is left empty drops out of the legend."""
    chart = chart.showing()
    x, y = (replace(axis, label=wording.text("axis", axis.label)) for axis in (chart.x, chart.y))
    marks = tuple(
        replace(mark, label=wording.text("legend", mark.label), kind=wording.text("legend", mark.kind))
        for mark in chart.marks
    )
    marks = tuple(
        replace(mark, label_before=wording.text("legend", mark.label_before))
        if isinstance(mark, Rule)
        else mark
        for mark in marks
    )
    return replace(chart, title=wording.text("title", chart.title), x=x, y=y, marks=marks)
