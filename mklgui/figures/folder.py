"""Every table and figure of some runs, written to a folder."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from mklgui.charts.catalogue import all_charts, find_shares
from mklgui.charts.subject import Subject
from mklgui.core.errors import Refusal
from mklgui.core.files import write_atomically
from mklgui.core.monitor import Monitor
from mklgui.experiments import Run
from mklgui.figures.figure import Figure
from mklgui.figures.formats import FIGURE_FORMATS, write_figure
from mklgui.figures.options import FigureOptions
from mklgui.figures.report import REPORT_FORMATS, write_report
from mklgui.publishing import (
    TABLE_FORMATS,
    forecast_table,
    predictions_table,
    results_table,
    settings_table,
    weights_table,
    write_table,
)
from mklgui.publishing.text import distinct, for_file_name

_Writer = Callable[[Path, Monitor], None]
_RECORD = ".mklgui-files"
"""Lists what mklgui has written in a folder, which is all that a later export may replace."""


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Refusal(f"Could not make the folder {folder}: {error.strerror}.") from error
    if not os.access(folder, os.W_OK):
        raise Refusal(f"The folder {folder} is read-only. Choose another.")


def write_folder(
    runs: Sequence[Run], shown: Sequence[Run], folder: Path, monitor: Monitor | None = None
) -> list[Path]:
    """The tables cover `runs`, and the figures overlay `shown`. Returns the files written."""
    monitor = monitor or Monitor()
    make_folder(folder)
    files = dict(_files(runs, shown))
    _claim(folder, files)
    for number, (name, write) in enumerate(files.items()):
        monitor.report(f"Writing {name}", number / len(files))
        write(folder / name, monitor.child())
    return [folder / name for name in files]


def _claim(folder: Path, names: Collection[str]) -> None:
    """Names such as results.csv are common, and one of them may be the user's own data."""
    try:
        ours = set((folder / _RECORD).read_text("utf-8", "replace").splitlines())
    except OSError:
        ours = set()
    if theirs := [name for name in names if name not in ours and os.path.lexists(folder / name)]:
        raise Refusal(
            f"{folder / theirs[0]} would be replaced, and no export of mklgui put it there. "
            "Move it, or choose another folder."
        )
    write_atomically(folder / _RECORD, "".join(f"{name}\n" for name in sorted(ours.union(names))))


def _files(runs: Sequence[Run], shown: Sequence[Run]) -> Iterator[tuple[str, _Writer]]:
    results = results_table(runs)
    for suffix in TABLE_FORMATS:
        yield (
            f"results{suffix}",
            partial(write_table, results.for_paper() if suffix in (".tex", ".md") else results),
        )
    for build in (settings_table, weights_table, predictions_table, forecast_table):
        if (table := build(runs)).rows:
            yield f"{for_file_name(table.title)}.csv", partial(write_table, table)
    subject = Subject.of(shown)
    charts = all_charts(replace(subject, shares=find_shares(subject)))
    for stem, chart in zip(distinct(map(for_file_name, charts)), charts.values(), strict=True):
        options = FigureOptions(width=110 if chart.x.time is None else 180)
        for suffix in FIGURE_FORMATS:
            yield f"{stem}{suffix}", partial(write_figure, Figure([chart], options))
    for suffix in REPORT_FORMATS:
        yield f"report{suffix}", partial(write_report, runs, charts)
