"""What a model learned, as markup for the Model page and the report, and its formulas as LaTeX."""

import re
from dataclasses import replace
from html import escape

from mklgui.forecasting import Report
from mklgui.publishing.text import one_line

_LONGEST_LINE = 90
"""Characters of LaTeX that fit across a page."""


def model_html(report: Report, *, plotted: bool = False, stated: dict[object, str] | None = None) -> str:
    """Its title is left to the caller. Widths that are `plotted` beside it are left out.

    `stated` remembers where each method was first explained, so that later models can refer to that.
    """
    stated = {} if stated is None else stated
    parts = [f"<p>{_text(report.summary)}</p>"] * bool(report.summary)
    parts += [f'<p class="formula">{_text(each.text)}</p>' for each in report.formulas]
    if parts and (method := (report.summary, report.formulas)) in stated:
        parts = [f"<p>Of the same form as {_text(stated[method])}, above.</p>"]
    elif parts:
        stated[method] = report.title
    if facts := (replace(report, widths=None) if plotted else report).all_facts:
        rows = (
            f'<tr><td class="fact" width="34%">{_text(name)}</td><td>{_lines(value)}</td></tr>'
            for name, value in facts
        )
        parts.append(f'<table cellspacing="0" width="100%">{"".join(rows)}</table>')
    for part in report.parts:
        parts += [f"<h4>{_text(part.title)}</h4>", model_html(part, plotted=plotted, stated=stated)]
    return "\n".join(parts)


def formulas_latex(report: Report) -> str:
    """For the amsmath package. A formula that several parts share stands once."""
    lines = dict.fromkeys(_aligned(each.latex) for part in report.walk() for each in part.formulas)
    return "\\begin{align}\n" + " \\\\\n".join(lines) + "\n\\end{align}\n" if lines else ""


def _aligned(formula: str) -> str:
    """A long sum is broken between its terms, but never inside a bracket."""
    done, depth, length = "", 0, 0
    for piece in re.split(r"(?= [+-] )", formula.replace("=", "&=", 1)):
        if not depth and done and length + len(piece) > _LONGEST_LINE:
            done, length = done + " \\nonumber \\\\\n&\\quad {}", 0
        done, length = done + piece, length + len(piece)
        depth += sum(map(piece.count, "{([")) - sum(map(piece.count, "})]"))
    return done


def _lines(listed: str) -> str:
    return "<br>".join(map(_text, listed.split("; ")))


def _text(text: str) -> str:
    return escape(one_line(text))
