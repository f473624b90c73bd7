"""A list whose long names go on to a second line, since a name cut short may read like its neighbour's."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTreeWidget

_PADDING, _MARK = 4, 20
"""In pixels: over and under the text together, and the room that an icon or a tick takes."""


class _Wrapping(QStyledItemDelegate):
    def __init__(self, tree: "WrappingTree") -> None:
        super().__init__(tree)
        self._tree = tree

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        tree, text, metrics = self._tree, index.data() or "", self._tree.fontMetrics()
        if index.column() not in tree.wrapped:
            return QSize(metrics.horizontalAdvance(text) + 3 * _PADDING, metrics.height() + _PADDING)
        marks = (
            index.data(role) for role in (Qt.ItemDataRole.DecorationRole, Qt.ItemDataRole.CheckStateRole)
        )
        room = tree.columnWidth(index.column()) - 2 * _PADDING - _MARK * sum(m is not None for m in marks)
        depth, parent = int(tree.rootIsDecorated()), index.parent()
        while parent.isValid():
            depth, parent = depth + 1, parent.parent()
        room -= depth * tree.indentation()
        box = metrics.boundingRect(QRect(0, 0, room, 10_000), Qt.TextFlag.TextWordWrap, text or " ")
        return QSize(tree.columnWidth(index.column()) - room + box.width(), box.height() + _PADDING)


class WrappingTree(QTreeWidget):
    def __init__(self, wrapped: tuple[int, ...] = (0,)) -> None:
        super().__init__()
        self.setWordWrap(True)
        self.wrapped = wrapped
        self.setAllColumnsShowFocus(True)
        self.setItemDelegate(_Wrapping(self))
        self.header().sectionResized.connect(self.scheduleDelayedItemsLayout)
