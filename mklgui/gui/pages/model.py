"""The Model page: what the run in view has learned, in words, formulas and plots."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QTextBrowser

from mklgui.charts import Chart
from mklgui.charts.catalogue import model_topics
from mklgui.charts.subject import Subject
from mklgui.experiments import Run, SeriesResult
from mklgui.forecasting import Report
from mklgui.gui.messages.errors import explain
from mklgui.gui.pages.page import Page, Workspace
from mklgui.gui.plots.group import PlotGroup
from mklgui.gui.plots.panel import PlotPanel
from mklgui.gui.state import edits
from mklgui.gui.widgets import Note, describe, layouts, push_button, theme
from mklgui.publishing.model_text import formulas_latex, model_html


class _Captioned(PlotPanel):
    def __init__(self) -> None:
        super().__init__()
        self._caption = Note()
        self.body.addWidget(self._caption)

    def show_subject(self, subject: Subject) -> None:
        super().show_subject(subject)
        self._caption.say(self.chart.caption)


class ModelPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.report: Report | None = None
        self._shown: object = None
        self.text = QTextBrowser()
        self.text.document().setDocumentMargin(10)
        describe(self.text, "The model", "")
        self.copy_text = push_button("Copy", "Copy the model as text, with every number.", self._copy_text)
        self.copy_latex = push_button("Copy LaTeX", "Copy its formulas, for amsmath.", self._copy_latex)
        for button in (self.copy_text, self.copy_latex):
            self.headline.line.addWidget(button, 0, Qt.AlignmentFlag.AlignTop)
        self.plots = PlotGroup([_Captioned(), _Captioned()], model_topics)
        parts = [(panel, 1000) for panel in self.plots.panels]
        plots = layouts.splitter("model plots", Qt.Orientation.Vertical, parts)
        self.plots.arrange(
            layouts.splitter("model", Qt.Orientation.Horizontal, [(self.text, 4800), (plots, 5200)])
        )
        self.body.addWidget(self.plots, 1)
        theme.changed.connect(self._write)

    def refresh(self) -> None:
        session = self.document.session
        runs = edits.selected_runs(session)[-1:]
        if (shown := (runs, session.wording)) == self._shown:
            return
        self._shown = shown
        self.lane.abandon()
        self._show(Subject(session.experiment))
        if runs:
            self.headline.say(runs[0].name)
            subject = Subject.of([runs[0].worded(session.wording)])
            self.lane.submit(lambda _: subject.looked_into(), self._show, self._show_problem)
        else:
            self.headline.say(
                "Select a run, on the Forecast page." if session.runs else "Press Auto or Run first."
            )

    def charts(self) -> dict[str, Chart]:
        """Those under every tab, and not just the two in sight."""
        if (subject := self.plots.subject) is None:
            return {}
        every = {topic.name: topic.chart(subject) for panel in self.plots.panels for topic in panel.topics}
        return every | {panel.topic.name: panel.as_seen() for panel in self.plots.in_sight()}

    def _show(self, subject: Subject) -> None:
        self.report = subject.insight.report if subject.insight else None
        if self.report is not None:
            run, title = subject.runs[-1], self.report.title
            self.headline.say(title if title == run.name else f"{run.name}: {title}", [_which_fit(run)])
        self.copy_text.setEnabled(self.report is not None)
        self.copy_latex.setEnabled(self.report is not None and bool(formulas_latex(self.report)))
        self._write()
        self.plots.show_subject(subject)

    def _show_problem(self, error: BaseException) -> None:
        self.headline.say(self.headline.sentence.text(), [explain(error)])

    def _write(self) -> None:
        colours = theme.current()
        self.text.document().setDefaultStyleSheet(
            f".fact {{ color: {colours.muted} }} td {{ padding: 1px 6px 1px 0 }} p {{ margin: 4px 0 }}"
            f".formula {{ color: {colours.accent}; margin-left: 24px; text-indent: -24px }}"
            "h4 { margin: 14px 0 0 }"
        )
        self.text.setHtml(model_html(self.report, plotted=True) if self.report else "")
        self.text.setPlaceholderText("A run's formulas, widths and weights appear here.")

    def _copy_text(self) -> None:
        assert self.report is not None
        QApplication.clipboard().setText(self.report.text())
        self.said.emit("Copied the model.")

    def _copy_latex(self) -> None:
        assert self.report is not None
        QApplication.clipboard().setText(formulas_latex(self.report))
        self.said.emit("Copied the formulas.")


def _which_fit(run: Run) -> str:
    if not isinstance(result := run.result, SeriesResult) or result.tested is None:
        return "It has learned from every row."
    own = "the same settings" if result.model.method == result.tested.method else result.model.description
    return f"This is the fit that was tested. The forecast comes from {own}, fitted to every row."
