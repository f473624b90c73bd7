"""Whether a model's long free run behaves as the data do, long after it has stopped following them."""

from dataclasses import dataclass

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.gaps import fill_gaps
from mklgui.core.monitor import Monitor
from mklgui.dynamics.sections import return_map
from mklgui.experiments.exploring.scene import Scene, Source

MEASURES = ("distribution", "spectrum", "return map")
_TOLERANCE, _MOST_TOLERANCE = np.array([0.08, 0.12, 0.05]), 0.3
"""A gap counts once it passes these, and is half as large again as that between the data's own halves."""


@dataclass(frozen=True, eq=False)
class Climate:
    values: Floats
    frequencies: Floats
    power: Floats
    returns: Floats

    @classmethod
    def of(cls, series: Floats, is_flow: bool, segment: int) -> "Climate":
        from scipy.signal import welch

        if np.isfinite(series).sum() < segment:
            return cls(np.empty(0), np.empty(0), np.empty(0), np.empty((0, 2)))
        frequencies, power = welch(fill_gaps(series), nperseg=segment)
        return cls(series[np.isfinite(series)], frequencies[1:], power[1:], return_map(series, is_flow))

    def gaps(self, other: "Climate") -> Floats:
        """In each of `MEASURES`: Wasserstein's distance in deviations, or the unshared part of the power."""
        from scipy.stats import wasserstein_distance

        if not (self.values.size and other.values.size and self.values.std()):
            return np.full(len(MEASURES), np.inf)

        def apart(own: Floats, theirs: Floats) -> float:
            if not (own.size and theirs.size):
                return np.inf if own.size or theirs.size else 0.0
            return float(wasserstein_distance(own, theirs) / self.values.std())

        shared = np.minimum(self.power, other.power).sum() / max(self.power.sum(), other.power.sum())
        # A map is told by its values and by how they change.
        parts = ((pairs[:, 0], np.diff(pairs).ravel() / 2) for pairs in (self.returns, other.returns))
        return np.array([apart(self.values, other.values), 1 - shared, max(map(apart, *parts))])


@dataclass(frozen=True, eq=False)
class Climates:
    each: dict[Source, Climate]
    changed: tuple[str, ...]
    """Those of `MEASURES` in which the model differs from the data."""

    @property
    def dies_out(self) -> bool:
        model = self.each["Model"].values
        return bool(model.size and model.std() < 0.2 * self.each["Data"].values.std())


def climates(scene: Scene, monitor: Monitor) -> Climates:
    """Of the first column."""
    series = {source: orbit[:, 0] for source, orbit in scene.orbits(monitor).items()}
    shortest = min(len(each) for each in series.values())
    segment = int(min(max(np.isfinite(series["Data"]).sum() // 10, 8), 128 * scene.space.lag, shortest // 2))
    each = {source: Climate.of(values, scene.is_flow, segment) for source, values in series.items()}
    if "Model" not in each:
        return Climates(each, ())
    first, second = (Climate.of(half, scene.is_flow, segment) for half in np.array_split(series["Data"], 2))
    allowed = np.clip(1.5 * first.gaps(second), _TOLERANCE, _MOST_TOLERANCE)
    return Climates(each, tuple(np.compress(each["Data"].gaps(each["Model"]) > allowed, MEASURES).tolist()))
