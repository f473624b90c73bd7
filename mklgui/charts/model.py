"""Charts of what any model learned, drawn from its report."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from mklgui.charts.axis import Axis
from mklgui.charts.chart import Chart
from mklgui.charts.marks import Bars, Line, Mark, Points, Text
from mklgui.charts.subject import Subject
from mklgui.forecasting import Report
from mklgui.forecasting.report import ShareKind
from mklgui.publishing.text import distinct

_ALL = 0.99


def labelled_bars(
    title: str, axis: str, names: Sequence[str], lengths: ArrayLike, colour: int, caption: str
) -> Chart:
    """The first goes at the top."""
    lengths = np.asarray(lengths, np.float64)[::-1]
    places = np.arange(len(lengths))
    values = (Text(end, at, f" {end:.2f}", anchor=(0, 0.5)) for at, end in enumerate(lengths.tolist()))
    marks = Bars(places, lengths, colour=colour, width=0.6, horizontal=True), *values
    x = Axis(axis, limits=(0, 1.2 * lengths.max()))
    return Chart(title, x, Axis(categories=tuple(distinct(names)[::-1])), marks, caption=caption)


def shares_chart(kind: ShareKind, subject: Subject) -> Chart:
    """Shares that are all equal were not learned, and one bar at 1.00 says no more than the text."""
    for part in _parts(subject):
        if (shares := part.shares) and shares.kind == kind and 1e-9 < np.ptp(shares.values) < _ALL:
            caption = f"{part.title}: each {kind.lower()} of the prediction."
            return labelled_bars(
                kind, kind.lower(), shares.labels, shares.values, subject.runs[-1].colour, caption
            )
    return Chart(kind)


def widths_chart(subject: Subject) -> Chart:
    found = [(part.title, part.widths) for part in _parts(subject) if part.widths and part.widths.values]
    longest_first = sorted((widths.labels for _, widths in found), key=len, reverse=True)
    inputs = {name: at for at, name in enumerate(dict.fromkeys(n for names in longest_first for n in names))}
    marks: list[Mark] = []
    for place, (name, (_, widths)) in enumerate(
        zip(distinct(title for title, _ in found), found, strict=True)
    ):
        x = [inputs[label] for label in widths.labels]
        marks.append(Points(x, widths.values, label=name, colour=place, symbol=place, size=6))
        marks.append(Line(x, widths.values, kind=name, colour=place, width=1, opacity=0.4))
    caption = "How far each input must move to count in a kernel. The smaller its width, the more it matters."
    across = Axis("input", categories=tuple(in_plain_words(list(inputs))))
    return Chart("Widths", across, Axis("width", log=True), tuple(marks), caption=caption)


def in_plain_words(inputs: Sequence[str]) -> list[str]:
    """Such as "x(t−2)", which becomes "x, 2 back" or, where x is the only column, "2 back"."""
    found = [re.fullmatch(r"(.*)\(t(?:−(\d+))?(…t(?:−(\d+))?)?\)", name) for name in inputs]
    several = len({each[1] for each in found if each}) > 1

    def words(match: re.Match[str]) -> str:
        lags = "–".join(filter(None, [match[3] and (match[4] or "0"), match[2]]))
        return f"{match[1]}, " * several + (f"{lags} back" if lags else "now")

    return [words(each) if each else name for name, each in zip(inputs, found, strict=True)]


def _parts(subject: Subject) -> list[Report]:
    return list(subject.insight.report.walk()) if subject.insight else []
