"""Layouts without margins, so that nested parts line up."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QSplitter, QVBoxLayout, QWidget

LABEL_WIDTH = 96


def column(parent: QWidget, *, spacing: int) -> QVBoxLayout:
    layout = QVBoxLayout(parent)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    return layout


def row(parent: QWidget | None = None, *, spacing: int) -> QHBoxLayout:
    layout = QHBoxLayout() if parent is None else QHBoxLayout(parent)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    return layout


def labelled_grid(parent: QWidget) -> QGridLayout:
    """Labels on the left, as wide in every panel, and controls on the right."""
    layout = QGridLayout(parent)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setVerticalSpacing(4)
    layout.setColumnMinimumWidth(0, LABEL_WIDTH)
    layout.setColumnStretch(1, 1)
    return layout


def splitter(name: str, direction: Qt.Orientation, parts: Sequence[tuple[QWidget, int]]) -> QSplitter:
    """Each part comes with its first size. The user's sizes are remembered under `name`."""
    made = QSplitter(direction, childrenCollapsible=False, handleWidth=6)
    made.setObjectName(name)
    for widget, _ in parts:
        made.addWidget(widget)
    made.setSizes([size for _, size in parts])
    return made
