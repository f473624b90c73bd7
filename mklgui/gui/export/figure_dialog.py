"""Choose panels and sizes for a figure, see it, then save or copy it."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial

from pydantic import ValidationError
from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QHBoxLayout, QWidget

from mklgui.charts import Chart
from mklgui.charts.wording import reworded
from mklgui.experiments import Wording
from mklgui.figures.figure import MM_PER_INCH, Figure
from mklgui.figures.formats import FIGURE_FORMATS, as_image, write_figure
from mklgui.figures.options import FigureOptions
from mklgui.gui.export.dialog import ExportDialog
from mklgui.gui.export.progress import ExportJob
from mklgui.gui.export.text_editor import TextEditor
from mklgui.gui.forms import SpecForm
from mklgui.gui.messages.errors import explain
from mklgui.gui.state.document import Document
from mklgui.gui.state.lane import Lane
from mklgui.gui.state.storage import preferences
from mklgui.gui.widgets import push_button, size_dialog, theme
from mklgui.publishing.text import distinct

_WIDTHS = {"One column": 85.0, "Two columns": 180.0}
_PREVIEW_PIXELS = 1500


def remembered_options() -> FigureOptions:
    try:
        return FigureOptions.model_validate_json(str(preferences().value("figure", "{}")))
    except ValidationError:
        return FigureOptions()


def _wording(part: QWidget) -> Wording:
    document = Document.behind(part)
    return document.session.wording if document else Wording()


class _Preview(QWidget):
    def __init__(self) -> None:
        super().__init__(accessibleName="Preview")
        self.image: QImage | None = None

    def show_image(self, image: QImage | None) -> None:
        self.image = image
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.current().border))
            if self.image is not None:
                room, sharpness = QSizeF(self.width() - 20, self.height() - 20), self.devicePixelRatioF()
                page = QRectF(0, 0, 0, 0)
                page.setSize(QSizeF(self.image.size()).scaled(room, Qt.AspectRatioMode.KeepAspectRatio))
                page.moveCenter(QRectF(self.rect()).center())
                smooth = Qt.TransformationMode.SmoothTransformation
                painter.drawImage(
                    page.toRect(), self.image.scaled(page.toRect().size() * sharpness, mode=smooth)
                )


class FigureDialog(ExportDialog):
    def __init__(self, parent: QWidget, charts: Mapping[str, Chart], ticked: Collection[int]) -> None:
        super().__init__(parent, "Export figure", "Panels", list(charts), FIGURE_FORMATS)
        self._charts = list(charts.values())
        self._lane = Lane(self)
        self.preview, self.form = _Preview(), SpecForm(remembered_options())
        self.texts = TextEditor(_wording(parent))
        self.texts.changed.connect(self._reword)
        self.middle.addWidget(self.preview, 1)
        self.middle.addWidget(self.texts)
        self.texts.setFixedWidth(190)
        size_dialog(self, 1240, 700)
        widths = QHBoxLayout()
        for name, width in _WIDTHS.items():
            help = f"Make the figure {width:g} mm wide."
            widths.addWidget(push_button(name, help, partial(self._set_width, width)))
        self.side.addLayout(widths)
        self.side.addWidget(self.form)
        self.ticks.tick(ticked)
        self.ticks.itemChanged.connect(self._refresh)
        self.form.changed.connect(self._refresh)
        self.copy_button.clicked.connect(self.copy)
        self.save_button.clicked.connect(self.save)
        self._refresh()

    @property
    def figure(self) -> Figure:
        return Figure([reworded(chart, self.texts.wording) for chart in self._ticked], self.form.spec)

    @property
    def _ticked(self) -> list[Chart]:
        return [self._charts[row] for row in self.ticks.ticked]

    def copy(self) -> None:
        figure = self.figure
        ExportJob(self, "Drawing the figure…", partial(as_image, figure), self._put_on_clipboard)

    def save(self) -> None:
        figure = self.figure
        if path := self.ask_path(figure.charts[0].title):
            write = partial(write_figure, figure, path)
            ExportJob(self, "Saving the figure…", write, lambda _: self.say(f"Saved {path.name}."))

    def _put_on_clipboard(self, image: QImage) -> None:
        QApplication.clipboard().setImage(image)
        self.say("Copied the figure as an image.")

    def _set_width(self, width: float) -> None:
        self.form.set_spec(self.form.spec.replace(width=width, columns=1 if width < 120 else 3))
        self._refresh()

    def _reword(self, wording: Wording) -> None:
        if document := Document.behind(self):
            document.reword(wording)
        self._refresh()

    def _refresh(self) -> None:
        self.texts.show_charts(self._ticked)
        preferences().setValue("figure", self.form.spec.model_dump_json())
        if not self.ticks.ticked:
            self._lane.abandon()
            self.preview.show_image(None)
            self.allow("Tick at least one panel.")
            return
        figure = self.figure
        size = figure.millimetres
        pixels = (size * (figure.options.resolution / MM_PER_INCH)).toSize()
        self.allow()
        self.say(
            f"{size.width():g} × {size.height():g} mm. As PNG, {pixels.width()} × {pixels.height()} pixels."
        )
        resolution = _PREVIEW_PIXELS * MM_PER_INCH / max(size.width(), size.height())
        self._lane.abandon()
        self._lane.submit(
            lambda monitor: as_image(figure, monitor, resolution), self.preview.show_image, self._fail
        )

    def _fail(self, error: BaseException) -> None:
        self.preview.show_image(None)
        self.allow(explain(error))


def export_figure(parent: QWidget, charts: Sequence[Chart] | Mapping[str, Chart]) -> FigureDialog:
    """Open the figure dialog. Of charts given by name, only the first is ticked at the start."""
    ticked = [0]
    if not isinstance(charts, Mapping):
        drawn = [chart for chart in charts if not chart.empty]
        charts = dict(zip(distinct(chart.title for chart in drawn), drawn, strict=True))
        ticked = list(range(len(charts)))
    dialog = FigureDialog(parent.window(), charts, ticked)
    dialog.open()
    return dialog


def copy_figure(parent: QWidget, charts: Sequence[Chart]) -> ExportJob:
    """Put an image on the clipboard, at the size last chosen in the figure dialog."""
    charts = [reworded(chart, _wording(parent)) for chart in charts]
    draw = partial(as_image, Figure(charts, remembered_options().replace(height=None)))
    return ExportJob(parent.window(), "Drawing the figure…", draw, QApplication.clipboard().setImage)
