"""One experiment, run at every combination of the values of one or two settings."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.core.memory import cached_property
from mklgui.core.monitor import Monitor
from mklgui.core.parallel import parallel_map
from mklgui.core.spec import Spec
from mklgui.experiments.experiment import Experiment
from mklgui.experiments.measures import MEASURES, measures
from mklgui.experiments.runner import run
from mklgui.experiments.sweep_settings import Sweepable, Value, find_setting, with_settings

MOST_CELLS = 10_000

Point = tuple[tuple[str, Value], ...]
"""The key and the value of each swept setting, in the order of the keys."""


class Cell(Spec):
    """What one run scored, or why it failed. The run itself is not kept, since it can be made again."""

    point: Point
    measures: tuple[tuple[str, int | float | str], ...] = ()
    converged: bool = True
    problem: str | None = None

    def measure(self, key: str) -> int | float | str | None:
        return dict(self.measures).get(key)


@dataclass(frozen=True)
class SweepAxis:
    setting: Sweepable
    values: tuple[Value, ...]


@dataclass(frozen=True)
class Sweep:
    experiment: Experiment
    axes: tuple[SweepAxis, ...]

    @classmethod
    def of(cls, experiment: Experiment, wanted: Iterable[tuple[str, str | None]]) -> "Sweep":
        """From each setting's name and its values as text. Without values, it takes its usual ones."""
        axes = []
        for name, text in wanted:
            setting = find_setting(experiment, name)
            axes.append(SweepAxis(setting, setting.parse(setting.suggestion() if text is None else text)))
        if len(axes) not in (1, 2) or len({axis.setting.key for axis in axes}) < len(axes):
            raise Refusal("A sweep varies one setting, or two different ones.")
        if (cells := math.prod(len(axis.values) for axis in axes)) > MOST_CELLS:
            raise Refusal(f"That is {cells:,} runs, and the limit is {MOST_CELLS:,}. Give fewer values.")
        return cls(experiment, tuple(axes))

    @cached_property
    def points(self) -> list[Point]:
        """Every combination, with the last axis changing fastest."""
        return [self.point_at(*place) for place in product(*(range(len(axis.values)) for axis in self.axes))]

    def point_at(self, *positions: int) -> Point:
        pairs = zip(self.axes, positions, strict=True)
        return tuple(sorted((axis.setting.key, axis.values[position]) for axis, position in pairs))

    def experiment_at(self, point: Point, monitor: Monitor | None = None) -> Experiment:
        return with_settings(self.experiment, dict(point), monitor)

    def describe(self, point: Point) -> str:
        values = dict(point)
        return ", ".join(f"{a.setting.title} = {a.setting.label(values[a.setting.key])}" for a in self.axes)


@dataclass(frozen=True)
class SweepResult:
    sweep: Sweep
    cells: Mapping[Point, Cell] = field(default_factory=dict)
    """The points that have been run so far."""

    @classmethod
    def of(cls, sweep: Sweep, cells: Iterable[Cell]) -> "SweepResult":
        """From those of the cells that belong to the sweep. Of two for one point, the later counts."""
        found = {cell.point: cell for cell in cells}
        return cls(sweep, {point: found[point] for point in sweep.points if point in found})

    @property
    def failures(self) -> list[Cell]:
        return [cell for cell in self.cells.values() if cell.problem is not None]

    @property
    def unconverged(self) -> list[Cell]:
        return [cell for cell in self.cells.values() if not cell.converged]

    def grid(self, measure: str) -> Floats:
        """With an axis for each setting. NaN where a run is still to come, failed or lacks the measure."""
        found = (
            self.cells[point].measure(measure) if point in self.cells else None for point in self.sweep.points
        )
        numbers = [value if isinstance(value, int | float) else np.nan for value in found]
        return np.array(numbers, np.float64).reshape([len(axis.values) for axis in self.sweep.axes])

    def table(self) -> tuple[list[str], list[list[Value]]]:
        """A header of keys and a row for each finished run, in the order of the points."""
        cells = [self.cells[point] for point in self.sweep.points if point in self.cells]
        keys = [axis.setting.key for axis in self.sweep.axes]
        present = {key for cell in cells for key, _ in cell.measures}
        scores = [key for key in MEASURES if key in present]
        rows = [
            [*map(dict(cell.point).get, keys), *map(cell.measure, scores), cell.problem] for cell in cells
        ]
        return [*keys, *scores, "problem"], rows


def run_sweep(
    sweep: Sweep,
    monitor: Monitor | None = None,
    *,
    known: Iterable[Cell] = (),
    keep: Callable[[Cell], object] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> SweepResult:
    """Run every point that `known`, the cells of earlier sweeps of this experiment, has no success for.

    Each new cell goes to `keep` as it arrives, and each report carries the `SweepResult` so far.
    """
    monitor = monitor or Monitor()
    cells = dict(SweepResult.of(sweep, (cell for cell in known if cell.problem is None)).cells)
    waiting = [point for point in sweep.points if point not in cells]

    def report() -> None:
        total = len(sweep.points)
        monitor.report(
            f"{len(cells):,} of {total:,} runs done", len(cells) / total, SweepResult(sweep, dict(cells))
        )

    report()
    work = _CellRunner(sweep.experiment, monitor.child())
    for index, outcome in parallel_map(work, waiting, monitor, workers=workers, scheduler=scheduler):
        point = waiting[index]
        cells[point] = outcome if isinstance(outcome, Cell) else Cell(point=point, problem=_sentence(outcome))
        if keep is not None:
            keep(cells[point])
        report()
    return SweepResult(sweep, cells)


@dataclass(frozen=True)
class _CellRunner:
    experiment: Experiment
    monitor: Monitor = field(default_factory=Monitor)

    def __call__(self, point: Point) -> Cell:
        result = run(with_settings(self.experiment, dict(point), self.monitor), self.monitor)
        # Auto answers a cancel with its best so far, which is not this cell's score.
        self.monitor.check()
        scores = tuple(
            (key, value)
            for key, value in measures(result).items()
            if isinstance(value, str) or (value is not None and math.isfinite(value))
        )
        converged = all(machine.converged for machine in result.machines)
        return Cell(point=point, measures=scores, converged=converged)

    def __reduce__(self) -> tuple[type, tuple[Experiment]]:
        """A monitor cannot follow the work into another process. There, cancelling stops the process."""
        return type(self), (self.experiment,)


def _sentence(error: Exception) -> str:
    return (
        str(error) if isinstance(error, Refusal) else f"The run failed with {type(error).__name__}: {error}"
    )
