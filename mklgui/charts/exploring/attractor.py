"""Clouds, planes and horizons, drawn over an attractor in three dimensions."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from mklgui.charts import Axis, Chart, Line, Mark, Points, Rule
from mklgui.charts.marks import Colour, Shade
from mklgui.charts.trajectory import Pose, Trajectory
from mklgui.core.arrays import Floats
from mklgui.core.memory import cached_property
from mklgui.dynamics.delay import unfolding_lag
from mklgui.experiments.exploring.butterfly import Cloud
from mklgui.experiments.exploring.horizons import Horizons
from mklgui.experiments.exploring.scene import Scene, Source
from mklgui.forecasting.horizon import RELIABLE_ERROR

COLOURS: dict[Source, Colour] = {"Equations": 0, "Model": 1, "Data": "ink"}
_MOST_POINTS, _SHADES, _LAYERS = 4000, 6, 8


@dataclass(frozen=True, eq=False)
class Attractor:
    names: tuple[str, ...]
    points: Floats

    @classmethod
    def of(cls, scene: Scene) -> "Attractor":
        return cls(scene.space.names, scene.space.points(scene.observed))

    @cached_property
    def extent(self) -> Floats:
        """The lowest and highest of each coordinate."""
        return np.nan_to_num([np.fmin.reduce(self.points), np.fmax.reduce(self.points)])

    @cached_property
    def _trajectory(self) -> Trajectory:
        stride = unfolding_lag(self.points[:, 0])[1]
        return Trajectory(self.names, self._scaled(self.points[-_MOST_POINTS:]), (), stride, 0, ())

    def project(self, points: Floats, pose: Pose) -> tuple[Floats, Floats]:
        return pose.project(self._scaled(points))

    def chart(self, title: str, pose: Pose, marks: list[Mark], caption: str) -> Chart:
        bare = self._trajectory.chart(pose)
        orbit, *box = bare.marks
        return replace(bare, title=title, marks=(replace(orbit, opacity=0.22), *box, *marks), caption=caption)

    def _scaled(self, points: Floats) -> Floats:
        half = np.ptp(self.extent, axis=0) / 2
        return np.asarray((points - self.extent.mean(axis=0)) / np.where(half > 0, half, 1.0))


def cloud_chart(attractor: Attractor, source: Source, cloud: Cloud, step: int, pose: Pose) -> Chart:
    now = cloud.points[:, min(step, len(cloud.spread)) - 1]
    marks: list[Mark] = [
        Points(*attractor.project(now[1:], pose), label=f"{len(now) - 1} futures", colour=COLOURS[source]),
        Points(*attractor.project(now[:1], pose), label="unperturbed", size=10, hollow=True),
    ]
    return attractor.chart(source, pose, marks, f"The cloud of the {source.lower()} after {step} steps.")


def spread_chart(clouds: dict[Source, Cloud], step: int) -> Chart:
    lines = (
        Line(1 + np.arange(len(cloud.spread)), cloud.spread, label=source, colour=COLOURS[source])
        for source, cloud in clouds.items()
    )
    limit = Rule(RELIABLE_ERROR, vertical=False, dash="dotted", label="no longer a forecast", listed=True)
    marks = (*lines, limit, Rule(step, dash="solid", draggable=True))
    steps, size = Axis("steps ahead", whole=True), Axis("deviations", log=True)
    return Chart("Size of the cloud", steps, size, marks, along_time=True)


def plane_chart(attractor: Attractor, axis: int, level: float, crossings: Floats, pose: Pose) -> Chart:
    low, high = np.delete(attractor.extent, axis, axis=1)
    corners = np.insert(np.array([low, [low[0], high[1]], high, [high[0], low[1]], low]), axis, level, axis=1)
    marks: list[Mark] = [
        Line(*attractor.project(corners, pose), label="plane", colour=2),
        Points(*attractor.project(crossings, pose), label="crossings", size=3),
    ]
    return attractor.chart("Attractor", pose, marks, f"The plane {attractor.names[axis]} = {level:.4g}.")


def horizon_chart(attractor: Attractor, source: Source, horizons: Horizons, pose: Pose) -> Chart:
    if not horizons.steps.size:
        return Chart(source, message="Small errors do not grow here, so no place is harder than another.")
    edges = np.unique(np.quantile(horizons.steps, np.arange(_SHADES) / _SHADES, method="lower")).astype(int)
    shades = np.searchsorted(edges, horizons.steps, "right") - 1
    x, y = attractor.project(horizons.points, pose)
    marks: list[Mark] = []
    # In several layers, so that no one colour lies over all the others.
    for layer, (shade, low) in product(range(_LAYERS), enumerate(edges)):
        high = edges[shade + 1] - 1 if shade + 1 < len(edges) else None
        label = f"{low}+ steps" if high is None else f"{low}–{high}" if high > low else f"{low}"
        # The ends of the scale vanish against one theme or the other.
        colour = Shade(0.17 + 0.78 * shade / max(len(edges) - 1, 1))
        own = np.flatnonzero(shades == shade)[layer::_LAYERS]
        marks.append(Points(x[own], y[own], label=label, colour=colour, size=3))
    caption = f"How many steps ahead the {source.lower()} can forecast from each place."
    return attractor.chart(source, pose, marks, caption)
