"""Figures are drawn by Qt, which needs an application but no screen."""

from PySide6.QtWidgets import QApplication


def start_qt_without_display() -> None:
    if QApplication.instance() is None:
        QApplication(["mklgui", "-platform", "offscreen"])
