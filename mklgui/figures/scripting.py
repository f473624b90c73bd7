"""The window's figures for scripts and notebooks: `mklgui.plot`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mklgui.charts.catalogue import FORECAST, SERIES, all_charts
from mklgui.charts.subject import Subject
from mklgui.charts.wording import reworded
from mklgui.core.errors import Refusal
from mklgui.experiments import Result, Run, Session, default_name, load_session
from mklgui.figures.application import start_qt_without_display
from mklgui.figures.figure import Figure
from mklgui.figures.formats import as_png, write_figure
from mklgui.figures.options import FigureOptions

_NOTEBOOK_PIXELS_PER_MILLIMETRE = 4.5
_NOTEBOOK_RESOLUTION = 230
"""Twice the pixels shown, for sharp screens."""


@dataclass(frozen=True)
class Drawing:
    """A notebook shows it inline."""

    figure: Figure
    offered: tuple[str, ...]
    """The name of every chart that could be asked for."""

    def save(self, path: str | Path) -> None:
        """As PDF, SVG or PNG, by the name's ending."""
        write_figure(self.figure, path)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        options = self.figure.options.replace(resolution=_NOTEBOOK_RESOLUTION)
        width = round(options.width * _NOTEBOOK_PIXELS_PER_MILLIMETRE)
        return as_png(replace(self.figure, options=options)), {"width": width}

    def __repr__(self) -> str:
        return f"<Drawing of {', '.join(chart.title for chart in self.figure.charts)}>"


def plot(
    source: Result | Run | Sequence[Result | Run] | Session | str | Path, *charts: str, **options: Any
) -> Drawing:
    """A figure of a result, of several overlaid, or of the runs selected in a session or its file.

    `charts` are named as in the figure dialog; the default is the series and its forecast. `options` are
    that dialog's settings, such as `width=85` or `titles=False`.
    """
    start_qt_without_display()
    session = _as_session(source)
    runs = [session.runs[place] for place in session.selected] or session.runs
    runs = [run.worded(session.wording) for run in runs]
    subject = Subject.of(runs) if runs else Subject(session.wording.experiment(session.experiment))
    offered = all_charts(subject.looked_into() if charts else subject)
    if unknown := [name for name in charts if name not in offered]:
        raise Refusal(f"There is no chart named {unknown[0]!r}. There are {', '.join(offered)}.")
    usual = [name for name in offered if name.split()[0] in (SERIES.name, FORECAST.name)] or list(offered)[:1]
    drawn = [reworded(offered[name], session.wording) for name in charts or usual]
    return Drawing(Figure(drawn, FigureOptions().replace(**options)), tuple(offered))


def _as_session(source: Any) -> Session:
    if isinstance(source, str | Path):
        return load_session(source)
    if isinstance(source, Session):
        return source
    given = source if isinstance(source, Sequence) else [source]
    if not given or not all(isinstance(each, Run | Result) for each in given):
        raise Refusal("There is nothing to plot in that. Give a result, some runs or a session.")
    runs = [
        each if isinstance(each, Run) else Run(name=default_name(each), result=each, colour=place)
        for place, each in enumerate(given)
    ]
    return Session(experiment=runs[-1].result.experiment, runs=tuple(runs))
