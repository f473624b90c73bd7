"""The Apply page: the run in view on any data, from any row, with any future."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QLabel, QMenu, QPushButton, QSlider, QWidget

from mklgui.charts.outlook import Rows, input_chart, origin_of, outlook_chart, rows_to_show
from mklgui.core.errors import Refusal
from mklgui.experiments import SeriesResult, Use
from mklgui.experiments.applying import Outlook
from mklgui.gui import export
from mklgui.gui.export.progress import ExportJob
from mklgui.gui.forms import SpecForm
from mklgui.gui.live.bench import Bench
from mklgui.gui.live.feed import Feed
from mklgui.gui.live.offers import future_choices
from mklgui.gui.live.saving import ask_and_save_model
from mklgui.gui.live.what_if import WhatIfPlot
from mklgui.gui.messages.errors import explain, explaining
from mklgui.gui.pages.page import Page, Workspace
from mklgui.gui.plots import Plot
from mklgui.gui.plots.stacking import line_up, share_zoom
from mklgui.gui.state import edits
from mklgui.gui.widgets import ComboBox, MenuButton, ToolButton, describe, layouts
from mklgui.gui.widgets.actions import action
from mklgui.gui.widgets.notice import Notice
from mklgui.publishing.forecast_files import plain_forecast

_NO_MODEL = "There is no model to apply yet. Press Auto or Run, select a run, or open a saved model."


class ApplyPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.bench = Bench(self.document, self.lane, self)
        self.feed = Feed(self.bench, self)
        self._rows: Rows | None = None
        self.notice, self.plot, self.what_if = Notice(), Plot("Forecast"), WhatIfPlot(self.bench)
        self.columns, self.start = ComboBox(), QSlider(Qt.Orientation.Horizontal)
        describe(self.columns, "Column shown", "The column that the plot shows.")
        describe(self.start, "Forecast from here", "Where the forecast starts. Or drag the dashed line.")
        self.to_end = ToolButton("Forecast from the last row.", partial(self._move_to, None), text="End")
        self.plot.header.insertWidget(1, self.columns)
        self.plot.body.addLayout(under := layouts.row(spacing=8))
        for part in QLabel("From"), self.start, self.to_end:
            under.addWidget(part)
        self.tools = self._tools()
        self.body.insertWidget(0, self.tools)
        self.body.insertWidget(1, self.notice)
        self.body.addWidget(self.plot, 2)
        self.body.addWidget(self.what_if, 1)

        handle = self.plot.canvas.handles[0]
        handle.sigDragged.connect(lambda: self.bench.sketch(self._origin_at(handle.value())))
        self.plot.canvas.rule_moved.connect(lambda position: self._move_to(self._origin_at(position)))
        self.start.valueChanged.connect(self._slide)
        self.start.sliderReleased.connect(self._slide)
        self.columns.activated.connect(self._draw)
        self.what_if.shown_changed.connect(self._draw)
        for plots in (self.plot, self.what_if), (self.what_if, self.plot):
            plots[0].canvas.zoomed.connect(partial(share_zoom, *plots))
        self.bench.changed.connect(self._show)
        self.bench.idle.connect(self._show_idle)
        self.bench.failed.connect(self._tell)
        self.feed.following_changed.connect(self._show_tools)
        # A file that is being followed must stop with its run, even while the page is out of sight.
        self.document.changed.connect(
            lambda: self.bench.catch_up() if self.feed.watch or self.lane.busy else None
        )
        self._show()

    def refresh(self) -> None:
        self.bench.catch_up()

    def save_model(self) -> None:
        """With the new rows, if it has learned from them."""
        outlook, result = self.bench.outlook, self.bench.result
        ask_and_save_model(self, outlook.applied.as_run if outlook else lambda _: result, self.said.emit)

    def _keep_as_run(self) -> None:
        assert self.bench.outlook is not None

        def keep(result: SeriesResult) -> None:
            self.document.commit("update of the model", edits.with_run_in_view(self.document.session, result))

        ExportJob(self, "Making the run…", self.bench.outlook.applied.as_run, keep)

    def _tools(self) -> QWidget:
        feed, bench = self.feed, self.bench
        self.source, menu = MenuButton(), QMenu(self)
        self.source.setMenu(menu)
        describe(self.source, "Applied to", "The data that the model forecasts: another file, or more rows.")
        menu.addActions(
            [
                action(
                    self, "Another &file…", feed.choose_file, help="Forecast and score it, with no refit."
                ),
                action(self, "&Paste more rows", feed.paste, help="Append the clipboard's rows."),
                action(self, "&Reload the file", feed.reload, help="Take in the rows that it has gained."),
                action(self, "The run's &own data", feed.take_own_data),
            ]
        )
        self.follow = QPushButton("Follow file")
        self.follow.setCheckable(True)
        describe(self.follow, "Follow file", "Forecast again whenever a logger adds rows to the file.")
        self.follow.clicked.connect(lambda on: feed.follow() if on else feed.stop_following())
        self.learning = QCheckBox("Learn from new rows")
        describe(self.learning, "Learn from new rows", "Fit the same method to them too, with no new search.")
        self.learning.clicked.connect(lambda on: bench.change("change of learning", learning=on))
        self.form = SpecForm(Use(), ["steps"])
        self.form.setFixedWidth(150)
        self.form.layout().setColumnMinimumWidth(0, 0)  # type: ignore[union-attr]
        self.form.layout().setAlignment(Qt.AlignmentFlag.AlignVCenter)  # type: ignore[union-attr]
        self.form.changed.connect(lambda use: bench.change("change of steps", steps=use.steps))
        self.keep = QMenu(self)
        self.table = action(self, "Export this &forecast…", self._export)
        self.as_run = action(self, "Keep the updated model as a &run", self._keep_as_run)
        self.keep.addActions([action(self, "Save the &model…", self.save_model), self.table, self.as_run])
        keep = QPushButton("Keep")
        keep.setMenu(self.keep)
        describe(keep, "Keep", "Save the model alone, or this forecast as a table.")
        row = layouts.row(tools := QWidget(), spacing=8)
        row.addWidget(QLabel("Apply to"))
        row.addWidget(self.source, 1)
        for part in self.follow, self.learning, self.form, keep:
            row.addWidget(part)
        return tools

    def _show(self) -> None:
        outlook = self.bench.outlook
        if not self.bench.dragging:
            self._show_tools()
            self.notice.hide()
        if outlook is None:
            self._rows = None
            self.headline.say(_NO_MODEL if self.bench.run is None else "Forecasting…")
            self.plot.explain("A fitted model can be applied to new data here.")
            return
        self.headline.say(outlook.summary, outlook.notes, passing=self.bench.dragging)
        if outlook.forecast is None:
            choices = future_choices(lambda how: self.bench.change("choice of future inputs", future=how))
            self.notice.tell("The known inputs have no future yet.", choices)
        self._rows = self._rows if self.plot.canvas.handles[0].moving else rows_to_show(outlook, self._rows)
        self._draw()

    def _show_tools(self) -> None:
        bench, outlook, watch = self.bench, self.bench.outlook, self.feed.watch
        self.tools.setEnabled(bench.run is not None)
        self.source.set_label(f"{watch.path}" if watch else self.feed.data.name if bench.run else "")
        self.follow.setChecked(watch is not None)
        self.follow.setText("Following" if watch else "Follow file")
        self.learning.setChecked(bench.use.learning)
        self.learning.setEnabled(bench.use.data is not None)
        self.form.set_spec(bench.use)
        self.as_run.setEnabled(bool(outlook and outlook.applied.updated))
        self.table.setEnabled(bool(outlook and outlook.forecast))
        self.start.setEnabled(outlook is not None)
        self.to_end.setEnabled(bench.use.origin is not None)
        columns = outlook.task.columns if outlook else ()
        if columns != tuple(map(self.columns.itemText, range(self.columns.count()))):
            self.columns.clear()
            self.columns.addItems(columns)
        self.columns.setVisible(len(columns) > 1)
        self.what_if.offer(outlook)

    def _draw(self) -> None:
        outlook, run, rows = self.bench.outlook, self.bench.run, self._rows
        if outlook is None or run is None or rows is None:
            return
        if not self.start.isSliderDown():
            with QSignalBlocker(self.start):
                self.start.setRange(1, len(outlook.series))
                self.start.setValue(origin_of(outlook))
        look = rows, run, self.document.session.wording
        with explaining(self.plot.explain):
            self.plot.show_chart(outlook_chart(outlook, max(self.columns.currentIndex(), 0), *look))
            if outlook.task.inputs:
                self.what_if.show_chart(input_chart(outlook, self.what_if.place, *look))
        line_up([self.plot, self.what_if][: 1 + bool(outlook.task.inputs)])

    def _show_idle(self) -> None:
        self._show_tools()
        if self.bench.outlook is None and self.bench.run is not None:
            self.headline.say("There is no forecast yet. Choose what to apply the model to.")

    def _tell(self, error: BaseException) -> None:
        if not (isinstance(error, Refusal) and self.what_if.show_problem(error)):
            self.notice.tell(explain(error), self.feed.remedies(error))

    def _origin_at(self, position: float) -> int | None:
        assert self.bench.outlook is not None
        return self._inside(self.bench.outlook.series.time.row_at(position) + 1)

    def _inside(self, origin: int) -> int | None:
        return max(origin, 1) if origin < self.start.maximum() else None

    def _slide(self) -> None:
        (self.bench.sketch if self.start.isSliderDown() else self._move_to)(self._inside(self.start.value()))

    def _move_to(self, origin: int | None) -> None:
        self.bench.change("move of the forecast's start", origin=origin)

    def _export(self) -> None:
        assert isinstance(self.bench.outlook, Outlook)
        export.export_table(self, plain_forecast(self.bench.outlook))
