"""The kernel set as a list: a switch, a description and the learned weight for each."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
)

from mklgui.gui.widgets import describe, theme, tooltip
from mklgui.kernels import Kernel

_ROW_HEIGHT = 21
_MOST_ROWS_IN_VIEW = 8
_WEIGHT = Qt.ItemDataRole.UserRole


class _WeightBar(QStyledItemDelegate):
    colour: int | None = None
    """The run's place in the palette, or None for weights from other settings."""

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return QSize(0, _ROW_HEIGHT)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().paint(painter, option, index)
        if (weight := index.data(_WEIGHT)) is not None:
            colours = theme.current()
            colour = QColor(colours.muted if self.colour is None else colours.run_colour(self.colour))
            colour.setAlphaF(0.35)
            bar = QRectF(option.rect).adjusted(0, 3, -3, -3)
            bar.setWidth(bar.width() * min(weight, 1))
            painter.fillRect(bar, colour)


class KernelList(QTreeWidget):
    switched = Signal(int, bool)

    def __init__(self) -> None:
        super().__init__(columnCount=2)
        self.setRootIsDecorated(False)
        self.setHeaderHidden(True)
        self.setAllColumnsShowFocus(True)
        describe(self, "Kernels", "Untick a kernel to leave it out. After a run, each shows its weight.")
        self._bars = _WeightBar(self)
        self.setItemDelegate(self._bars)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().resizeSection(1, 48)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.itemChanged.connect(self._switch)

    @property
    def rows(self) -> list[QTreeWidgetItem]:
        return list(filter(None, map(self.topLevelItem, range(self.topLevelItemCount()))))

    @property
    def position(self) -> int:
        return max(self.currentIndex().row(), 0)

    def select(self, position: int) -> None:
        self.setCurrentItem(self.rows[position])

    def show_kernels(self, kernels: Sequence[Kernel]) -> None:
        with QSignalBlocker(self):
            position = min(self.position, len(kernels) - 1)
            while self.topLevelItemCount() > len(kernels):
                self.takeTopLevelItem(len(kernels))
            while self.topLevelItemCount() < len(kernels):
                QTreeWidgetItem(self).setTextAlignment(1, Qt.AlignmentFlag.AlignCenter)
            for row, kernel in zip(self.rows, kernels, strict=True):
                row.setText(0, kernel.describe())
                row.setToolTip(0, tooltip(f"{kernel.label}\n{kernel.describe()}"))
                row.setCheckState(0, Qt.CheckState.Checked if kernel.enabled else Qt.CheckState.Unchecked)
            self.select(position)
        self.setFixedHeight(min(len(kernels), _MOST_ROWS_IN_VIEW) * _ROW_HEIGHT + 2 * self.frameWidth())

    def show_weights(self, weights: Sequence[float | None], colour: int | None) -> None:
        if colour != self._bars.colour:
            self._bars.colour = colour
            self.viewport().update()
        with QSignalBlocker(self):
            for row, weight in zip(self.rows, weights, strict=True):
                row.setData(1, _WEIGHT, weight)
                row.setText(1, "" if weight is None else f"{weight:.2f}")
                row.setToolTip(1, "" if weight is None else f"Weight {weight:.3g} in the run shown")

    def _switch(self, row: QTreeWidgetItem) -> None:
        self.switched.emit(self.indexOfTopLevelItem(row), row.checkState(0) == Qt.CheckState.Checked)
