"""The report: one HTML page that needs no other file. It keeps to the markup that Qt can print as well."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from html import escape

from mklgui.experiments import Run
from mklgui.publishing.methods import listed, methods_sentences, stated_settings, versions
from mklgui.publishing.model_text import model_html
from mklgui.publishing.run_tables import results_table
from mklgui.publishing.standing import foremost_last, lead_sentence
from mklgui.publishing.table import as_html
from mklgui.publishing.text import one_line

_STYLE = """
body { font-family: "DejaVu Sans", Verdana, sans-serif; font-size: 12px; color: #1c2128; background: #fff;
       max-width: 720px; margin-inline: auto; overflow-wrap: break-word }
h1 { font-size: 20px } h2 { font-size: 15px; margin-top: 22px } h3 { font-size: 13px; margin-bottom: 2px }
h4 { font-size: 12px; margin-bottom: 2px } .fact { color: #5d6673 } .formula { margin: 3px 0 3px 24px }
p, li { line-height: 135% } img { max-width: 100%; height: auto } .caption { color: #5d6673; margin-top: 0 }
table { border-collapse: collapse; margin-bottom: 12px }
th, td { padding: 3px 5px; border-bottom: 1px solid #d5d9df }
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
    foremost = foremost_last(runs)[-1]
    if lead := lead_sentence(runs):
        body.append(f"<p>{_text(lead)}</p>")
    for run in sorted(runs, key=lambda run: run is not foremost):
        body.append(f"<p><b>{_text(run.name)}.</b> {_text(run.result.summary)}</p>")
    body += _results(runs)
    for number, picture in enumerate(pictures, 1):
        caption, size = _text(picture.caption), f'width="{picture.width}" height="{picture.height}"'
        body.append(f'<div><img src="{escape(picture.source)}" alt="{caption}" {size}></div>')
        body.append(f'<p class="caption">Figure {number}. {caption}</p>')
    notes = dict.fromkeys(
        note
        for run in runs
        for note in (*run.result.experiment.data.notes, *(f"{run.name}: {note}" for note in run.result.notes))
    )
    if notes:
        body += ["<h2>Notes</h2>", "<ul>", *(f"<li>{_text(note)}</li>" for note in notes), "</ul>"]
    body += _methods(runs)
    written_with = ", ".join(f"{name} {version}" for name, version in versions().items())
    body += ["<h2>Versions</h2>", f"<p>This report was written with {_text(written_with)}.</p>"]
    head = f'<meta charset="utf-8"><title>{title}</title><style>{_STYLE}</style>'
    return "\n".join(
        ["<!DOCTYPE html>", f'<html lang="en"><head>{head}</head><body>', *body, "</body></html>", ""]
    )


def _text(text: str) -> str:
    return escape(one_line(text))


def _results(runs: Sequence[Run]) -> Iterator[str]:
    yield "<h2>Results</h2>"
    yield as_html((table := results_table(runs)).for_paper())
    yield f'<p class="caption">Table 1. The scores of each run. {_text(table.note)}</p>'


def _methods(runs: Sequence[Run]) -> Iterator[str]:
    """What the runs share is said once, and then what is each one's own."""
    reports = [run.result.report() for run in runs]
    sentences = [
        [sentence for sentence in methods_sentences(run.result) if sentence != report.paragraph()]
        for run, report in zip(runs, reports, strict=True)
    ]
    settings = [stated_settings(run.result) for run in runs]
    common = [sentence for sentence in sentences[0] if all(sentence in each for each in sentences)]
    shared = dict(item for item in settings[0].items() if all(item in each.items() for each in settings))
    yield "<h2>Methods</h2>"
    yield f"<p>{_text(' '.join(common))}</p>"
    yield f"<p>The settings{' of every run' * (len(runs) > 1)} were: {_text(listed(shared))}.</p>"
    stated: dict[object, str] = {}
    for run, report, said, own in zip(runs, reports, sentences, settings, strict=True):
        rest = [sentence for sentence in said if sentence not in common]
        if particular := {title: text for title, text in own.items() if title not in {*shared, "Method"}}:
            rest.append(f"Its own settings were: {listed(particular)}.")
        yield f"<h3>{_text(run.name)}</h3>"
        yield from [f"<p>{_text(' '.join(rest))}</p>"] * bool(rest)
        yield model_html(replace(report, title=run.name), stated=stated)
