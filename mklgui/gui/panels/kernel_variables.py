"""Which columns a kernel sees."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QLabel, QMenu, QWidget

from mklgui.experiments import Experiment, SeriesTask
from mklgui.gui.widgets import MenuButton, describe, layouts, menu_text
from mklgui.kernels import Kernel


class KernelVariables(QWidget):
    chosen = Signal(object)
    """The names, or none for all."""
    spread = Signal(object)
    """The names that are each to have a copy of the kernel."""

    def __init__(self) -> None:
        super().__init__()
        self.menu, self.button, label = QMenu(self), MenuButton(), QLabel("Sees")
        self.button.setMenu(self.menu)
        describe(self.button, "Sees", "Put kernels on different columns, and their weights say which matter.")
        label.setFixedWidth(layouts.LABEL_WIDTH)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(label)
        row.addWidget(self.button, 1)
        self._shown: object = None

    def show_kernel(self, kernel: Kernel, experiment: Experiment) -> None:
        task, seen = experiment.task, kernel.variables
        names = (*task.columns, *task.inputs) if isinstance(task, SeriesTask) else task.inputs
        self.setVisible(len(names) > 1 or bool(seen))
        if self._shown == (names, seen):
            return
        self._shown = names, seen
        self.button.set_label(", ".join(seen) or "Every column")
        for action in self.menu.actions():
            self.menu.removeAction(action)
            action.deleteLater()
        for name in (None, *names):
            toggled = tuple(each for each in names if name and (each in seen) != (each == name))
            text = "Every column" if name is None else menu_text(name)
            action = self.menu.addAction(text, partial(self.chosen.emit, toggled))
            action.setCheckable(True)
            action.setChecked(name in seen if name else not seen)
        self.menu.addSeparator()
        self.menu.addAction("Make a copy for each column", partial(self.spread.emit, names))
