"""What there is to explore: a series, perhaps its equations, and perhaps a model fitted to it."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.core.memory import cached_property
from mklgui.core.monitor import Monitor
from mklgui.core.threads import one_blas_thread
from mklgui.data import Dataset, Simulation
from mklgui.dynamics.delay import unfolding_lag
from mklgui.dynamics.sections import is_smooth
from mklgui.dynamics.stepping import Stepper, system_stepper
from mklgui.experiments.experiment import Experiment, SeriesTask
from mklgui.experiments.result import SeriesResult
from mklgui.experiments.wording import Names
from mklgui.forecasting import Record
from mklgui.forecasting.arguments import record_of
from mklgui.forecasting.as_system import ModelStepper

Source = Literal["Equations", "Data", "Model"]

NO_MODEL = "Press Auto or Run, and the fitted model can be explored here."
_MOST_ROWS, _RUNS, _RUN_STEPS = 30_000, 10, 1500


@dataclass(frozen=True)
class Space:
    """Three coordinates for some columns. Earlier values of the first make up any that are lacking."""

    columns: tuple[str, ...]
    lag: int

    @property
    def names(self) -> tuple[str, ...]:
        delayed = (f"{self.columns[0]}, {place * self.lag} back" for place in range(len(self.columns), 3))
        return (*self.columns[:3], *delayed)

    def points(self, values: Floats) -> Floats:
        """From values shaped (…, rows, columns). The first rows may lack a coordinate."""
        points = np.full((*values.shape[:-1], 3), np.nan)
        points[..., : len(self.columns)] = values[..., :3]
        for place in range(len(self.columns), 3):
            points[..., place * self.lag :, place] = values[..., : -place * self.lag, 0]
        return points


@dataclass(frozen=True, eq=False)
class Scene:
    """Every source is seen in the same columns, and at the same step."""

    experiment: Experiment
    result: SeriesResult | None = None
    names: Names | None = None
    """What the user calls the columns."""
    _orbits: dict[Source, Floats] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def task(self) -> SeriesTask:
        if not isinstance(self.experiment.task, SeriesTask):
            raise Refusal("Only a series can be explored, and this is a regression table.")
        return self.experiment.task

    @cached_property
    def data(self) -> Dataset:
        return self.task.series(self.experiment.data)

    @cached_property
    def simulation(self) -> Simulation | None:
        """With the step of the series, which may have been downsampled."""
        origin = self.experiment.data.origin
        return origin.replace(step=self.data.time.step) if isinstance(origin, Simulation) else None

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """A model knows only those that it forecasts."""
        others = self.data.names if self.simulation and self.result is None else ()
        return tuple(dict.fromkeys([*self.task.columns, *others]))

    @cached_property
    def record(self) -> Record:
        record = record_of(self.data, self.columns, self.task.inputs)
        if np.count_nonzero(record.lengths) < 20 or not np.nanstd(record.values[:, 0]) > 0:
            raise Refusal("The series is too short, or does not vary, so there is nothing to explore.")
        return record

    @cached_property
    def observed(self) -> Floats:
        """The latest rows, with a gap between one recording and the next."""
        return self.record.without(np.array(self.record.starts[1:], np.int64)).values[-_MOST_ROWS:]

    @cached_property
    def scales(self) -> Floats:
        spread = np.nanstd(self.record.values, axis=0)
        return np.where(spread > 0, spread, 1.0)

    @cached_property
    def is_flow(self) -> bool:
        is_map = self.simulation is not None and not self.simulation.system.is_flow
        return not is_map and is_smooth(self.record.values[:, 0], self.record.starts)

    @cached_property
    def space(self) -> Space:
        return Space(tuple(map(self.label, self.columns)), unfolding_lag(self.record.values[:, 0])[0])

    @cached_property
    def steppers(self) -> dict[Source, Stepper]:
        found: dict[Source, Stepper] = {}
        if self.simulation:
            found["Equations"] = system_stepper(self.simulation)
        if self.result:
            found["Model"] = ModelStepper(self.result.model.predictor, self.record)
        return found

    def label(self, column: str | None = None) -> str:
        """Of a column, or else the first, with its unit."""
        own = dict((self.names or Names.of(self.data)).columns)[column or self.columns[0]]
        return f"{own.name} ({own.unit})" if own.unit and own.unit not in own.name else own.name

    def seen(self, source: Source, paths: Floats) -> Floats:
        """A stepper's paths, in `columns`."""
        return paths if source == "Model" else paths[..., list(map(self.data.names.index, self.columns))]

    @one_blas_thread()
    def _orbit(self, source: Source, monitor: Monitor) -> Floats:
        """Long free runs once they have forgotten their starts. A gap parts one from the next."""
        if source not in self._orbits:
            stepper = self.steppers[source]
            steps = min(_RUN_STEPS * max(self.space.lag // 2, 1), 2 * stepper.most_steps, _MOST_ROWS // 4)
            runs = self.seen(source, stepper.follow(stepper.scattered(_RUNS), steps, monitor))[
                :, steps // 5 :
            ]
            runs[:, 0] = np.nan
            self._orbits[source] = np.concatenate(runs)
        return self._orbits[source]

    def orbits(self, monitor: Monitor) -> dict[Source, Floats]:
        """The data's comes last, so that it is drawn on top."""
        return {source: self._orbit(source, monitor) for source in self.steppers} | {"Data": self.observed}
