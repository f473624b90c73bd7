"""A long free run against the data: distribution, spectrum and return map."""

from functools import partial

from mklgui.charts.exploring.cuts import distribution_chart, return_chart, spectrum_chart
from mklgui.experiments.exploring.climate import Climates, climates
from mklgui.experiments.exploring.scene import NO_MODEL
from mklgui.gui.explore.view import View, Work
from mklgui.gui.plots import Plot
from mklgui.gui.state.document import Document
from mklgui.gui.widgets import layouts


class ClimateView(View):
    outcome: Climates | None

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.plots = Plot("Distribution"), Plot("Spectrum"), Plot("Return map")
        row = layouts.row(self, spacing=6)
        for plot in self.plots:
            row.addWidget(plot, 1)

    def work(self) -> tuple[object, Work]:
        return self.scene, partial(climates, self.scene)

    def draw(self) -> None:
        assert self.outcome
        each, name = self.outcome.each, self.scene.label()
        returns = return_chart(name, self.scene.is_flow, {s: climate.returns for s, climate in each.items()})
        charts = distribution_chart(name, each), spectrum_chart(each), returns
        for plot, chart in zip(self.plots, charts, strict=True):
            plot.show_chart(chart)
        note = "The model runs free, with no noise, until long after it has stopped following the data."
        self.headed.emit(_sentence(self.outcome), [note if "Model" in each else NO_MODEL])


def _sentence(found: Climates) -> str:
    if "Model" not in found.each:
        return "There is no model yet, so this is the climate that one would have to keep."
    if not found.changed:
        return "The model keeps the climate: its distribution, spectrum and return map match the data's."
    if found.dies_out:
        return "The model does not keep the climate: left to itself, it all but comes to rest."
    *others, last = found.changed
    listed = f"{', '.join(others)} and {last}" if others else last
    return f"The model does not keep the climate: it differs from the data in its {listed}."
