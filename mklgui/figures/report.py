"""The report with its figures, as one HTML file or as a PDF."""

import base64
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QRectF, QUrl
from PySide6.QtGui import QImage, QPageSize, QPainter, QTextDocument

from mklgui.charts import Chart
from mklgui.core.errors import Refusal
from mklgui.core.files import write_atomically
from mklgui.core.monitor import Monitor
from mklgui.experiments import Run
from mklgui.figures.figure import Figure, paper_font
from mklgui.figures.formats import as_svg, memory_file, pdf_writer
from mklgui.figures.options import FigureOptions
from mklgui.figures.pagination import is_image, page_breaks
from mklgui.publishing import Picture, report_html

_TEXT_WIDTH, _MARGIN_MILLIMETRES = 720, 18.0
_PLACE = "figure"


def figures(charts: Mapping[str, Chart]) -> list[Figure]:
    """Plots along time get the page's width, and the others go two by two."""
    wide = [chart for chart in charts.values() if chart.x.time is not None]
    narrow = [chart for chart in charts.values() if chart.x.time is None]
    groups = [[chart] for chart in wide] + [narrow[first : first + 2] for first in range(0, len(narrow), 2)]
    return [Figure(group, FigureOptions(font_size=7.5, titles=False)) for group in groups]


def _pictures(shown: Sequence[Figure], source: Callable[[Figure], str]) -> Iterator[Picture]:
    for figure in shown:
        letters = ["(a) ", "(b) "] if len(figure.charts) > 1 else [""]
        caption = " ".join(
            f"{letter}{chart.caption or f'{chart.title}.'}"
            for letter, chart in zip(letters, figure.charts, strict=True)
        )
        height = round(_TEXT_WIDTH * figure.size.height() / figure.size.width())
        yield Picture(source(figure), caption, _TEXT_WIDTH, height)


def as_html(runs: Sequence[Run], shown: Sequence[Figure], monitor: Monitor) -> bytes:
    def inline(figure: Figure) -> str:
        return f"data:image/svg+xml;base64,{base64.b64encode(as_svg(figure, monitor)).decode()}"

    return report_html(runs, list(_pictures(shown, inline))).encode()


def as_pdf(runs: Sequence[Run], shown: Sequence[Figure], monitor: Monitor) -> bytes:
    """Qt would turn the figures into pixels. So it leaves blanks for them, and they are drawn on top."""
    document = QTextDocument()
    document.setDefaultFont(paper_font())
    document.setUseDesignMetrics(True)
    blank = QImage(1, 1, QImage.Format.Format_RGB32)
    blank.fill("white")
    document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(_PLACE), blank)
    pictures = list(_pictures(shown, lambda _: _PLACE))
    document.setHtml(report_html(runs, pictures))
    document.setDocumentMargin(0)
    with memory_file() as file:
        title = runs[-1].result.experiment.data.name
        writer = pdf_writer(file, title, QPageSize(QPageSize.PageSizeId.A4), _MARGIN_MILLIMETRES)
        scale = writer.width() / _TEXT_WIDTH
        height = writer.height() // scale
        document.setTextWidth(_TEXT_WIDTH)
        pages = list(pairwise(page_breaks(document, height)))
        places = [
            QRectF(0, top, each.width, each.height)
            for top, each in zip(_image_tops(document), pictures, strict=True)
        ]
        with QPainter(writer) as painter:
            for number, (top, bottom) in enumerate(pages):
                monitor.report("Printing", number / len(pages))
                if number:
                    writer.newPage()
                page = QRectF(0, top, _TEXT_WIDTH, bottom - top)
                painter.resetTransform()
                painter.scale(scale, scale)
                painter.translate(0, -page.top())
                document.drawContents(painter, page)
                for figure, place in zip(shown, places, strict=True):
                    if page.contains(place.center()):
                        figure.paint(painter, place, monitor.child())
    return bytes(file.data().data())


def _image_tops(document: QTextDocument) -> Iterator[float]:
    block = document.begin()
    while block.isValid():
        if is_image(block):
            yield block.layout().position().y() + block.layout().lineAt(0).y()
        block = block.next()


REPORT_FORMATS = {".html": as_html, ".pdf": as_pdf}


def write_report(
    runs: Sequence[Run], charts: Mapping[str, Chart], path: str | Path, monitor: Monitor | None = None
) -> None:
    """In the format that the file's name ends with."""
    compose = REPORT_FORMATS.get(Path(path).suffix.lower())
    if compose is None:
        raise Refusal(f"A report's file name must end in {' or '.join(REPORT_FORMATS)}.")
    write_atomically(path, compose(runs, figures(charts), monitor or Monitor()))
