"""Every table and figure of some runs, written to a folder."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.experiments import Run
from mklgui.gui.export.figure import Figure
from mklgui.gui.export.formats import FIGURE_FORMATS, write_figure
from mklgui.gui.export.options import FigureOptions
from mklgui.gui.export.report import REPORT_FORMATS, write_report
from mklgui.gui.plots.charts.catalogue import all_charts, find_shares
from mklgui.gui.plots.charts.subject import Subject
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


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Refusal(f"Could not make the folder {folder}: {error.strerror}.") from error


def write_folder(
    runs: Sequence[Run], shown: Sequence[Run], folder: Path, monitor: Monitor | None = None
) -> list[Path]:
    """The tables cover `runs`, and the figures overlay `shown`. Returns the files written."""
    monitor = monitor or Monitor()
    make_folder(folder)
    files = {folder / name: write for name, write in _files(runs, shown)}
    for number, (path, write) in enumerate(files.items()):
        monitor.report(f"Writing {path.name}", number / len(files))
        write(path, monitor.child())
    return list(files)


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
