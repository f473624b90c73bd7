"""A figure as PNG, SVG or PDF. All come from one drawing, and the vector files keep text as text."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QPointF, QRectF
from PySide6.QtGui import QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from mklgui import __version__
from mklgui.core.errors import Refusal
from mklgui.core.files import write_atomically
from mklgui.core.monitor import Monitor
from mklgui.figures.figure import FONT_FAMILY, MM_PER_INCH, Figure
from mklgui.publishing.text import one_line

MOST_PIXELS = 150_000_000


@contextmanager
def memory_file() -> Iterator[QBuffer]:
    """Qt's writers do not report a full disk, so they write to memory, and `core.files` writes that."""
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    yield buffer
    buffer.close()


def as_image(figure: Figure, monitor: Monitor | None = None, resolution: float | None = None) -> QImage:
    per_millimetre = (resolution or figure.options.resolution) / MM_PER_INCH
    size = (figure.millimetres * per_millimetre).toSize()
    if size.width() * size.height() > MOST_PIXELS or max(size.width(), size.height()) > 32_000:
        raise Refusal(
            f"{size.width():,} × {size.height():,} pixels is too large an image. Lower the resolution.",
            "resolution",
        )
    image = QImage(size, QImage.Format.Format_RGB32)
    image.fill("white")
    with QPainter(image) as painter:
        figure.paint(painter, QRectF(image.rect()), monitor)
    image.setDotsPerMeterX(round(1000 * per_millimetre))
    image.setDotsPerMeterY(round(1000 * per_millimetre))
    return image


def as_png(figure: Figure, monitor: Monitor | None = None) -> bytes:
    with memory_file() as file:
        as_image(figure, monitor).save(file, "PNG")  # type: ignore[call-overload]
    return bytes(file.data().data())


def as_svg(figure: Figure, monitor: Monitor | None = None) -> bytes:
    page = QRectF(QPointF(), figure.size)
    with memory_file() as file:
        # Version 1.1 is the first in which Qt clips to the axes.
        generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
        generator.setOutputDevice(file)
        generator.setViewBox(page)
        generator.setTitle(one_line(figure.charts[0].title))
        generator.setDescription(f"Drawn by mklgui {__version__}")
        with QPainter(generator) as painter:
            figure.paint(painter, page, monitor)
    size = figure.millimetres
    text = bytes(file.data().data()).decode()
    text = text.replace("<svg ", f'<svg width="{size.width():g}mm" height="{size.height():g}mm" ', 1)
    # Verdana has nearly the same widths, for a reader's machine that lacks the font.
    text = text.replace(f'font-family="{FONT_FAMILY}"', f'font-family="{FONT_FAMILY}, Verdana, sans-serif"')
    return text.encode()


def pdf_writer(file: QBuffer, title: str, page: QPageSize, margin: float = 0.0) -> QPdfWriter:
    writer = QPdfWriter(file)
    writer.setTitle(one_line(title))
    writer.setCreator(f"mklgui {__version__}")
    writer.setPageSize(page)
    writer.setPageMargins(QMarginsF(margin, margin, margin, margin))
    return writer


def as_pdf(figure: Figure, monitor: Monitor | None = None) -> bytes:
    page = QPageSize(figure.millimetres, QPageSize.Unit.Millimeter, "", QPageSize.SizeMatchPolicy.ExactMatch)
    with memory_file() as file:
        writer = pdf_writer(file, figure.charts[0].title, page)
        with QPainter(writer) as painter:
            figure.paint(painter, QRectF(0, 0, writer.width(), writer.height()), monitor)
    return bytes(file.data().data())


FIGURE_FORMATS: dict[str, Callable[[Figure, Monitor | None], bytes]] = {
    ".pdf": as_pdf,
    ".svg": as_svg,
    ".png": as_png,
}


def write_figure(figure: Figure, path: str | Path, monitor: Monitor | None = None) -> None:
    """In the format that the file's name ends with."""
    draw = FIGURE_FORMATS.get(Path(path).suffix.lower())
    if draw is None:
        raise Refusal(f"A figure's file name must end in one of {', '.join(FIGURE_FORMATS)}.")
    write_atomically(path, draw(figure, monitor))
