"""The report: one HTML page that needs no other file. It keeps to the markup that Qt can print as well."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from mklgui.experiments import Run
from mklgui.publishing.methods import methods_paragraph, versions
from mklgui.publishing.run_tables import results_table, weights_table
from mklgui.publishing.table import Table, as_html
from mklgui.publishing.text import one_line

_RUNS_ACROSS = 4
_STYLE = """
body { font-family: "DejaVu Sans", Verdana, sans-serif; font-size: 12px; color: #1c2128; background: #fff;
       max-width: 720px; margin-inline: auto; overflow-wrap: break-word }
h1 { font-size: 20px } h2 { font-size: 15px; margin-top: 22px } h3 { font-size: 12px; margin-bottom: 2px }
p, li { line-height: 135% } img { max-width: 100%; height: auto } .caption { color: #5d6673; margin-top: 0 }
table { border-collapse: collapse; table-layout: fixed; margin-bottom: 12px }
th, td { padding: 3px 8px; border-bottom: 1px solid #d5d9df }
"""


@dataclass(frozen=True)
class Picture:
    source: str
    """An address for the image. A data address keeps the page self-contained."""
    caption: str
    width: int
    height: int


def report_html(runs: Sequence[Run], pictures: Sequence[Picture] = ()) -> str:
    title = _text(", ".join(dict.fromkeys(run.result.experiment.data.name for run in runs)))
    body = [f"<h1>{title}</h1>"]
    for run in runs:
        body.append(f"<p><b>{_text(run.name)}.</b> {_text(run.result.summary)}</p>")
    for number, picture in enumerate(pictures, 1):
        caption, size = _text(picture.caption), f'width="{picture.width}" height="{picture.height}"'
        body.append(f'<div><img src="{escape(picture.source)}" alt="{caption}" {size}></div>')
        body.append(f'<p class="caption">Figure {number}. {caption}</p>')
    body.append("<h2>Results</h2>")
    results = results_table(runs)
    body += [as_html(_upright(results, first)) for first in range(0, len(runs), _RUNS_ACROSS)]
    if (weights := weights_table(runs)).rows:
        body.append(as_html(weights))
    notes = dict.fromkeys(
        note
        for run in runs
        for note in (*run.result.experiment.data.notes, *(f"{run.name}: {note}" for note in run.result.notes))
    )
    if notes:
        body += ["<h2>Notes</h2>", "<ul>", *(f"<li>{_text(note)}</li>" for note in notes), "</ul>"]
    body.append("<h2>Methods</h2>")
    for run in runs:
        body += [f"<h3>{_text(run.name)}</h3>", f"<p>{_text(methods_paragraph(run.result))}</p>"]
    written_with = ", ".join(f"{name} {version}" for name, version in versions().items())
    body += ["<h2>Versions</h2>", f"<p>This report was written with {_text(written_with)}.</p>"]
    head = f'<meta charset="utf-8"><title>{title}</title><style>{_STYLE}</style>'
    return "\n".join(
        ["<!DOCTYPE html>", f'<html lang="en"><head>{head}</head><body>', *body, "</body></html>", ""]
    )


def _text(text: str) -> str:
    return escape(one_line(text))


def _upright(results: Table, first: int) -> Table:
    """A few runs side by side, since a page is too narrow for a column for each measure."""
    runs = [
        [cell if cell is None or isinstance(cell, str) else results.rounded(cell) for cell in row]
        for row in results.rows[first : first + _RUNS_ACROSS]
    ]
    header, *rows = zip(results.header, *runs, strict=True)
    return Table(
        results.title, ["", *map(str, header[1:])], [row for row in rows if set(row[1:]) - {None, "–"}]
    )
