"""A plot in the window: a title, a legend and a canvas, with the means to zoom, copy and export it."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, QObject, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFocusEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QHBoxLayout, QMenu, QVBoxLayout, QWidget

from mklgui.charts.chart import Chart
from mklgui.figures import legend
from mklgui.gui import export
from mklgui.gui.plots.canvas import Canvas, screen_style
from mklgui.gui.widgets import ElidedLabel, ToolButton, menu_text, theme, tooltip

_FEWEST_LEGEND_ROWS = 2
_TABBING = Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason
_MOUSE_HELP = (
    "Drag to pan and scroll to zoom; or use the arrow keys, plus and minus. Double-click or 0 resets."
)


class _Legend(QWidget):
    toggled = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setToolTip(tooltip("Click an entry to hide or show it."))
        self.setAccessibleName("Legend")
        self.entries: list[legend.Entry] = []
        self.clicked: set[str] = set()
        """The entries that the user has switched, on or off."""
        self.known: set[str] = set()
        """Labels that another plot's legend explains."""
        self._chart = Chart("")
        self._look: object = None

    @property
    def hidden(self) -> set[str]:
        return self._chart.hidden(self.clicked - self.known)

    def show_chart(self, chart: Chart) -> None:
        self._chart = chart
        self.entries = legend.lay_out(chart, screen_style(), self.width(), self.known)
        rows = max(_FEWEST_LEGEND_ROWS, self.window().height() // 200)
        self.setFixedHeight(int(min(legend.height(self.entries), rows * legend.ROW)))
        if (look := (self.hidden, list(map(legend.look_of, self.entries)))) != self._look:
            self._look = look
            self.update()

    def toggle(self, label: str) -> None:
        self.clicked ^= {label}
        self.toggled.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.show_chart(self._chart)

    def paintEvent(self, event: QPaintEvent) -> None:
        style, hidden = screen_style(), self.hidden
        with QPainter(self) as painter:
            for entry in self.entries:
                painter.setOpacity(0.45 if entry.mark.label in hidden else 1.0)
                legend.paint_entry(painter, entry, style)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for entry in self.entries:
            if entry.box.contains(event.position()) and event.button() == Qt.MouseButton.LeftButton:
                self.toggle(entry.mark.label)


class Plot(QWidget):
    """Shows one `Chart` after another. The user's zoom lasts while the axes mean the same."""

    clicked = Signal(float, float)
    """Where the user clicked, in the data's units."""

    def __init__(self, title: str = "", message: str = "", parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.chart = Chart(title)
        self._keyboard_is_here = False
        self.canvas = Canvas()
        self.canvas.installEventFilter(self)
        self.canvas.setAccessibleDescription(_MOUSE_HELP)
        self.canvas.clicked.connect(self.clicked)
        self.canvas.zoomed.connect(self._offer_reset)
        self.title = ElidedLabel("heading")
        self.legend = _Legend()
        self.legend.toggled.connect(self._draw)
        self._reset = ToolButton(f"Reset zoom\n{_MOUSE_HELP}", self.reset_zoom, icon="fit")
        self._reset.setAccessibleName("Reset zoom")
        self.header = QHBoxLayout()
        self.header.addWidget(self.title, 1)
        self.header.addWidget(self._reset)
        self.header.addStrut(20)
        self.body = QVBoxLayout(self)
        self.body.setSpacing(0)
        self.body.setContentsMargins(6, 3, 4, 3)
        self.body.addLayout(self.header)
        self.body.addWidget(self.legend)
        self.body.addWidget(self.canvas, 1)
        theme.changed.connect(self._repaint)
        self.explain(message)

    def sizeHint(self) -> QSize:
        return QSize(360, 240)

    def show_chart(self, chart: Chart) -> None:
        meanings = [[replace(axis, limits=None) for axis in (c.x, c.y)] for c in (chart, self.chart)]
        if not chart.empty:
            kept = zip(self.canvas.zoom, *meanings, strict=True)
            self.canvas.zoom = [span if new == old else None for span, new, old in kept]
        # A passing message must not cost the user their zoom.
        self.chart = replace(chart, x=self.chart.x, y=self.chart.y) if chart.empty else chart
        self.title.setText(chart.title)
        self.canvas.setAccessibleName(f"{chart.title} plot. {chart.message}".strip())
        self._draw()

    def explain(self, message: str) -> None:
        """Say why there is nothing to draw."""
        self.show_chart(Chart(self.chart.title, message=message))

    def as_seen(self) -> Chart:
        """The chart as the user has zoomed it, without the marks that they have hidden."""
        return self.canvas.as_seen()

    def seen(self) -> list[Chart]:
        """Everything that it shows, for a figure."""
        return [self.as_seen()]

    def reset_zoom(self) -> None:
        self.canvas.reset_zoom()

    def menu(self) -> QMenu:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("&Reset zoom", self.reset_zoom)
        shown = menu.addMenu("&Show")
        menu.addAction("&Copy image", lambda: export.copy_figure(self, self.seen()))
        menu.addAction("&Export figure…", lambda: export.export_figure(self, self.seen()))
        for entry in self.legend.entries:
            choice = shown.addAction(menu_text(entry.text), partial(self.legend.toggle, entry.mark.label))
            choice.setCheckable(True)
            choice.setChecked(entry.mark.label not in self.legend.hidden)
        for action in menu.actions():
            action.setEnabled(not self.chart.empty)
        return menu

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu().popup(event.globalPos())

    def eventFilter(self, canvas: QObject, event: QEvent) -> bool:
        if isinstance(event, QFocusEvent):
            self._keyboard_is_here = event.gotFocus() and event.reason() in _TABBING
            self.update()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colours.accent if self._keyboard_is_here else colours.border))
            painter.setBrush(QColor(colours.surface))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)

    def _draw(self) -> None:
        self.legend.show_chart(self.chart)
        shown = self.chart.showing(self.legend.clicked - self.legend.known)
        if self.chart.marks and not shown.marks:
            shown = replace(shown, message="Everything is hidden. Click the legend to show it.")
        self.canvas.show_chart(shown)
        self._offer_reset()

    def _offer_reset(self) -> None:
        self._reset.setVisible(any(self.canvas.zoom) and not self.chart.empty)

    def _repaint(self) -> None:
        self.update()
