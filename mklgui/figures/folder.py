"""Every table and figure of some runs, written to a folder."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from mklgui.charts.catalogue import all_charts
from mklgui.charts.subject import Subject
from mklgui.charts.wording import reworded
from mklgui.core.export_folder import ExportFolder
from mklgui.core.monitor import Monitor
from mklgui.experiments import Run, Wording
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


def write_folder(
    runs: Sequence[Run],
    shown: Sequence[Run],
    folder: Path,
    monitor: Monitor | None = None,
    overwrite: bool = False,
    wording: Wording | None = None,
) -> list[Path]:
    """The tables cover `runs`, and the figures overlay `shown`. Returns the files written.

    `wording` has the figures' texts. Its names are expected in the runs already.
    """
    monitor = monitor or Monitor()
    export, files = ExportFolder(folder, overwrite), dict(_files(runs, shown, wording or Wording()))
    export.in_the_way(files)
    with export.replacing() as scratch:
        for number, (name, write) in enumerate(files.items()):
            monitor.report(f"Writing {name}", number / len(files))
            write(scratch / name, monitor.child())
    return [folder / name for name in files]


def _files(runs: Sequence[Run], shown: Sequence[Run], wording: Wording) -> Iterator[tuple[str, _Writer]]:
    results = results_table(runs)
    for suffix in TABLE_FORMATS:
        yield (
            f"results{suffix}",
            partial(write_table, results.for_paper() if suffix in (".tex", ".md") else results),
        )
    for build in (settings_table, weights_table, predictions_table, forecast_table):
        if (table := build(runs)).rows:
            yield f"{for_file_name(table.title)}.csv", partial(write_table, table)
    charts = all_charts(Subject.of(shown).looked_into())
    charts = {name: reworded(chart, wording) for name, chart in charts.items()}
    for stem, chart in zip(distinct(map(for_file_name, charts)), charts.values(), strict=True):
        options = FigureOptions(width=110 if chart.x.time is None else 180)
        for suffix in FIGURE_FORMATS:
            yield f"{stem}{suffix}", partial(write_figure, Figure([chart], options))
    for suffix in REPORT_FORMATS:
        yield f"report{suffix}", partial(write_report, runs, charts)
