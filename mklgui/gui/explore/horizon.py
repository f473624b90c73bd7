"""The attractor, coloured by how far ahead it can be forecast."""

from functools import partial

import numpy as np

from mklgui.charts.exploring.attractor import Attractor, horizon_chart
from mklgui.core.monitor import Monitor
from mklgui.experiments.exploring.butterfly import DOUBT
from mklgui.experiments.exploring.horizons import Horizons, horizons
from mklgui.experiments.exploring.scene import NO_MODEL, Scene, Source
from mklgui.gui.explore.view import SideBySide, Work


class HorizonView(SideBySide):
    outcome: tuple[Attractor, dict[Source, Horizons]] | None

    def work(self) -> tuple[object, Work]:
        return self.scene, partial(_measured, self.scene)

    def draw(self) -> None:
        assert self.outcome
        attractor, found = self.outcome
        self.show_charts({s: horizon_chart(attractor, s, each, self.pose) for s, each in found.items()})
        source = list(found)[-1]
        who = "the model sees" if source == "Model" else "the equations see"
        sentence = f"Small errors do not grow under the {source.lower()}."
        if (steps := found[source].steps).size:
            low, high = np.quantile(steps, [0.05, 0.95])
            sentence = f"From nine places in ten, {who} {low:,.0f} to {high:,.0f} steps ahead."
        notes = [
            f"The equations start with an error of {DOUBT:.0%}." * ("Equations" in found),
            "The model's steps are scaled to its held-out runs." if "Model" in found else NO_MODEL,
        ]
        self.headed.emit(sentence, notes)


def _measured(scene: Scene, monitor: Monitor) -> tuple[Attractor, dict[Source, Horizons]]:
    return Attractor.of(scene), horizons(scene, monitor)
