"""The kernel-set editor."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu

from mklgui.core.errors import Refusal
from mklgui.experiments import Experiment, Run, SeriesTask
from mklgui.forecasting.report import Units
from mklgui.gui.forms import SpecForm, VariantForm
from mklgui.gui.panels.kernel_card import KernelCard
from mklgui.gui.panels.kernel_list import KernelList
from mklgui.gui.panels.kernel_variables import KernelVariables
from mklgui.gui.panels.panel import Panel
from mklgui.gui.panels.widths import WidthsPlot
from mklgui.gui.state import edits
from mklgui.gui.state.document import Document
from mklgui.gui.widgets import ToolButton
from mklgui.kernels import KERNELS, PRESETS, Kernel, Linear


class KernelsPanel(Panel):
    parts = ("data", "task", "method", "embedding", "pairs", "machine")
    own_settings = ("kernels",)

    def __init__(self, document: Document) -> None:
        super().__init__(
            document, "Kernels", "The measures of similarity. The solver learns a weight for each."
        )
        self.preset_menu, self.add_menu = QMenu(self), QMenu(self)
        for title, kernels in PRESETS.items():
            self.preset_menu.addAction(title, partial(self._set_kernels, "kernel preset", kernels, 0))
        for kind in KERNELS:
            self.add_menu.addAction(kind.label, partial(self._add, kind))
        self.remove_button = ToolButton("Remove this kernel", self.remove, icon="remove")
        self.duplicate_button = ToolButton("Duplicate this kernel", self.duplicate, icon="duplicate")
        for button in (
            ToolButton("Replace the kernels with a ready-made set.", self.preset_menu, text="Presets"),
            ToolButton("Add a kernel", self.add_menu, icon="add"),
            self.duplicate_button,
            self.remove_button,
        ):
            self.header.addWidget(button)

        self.list, self.parameters, self.card = KernelList(), VariantForm(), KernelCard()
        self.widths = SpecForm(Linear(), ["widths"])
        self.widths.controls["widths"].describe(
            "Widths", "One number for each input, which is divided by it. Raise one to mute its input."
        )
        self.widths_plot, self.variables = WidthsPlot(), KernelVariables()
        for widget in (self.list, self.parameters, self.variables, self.widths_plot, self.widths, self.card):
            self.body.addWidget(widget)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.list.addAction("Duplicate", self.duplicate)
        self.list.addAction("Remove", self.remove)
        self.list.addAction("Give each input a width", self._offer_widths)
        QShortcut(QKeySequence("Del"), self.list, self.remove).setContext(Qt.ShortcutContext.WidgetShortcut)

        # The check waits for a pause, so that it takes no time from a drag.
        self._pause = QTimer(self, singleShot=True, interval=200)
        self._pause.timeout.connect(self._judge)
        self.list.currentItemChanged.connect(self._show_chosen)
        self.list.switched.connect(self._switch)
        self.parameters.changed.connect(partial(self._edit, finished=True))
        self.parameters.dragged.connect(partial(self._edit, finished=False))
        self.variables.chosen.connect(
            lambda names: self._edit(self.chosen.replace(variables=names, positions=None), finished=True)
        )
        self.variables.spread.connect(self._spread)
        self.widths.changed.connect(self._set_widths)
        self.widths_plot.edited.connect(
            lambda widths, finished: self._edit(self.chosen.replace(widths=widths), finished=finished)
        )

    @property
    def kernels(self) -> tuple[Kernel, ...]:
        return self.document.experiment.machine.kernels

    @property
    def chosen(self) -> Kernel:
        return self.kernels[self.list.position]

    def show_experiment(self, experiment: Experiment) -> None:
        self.setVisible(edits.edits_kernel_set(experiment))
        self.list.show_kernels(self.kernels)
        self.remove_button.setEnabled(len(self.kernels) > 1)
        self._show_chosen()

    def show_weights(self, run: Run | None, outdated: bool) -> None:
        """The run's weights, where its kernels are of the kinds in the list. Grey if the settings differ."""
        weights: list[float | None] = [None] * len(self.kernels)
        if (
            run
            and run.result.machines
            and _kinds(run.result.machines[0].settings.kernels) == _kinds(self.kernels)
        ):
            learned = (weight for _, weight in run.result.kernel_weights)
            weights = [next(learned) if kernel.enabled else None for kernel in self.kernels]
        self.list.show_weights(weights, run.colour if run and not outdated else None)

    def duplicate(self) -> None:
        after = self.list.position + 1
        self._set_kernels(
            "duplicate kernel", (*self.kernels[:after], self.chosen, *self.kernels[after:]), after
        )

    def remove(self) -> None:
        if rest := self._around(self.list.position):
            self._set_kernels("removal of kernel", rest, min(self.list.position, len(rest) - 1))

    def _add(self, kind: type[Kernel]) -> None:
        self._set_kernels("new kernel", (*self.kernels, kind()), len(self.kernels))

    def _spread(self, names: Sequence[str]) -> None:
        copies = (self.chosen.replace(variables=(name,)) for name in names)
        self._set_kernels(
            "a kernel for each column", self._around(self.list.position, *copies), self.list.position
        )

    def _switch(self, position: int, on: bool) -> None:
        switched = self.kernels[position].replace(enabled=on)
        self._set_kernels("kernel switch", self._around(position, switched), position)

    def _edit(self, kernel: Kernel, *, finished: bool) -> None:
        experiment = self._with(self._around(self.list.position, kernel))
        self.revise(self.chosen, kernel, experiment, finished=finished)

    def _set_widths(self, holder: Kernel) -> None:
        self._edit(self.chosen.replace(widths=holder.widths or None), finished=True)

    def _offer_widths(self) -> None:
        self.widths.show()
        self.widths.controls["widths"].setFocus()

    def _around(self, position: int, *replacement: Kernel) -> tuple[Kernel, ...]:
        return (*self.kernels[:position], *replacement, *self.kernels[position + 1 :])

    def _with(self, kernels: Sequence[Kernel]) -> Experiment:
        experiment = self.document.experiment
        return experiment.replace(machine=experiment.machine.replace(kernels=tuple(kernels)))

    def _set_kernels(self, label: str, kernels: Sequence[Kernel], chosen: int) -> None:
        self.fold.set_open(True)
        try:
            self.document.revise(label, self._with(kernels))
        except Refusal as refusal:
            self.show_experiment(self.document.experiment)
            self.problem.say(str(refusal))
        else:
            self.list.select(chosen)

    def _show_chosen(self) -> None:
        self.parameters.set_spec(self.chosen)
        self.widths.set_spec(Linear(widths=self.chosen.widths))
        self.widths.setVisible(self.chosen.widths is not None)
        self.widths_plot.show_widths(self.chosen.widths, _input_names(self.document.experiment))
        self.variables.show_kernel(self.chosen, self.document.experiment)
        self.card.show_kernel(self.chosen)
        self.card.lane.abandon()
        self._pause.start()

    def _judge(self) -> None:
        if self.isVisible():
            self.card.judge(self.chosen, self.document.experiment)


def _input_names(experiment: Experiment) -> Sequence[str]:
    if not isinstance(task := experiment.task, SeriesTask):
        return task.inputs
    lags = experiment.embedding.lags
    return Units(task.columns, task.inputs).regressors(lags, lags - experiment.embedding.horizon)


def _kinds(kernels: Sequence[Kernel]) -> list[tuple[type[Kernel], bool]]:
    return [(type(kernel), kernel.enabled) for kernel in kernels]
