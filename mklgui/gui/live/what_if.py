"""The plot of a known input, on which its future is edited."""

import math

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLabel, QLineEdit

from mklgui.core.errors import Refusal
from mklgui.core.spec import choices_of, settings_of
from mklgui.experiments import SeriesTask
from mklgui.experiments.applying import Outlook
from mklgui.experiments.applying.what_if import short_name
from mklgui.gui.forms.controls import Choice
from mklgui.gui.live.bench import Bench
from mklgui.gui.plots import Plot
from mklgui.gui.widgets import ComboBox, Note, ToolButton, describe

_MOST_FUTURES = 5
"""The palette tells no more apart. Another takes the place of the oldest."""


class WhatIfPlot(Plot):
    shown_changed = Signal()

    def __init__(self, bench: Bench) -> None:
        super().__init__("Known input")
        self._bench, self._drawn = bench, ""
        self.names, self.field, self.problem = ComboBox(), QLineEdit(), Note(role="problem")
        self.clear = ToolButton("Remove the other futures.", lambda: self._change(()), text="Clear")
        describe(self.names, "Input shown", "The known input that this plot shows.")
        describe(
            self.field,
            "What if",
            "Another future for an input: = + - * or /, then a number or a list, and perhaps 'from 20' for "
            "its first step. Join changes with 'and'. Enter overlays the forecast.",
        )
        self.future = Choice(choices_of(SeriesTask, "future"), settings_of(SeriesTask)["future"].labels)
        self.future.describe("Future inputs", SeriesTask.model_fields["future"].description or "")
        self.future.setFixedWidth(180)
        self.future.edited.connect(lambda how: bench.change("choice of future inputs", future=how))
        self.title.hide()
        heading = QLabel("What if")
        heading.setProperty("role", "heading")
        for place, part in enumerate([heading, self.field, self.clear, self.names, self.future], 1):
            self.header.insertWidget(place, part, part is self.field)
        self.body.insertWidget(1, self.problem)
        self.names.activated.connect(self.shown_changed)
        self.field.returnPressed.connect(self._add_typed)
        self.clicked.connect(self._add_level)

    @property
    def place(self) -> int:
        return max(self.names.currentIndex(), 0)

    def offer(self, outlook: Outlook | None) -> None:
        inputs = outlook.task.inputs if outlook else ()
        self.setVisible(bool(inputs))
        if outlook is None or not inputs:
            return
        if inputs != tuple(map(self.names.itemText, range(self.names.count()))):
            self.names.clear()
            self.names.addItems(inputs)
        self.names.setVisible(len(inputs) > 1)
        self.future.show_value(outlook.use.future or outlook.task.future)
        name = short_name(inputs[0], inputs)
        self.field.setPlaceholderText(
            f"{name} * 2, or {name} = 0 from 20. Or click a level in the plot's future."
        )
        self.clear.setEnabled(bool(outlook.use.what_ifs))
        if self.field.text().strip() in outlook.use.what_ifs:
            self.field.clear()
        self.problem.say("")

    def show_problem(self, refusal: Refusal) -> bool:
        if is_own := refusal.setting == "what_if" and self.isVisible():
            self.problem.say(str(refusal))
        return is_own

    def _add_typed(self) -> None:
        if text := self.field.text().strip():
            self._change((*self._bench.use.what_ifs, text))

    def _add_level(self, time: float, level: float) -> None:
        """Clicks from left to right build up one future, level by level."""
        outlook = self._bench.outlook
        if outlook is None or outlook.forecast is None:
            return
        step = outlook.series.time.row_at(time) - outlook.forecast.start + 1
        if not 1 <= step <= len(outlook.forecast.values):
            return
        inputs, (low, high) = outlook.task.inputs, self.canvas.drawn.view[1]
        # As many digits as a click can mean.
        digits = 2 - math.floor(math.log10(high - low))
        text = f"{short_name(inputs[self.place], inputs)} = {round(level, digits):.12g} from {step}"
        futures = list(self._bench.use.what_ifs)
        if self._drawn in futures[-1:] and step > int(self._drawn.rpartition(" ")[2]):
            text = f"{futures.pop()} and {text}"
        self._drawn = text
        self._change((*futures, text))

    def _change(self, futures: tuple[str, ...]) -> None:
        self._bench.change("change of future", what_ifs=tuple(dict.fromkeys(futures))[-_MOST_FUTURES:])
