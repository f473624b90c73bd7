"""A fitted model as a working copy of the system, which can be stepped as its equations can."""

from dataclasses import replace

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.core.errors import Refusal
from mklgui.core.gaps import complete, fill_gaps
from mklgui.core.monitor import Monitor
from mklgui.core.threads import one_blas_thread
from mklgui.dynamics import lyapunov_spectrum
from mklgui.dynamics.sections import is_smooth
from mklgui.dynamics.stepping import Stepper
from mklgui.dynamics.stepping.tangents import growth_in_free_runs
from mklgui.forecasting.method import Predictor
from mklgui.forecasting.record import Record
from mklgui.forecasting.start import Start

_DIAGRAM_WORK = 6e8
"""Kernel values in one diagram: some five seconds, or more at the fewest columns."""
_ESCAPED = 1.5
"""In ranges of the data, from their middle."""
_FLOW_STEPS, _MAP_STEPS, _FREE_RUNS = 1200, 400, 24


class ModelStepper(Stepper):
    """A state is a window of values, oldest first; its recording's first row; its row in that; the control.

    Known inputs replay their recording, over and over, but the one at position `control` is held.
    """

    nudge = 1e-5

    def __init__(self, predictor: Predictor, record: Record, control: int | None = None) -> None:
        if control is not None and not 0 <= control < record.inputs.shape[1]:
            raise Refusal(f"The model has no known input at position {control} to vary.", "control")
        self._predictor, self._record, self._control = predictor, record, control
        # Any longer history is only there to be filtered, and a model's own run has no noise.
        roomy = len(record.rows_after(predictor.direct_window)) > len(record) / 4
        self._window = predictor.direct_window if roomy else predictor.shortest_window
        self.rows = record.rows_after(self._window)
        """Those that a run can start at."""
        if not self.rows.size:
            raise Refusal(f"The series has no {self._window + 1} values in a row for the model to run from.")
        self._inputs, spread = fill_gaps(record.inputs), np.nanstd(record.values, axis=0)
        self.scales = np.tile(np.where(spread > 0, spread, 1.0), self._window)
        low, high = np.nanmin(record.values, axis=0), np.nanmax(record.values, axis=0)
        self._middle, self._range = (low + high) / 2, high - low + self.scales[: len(low)]
        self.is_flow = is_smooth(record.values[:, 0], record.starts)
        self.stride = predictor.frame.framing.stride
        self.most_steps = self.stride * (_FLOW_STEPS if self.is_flow else _MAP_STEPS)
        self.columns = int(np.clip(_DIAGRAM_WORK / (2 * predictor.cost * self.most_steps), 100, self.columns))

    def run(self, states: Floats, steps: int, monitor: Monitor | None = None) -> tuple[Floats, Floats]:
        size, lost = len(self.scales), ~complete(states)
        start = self._start(np.where(lost[:, None], self._at(self.rows[:1]), states), steps)
        with np.errstate(all="ignore"):
            paths = self._predictor.launch(replace(start, monitor=monitor)).paths
        if self._control is not None:
            # A rule holds a run that has flown off, and that would pass for coming to rest.
            lost |= (np.abs(paths - self._middle) > _ESCAPED * self._range).any(axis=(1, 2))
        paths[lost] = np.nan
        windows = np.concatenate([start.histories, paths], axis=1)[:, steps:].reshape(len(states), size)
        return paths, np.hstack([windows, states[:, size:] + [0, steps, 0]])

    def follow(self, states: Floats, steps: int, monitor: Monitor) -> Floats:
        """In one piece, since a run may carry a filter's memory."""
        return self.run(states, steps, monitor)[0]

    def inputs_from(self, rows: Integers, steps: int) -> Floats:
        """Those that runs from these rows would be given, shaped (rows, steps, inputs)."""
        return self._start(self._at(rows), steps).inputs[:, self._window :]

    def _start(self, states: Floats, steps: int) -> Start:
        firsts, positions = states[:, -3:-1].T.astype(np.int64)
        lengths = self._record.ends(firsts) - firsts
        rows = (positions[:, None] + np.arange(-self._window, steps)) % lengths[:, None]
        inputs = self._inputs[firsts[:, None] + rows]
        if self._control is not None:
            inputs[..., self._control] = states[:, -1:]
        return Start(states[:, :-3].reshape(len(states), self._window, -1), inputs, positions, steps)

    def visited(self, count: int) -> Floats:
        return self._at(self.rows[np.unique(np.linspace(0, len(self.rows) - 1, count).astype(np.int64))])

    def starts(self, values: Floats) -> Floats:
        """Each is where the recording with the nearest value ended."""
        firsts = self._record.firsts(self.rows)
        ends = self._at(self.rows[np.append(np.diff(firsts) > 0, True)])
        states = ends[np.abs(values[:, None] - ends[:, -1]).argmin(axis=1)]
        return np.column_stack([states[:, :-1], values])

    def _at(self, rows: Integers) -> Floats:
        windows = self._record.regressors(rows, np.arange(self._window, 0, -1))
        firsts = self._record.firsts(rows)
        control = np.zeros(len(rows)) if self._control is None else self._inputs[rows, self._control]
        return np.column_stack([windows, firsts, rows - firsts, control])


@one_blas_thread()
def model_exponents(predictor: Predictor, record: Record, monitor: Monitor) -> Floats:
    """The model's own largest exponent, and then those that the data support.

    A model that forecasts well may still have made up its slopes off the attractor. So where its exponent
    lies outside the interval that the data allow, theirs stands. With known inputs they allow no such check.
    """
    stepper = ModelStepper(predictor, record)
    free = growth_in_free_runs(stepper, _FREE_RUNS, 60 * stepper.block, stepper.block, monitor)
    own = float(np.median(free[np.isfinite(free)])) if np.isfinite(free).any() else np.nan
    joined = record.without(np.array(record.starts[1:], np.int64)).values
    checked = not (record.inputs.size or predictor.method.for_editor.baseline)
    if checked and (found := lyapunov_spectrum(joined, monitor)) is not None:
        largest = own if found.interval[0] <= own <= found.interval[1] else found.largest
        return np.append(largest, np.minimum(found.values[1:], largest))
    if np.isnan(own):
        raise Refusal("The model's free runs go off to infinity, so it has no exponents.")
    return np.array([own])
