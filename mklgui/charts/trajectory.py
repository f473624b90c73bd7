"""The path through three dimensions, projected with numpy so that it needs no OpenGL."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mklgui.charts.axis import Axis
from mklgui.charts.chart import Chart
from mklgui.charts.marks import Colour, Line, Mark, Points, Text
from mklgui.charts.subject import Subject
from mklgui.core.arrays import Floats, Integers
from mklgui.data import Simulation
from mklgui.dynamics.delay import unfolding_lag
from mklgui.experiments import SeriesResult

MOST_POINTS = 100_000
_FEWEST_STEPS, _MOST_CYCLES, _MOST_ROUNDED_POINTS = 40, 6, 15_000
_REACH, _DEGREES_PER_PIXEL = 1.4, 0.6
_SMOOTH_STEP, _COARSE_STEP, _LEAP = 0.05, 0.45, 1.18
"""A series' typical step, in standard deviations: small enough to look smooth, so large that the whole
series joined up is a blob, and so large that joining would invent a path, as for a map."""
_FLOOR = np.array([[-1, -1, -1], [1, -1, -1], [1, 1, -1], [-1, 1, -1], [-1, -1, -1]], np.float64)


@dataclass(frozen=True)
class Pose:
    azimuth: float = -25.0
    elevation: float = 16.0
    steps: int | None = None
    """How much of the runs to draw. None leaves it to the trajectory."""

    def turned(self, across: float, down: float) -> "Pose":
        """After a drag of so many pixels."""
        elevation = min(max(self.elevation + down * _DEGREES_PER_PIXEL, -90.0), 90.0)
        return Pose(self.azimuth + across * _DEGREES_PER_PIXEL, elevation, self.steps)

    def project(self, points: Floats) -> tuple[Floats, Floats]:
        turn, tilt = np.radians([self.azimuth, self.elevation])
        right = [np.cos(turn), -np.sin(turn), 0.0]
        up = [np.sin(turn) * np.sin(tilt), np.cos(turn) * np.sin(tilt), np.cos(tilt)]
        across, above = np.array([right, up]) @ points.T
        return across, above


@dataclass(frozen=True, eq=False)
class Path:
    label: str
    colour: Colour
    points: Floats
    symbol: int | None = None


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Points have shape (rows, 3), and are scaled so that the observed ones fill a cube of side 2."""

    names: tuple[str, ...]
    observed: Floats
    paths: tuple[Path, ...]
    stride: float
    """How far apart successive values typically are, in standard deviations."""
    reliable_steps: int
    remarks: tuple[str, ...]
    """For the legend: which coordinates of the paths were reconstructed, and not forecast."""

    @property
    def jumps(self) -> bool:
        return self.stride > _LEAP

    @property
    def steps(self) -> int:
        return max((len(path.points) for path in self.paths), default=0)

    @property
    def telling_steps(self) -> int:
        """Far enough to see the paths part, and not so far that they tangle."""
        wanted = max(int(1.5 * self.reliable_steps), _FEWEST_STEPS)
        # A cycle takes about 2π / stride steps.
        return min(wanted, self.steps, wanted if self.jumps else int(_MOST_CYCLES * 2 * np.pi / self.stride))

    def chart(self, pose: Pose) -> Chart:
        marks = [self._attractor(pose)]
        # The truth goes on top, as it does along time.
        for path in reversed(self.paths):
            points = path.points[: pose.steps or self.telling_steps]
            look: dict[str, Any] = {"label": path.label, "colour": path.colour, "symbol": path.symbol}
            if self.jumps:
                marks.append(Points(*pose.project(points), size=3 if path.colour == "ink" else 6, **look))
            else:
                width = 1 if path.colour == "ink" else 2
                marks.append(Line(*pose.project(_rounded(points, self.stride)), width=width, **look))
            marks.append(Points(*pose.project(points[-1:]), colour=path.colour, size=7, kind=path.label))
        marks += _box(self.names, pose)
        marks += [Mark(label=remark) for remark in self.remarks]
        # The floor's labels need more room below than the upright's above.
        axis = Axis(limits=(-_REACH - 0.1, _REACH - 0.1), hidden=True)
        across = Axis(limits=(-_REACH, _REACH), hidden=True)
        caption = f"The series in three dimensions ({', '.join(self.names)})"
        if self.paths:
            caption += f", with the first {pose.steps or self.telling_steps} steps of the forecast"
        return Chart("Trajectory", across, axis, tuple(marks), square=True, caption=f"{caption}.")

    def _attractor(self, pose: Pose) -> Mark:
        if self.stride > _COARSE_STEP:
            size = 2.0 if len(self.observed) > 1000 else 3.0
            opacity = 0.35 if self.paths else 0.6
            return Points(*pose.project(self.observed), colour="observed", opacity=opacity, size=size)
        x, y = pose.project(_rounded(self.observed, self.stride))
        return Line(x, y, colour="observed", opacity=0.2 if self.paths else 0.55, width=0.5)


def _rounded(points: Floats, stride: float) -> Floats:
    """A Catmull-Rom spline through the points, since straight lines between coarse samples cut corners."""
    pieces = min(int(stride / _SMOOTH_STEP), 8, _MOST_ROUNDED_POINTS // max(len(points), 1))
    if pieces < 2 or len(points) < 3:
        return points
    slopes = np.nan_to_num(np.gradient(points, axis=0))
    t = np.arange(pieces) / pieces
    hermite = np.array([(1 + 2 * t) * (1 - t) ** 2, t * (1 - t) ** 2, t**2 * (3 - 2 * t), t**2 * (t - 1)])
    ends = np.stack([points[:-1], slopes[:-1], points[1:], slopes[1:]], axis=-1)
    between = ends.transpose(1, 0, 2) @ hermite
    return np.hstack([between.reshape(3, -1), points[-1:].T]).T


def _box(names: tuple[str, ...], pose: Pose) -> list[Mark]:
    """A floor, with the two edges nearest the eye named, and an upright on the left."""
    x, y = pose.project(_FLOOR)
    corner = _FLOOR[np.argmin(x)]
    upright = np.array([corner, corner * [1, 1, -1]])
    marks: list[Mark] = [
        Line(*pose.project(edges), colour="muted", width=1, opacity=0.45) for edges in (_FLOOR, upright)
    ]
    for name, side in zip(names[:2], ([0, 1.06, 0], [1.06, 0, 0]), strict=True):
        x, y = pose.project(np.array([side, np.negative(side)]) - [0, 0, 1])
        near = np.argmin(y) if pose.elevation >= 0 else np.argmax(y)
        marks.append(Text(x[near], y[near], name, colour="muted", anchor=_outside(x[near], pose)))
    x, y = pose.project(upright)
    return [*marks, Text(x[1], y[1], names[2], colour="muted", anchor=(0.5, 1))]


def _outside(x: float, pose: Pose) -> tuple[float, float]:
    """The corner of a label that touches the floor's edge, so that the rest of it lies clear of the floor."""
    return float(x < 0), float(pose.elevation < 0)


def real_coordinates(subject: Subject) -> tuple[str, ...]:
    """The three columns that span the series' own space, or none if a run's path lacks one of them."""
    simulated = isinstance(subject.data.origin, Simulation)
    names = subject.data.names if simulated else subject.task.columns[:3]
    complete = all(
        set(names) <= set(result.task.columns) or (result.states is not None and result.series.names == names)
        for _, result in subject.series_runs
    )
    return names if len(names) == 3 and complete else ()


def trajectory(subject: Subject, delayed: bool = False) -> Trajectory:
    """In the series' own three coordinates if it has them, unless `delayed` asks for delay coordinates."""
    data = subject.data
    split = subject.task.split(len(data))
    first = max(min(split - MOST_POINTS // 2, len(data) - MOST_POINTS), 0)
    kept = slice(first, first + MOST_POINTS)
    lag, stride = unfolding_lag(data.column(subject.column).values[kept])
    if not delayed and (names := real_coordinates(subject)):
        sources = [(name, 0) for name in names]
    else:
        sources = [(subject.column, count * lag) for count in range(3)]
        names = tuple(f"{back} back" if back else "now" for _, back in sources)
    observed = np.column_stack([_shifted(data.column(name).values, kept, back) for name, back in sources])
    low, high = np.fmin.reduce(observed), np.fmax.reduce(observed)
    middle, half = (high + low) / 2, np.where(high > low, (high - low) / 2, 1.0)

    paths: list[Path] = []
    remarks: dict[str, None] = {}
    for run, result in subject.series_runs:
        if both := _run_points(result, sources):
            if not paths and np.isfinite(both[0]).any():
                paths.append(Path("Observed", "ink", (both[0] - middle) / half))
            paths.append(Path(points=(both[1] - middle) / half, **subject.look(run, "Forecast")))
            if lacking := [name for name, _ in sources if name not in result.task.columns]:
                remarks[f"{', '.join(lacking)} reconstructed from {', '.join(result.task.columns)}"] = None
    scaled = (observed - middle) / half
    return Trajectory(names, scaled, tuple(paths), stride, subject.reliable_steps, tuple(remarks))


def _shifted(values: Floats, rows: slice, back: int) -> Floats:
    return _values_at(values, np.arange(rows.start, min(rows.stop, len(values))) - back)


def _values_at(values: Floats, rows: Integers) -> Floats:
    return np.where((rows >= 0) & (rows < len(values)), values.take(rows, mode="clip"), np.nan)


def _run_points(result: SeriesResult, sources: list[tuple[str, int]]) -> tuple[Floats, Floats] | None:
    """The true and predicted points along the result's first run."""
    free = result.first_run
    if free is None:
        return None
    columns, path = result.task.columns, free.values
    if result.states is not None and any(name not in columns for name, _ in sources):
        columns, path = result.series.names, result.states
    steps, true, predicted = len(path), [], []
    for name, back in sources:
        known = _values_at(result.series.column(name).values, free.start - back + np.arange(steps))
        true.append(known)
        own = path[:, columns.index(name)]
        predicted.append(np.concatenate([known[:back], own])[:steps])
    points = np.column_stack(predicted)
    return (np.column_stack(true), points) if np.isfinite(points).all(axis=1).any() else None
