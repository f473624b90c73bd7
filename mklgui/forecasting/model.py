"""A model ready for use: a predictor, with what its held-out runs showed."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from mklgui.core.arrays import Floats, StoredFloats
from mklgui.core.errors import Cancelled, Refusal
from mklgui.core.gaps import fill_gaps
from mklgui.core.monitor import Monitor
from mklgui.core.spec import Spec
from mklgui.core.threads import one_blas_thread
from mklgui.dynamics import Embedding
from mklgui.forecasting.backtest import backtest
from mklgui.forecasting.doubts import Doubt, beyond_the_seen, from_history, off_known_ground, surprise
from mklgui.forecasting.forecast import Forecast
from mklgui.forecasting.horizon import HorizonErrors
from mklgui.forecasting.method import AnyMethod, Choice, Method, Predictor
from mklgui.forecasting.record import Record
from mklgui.forecasting.report import Report, Units, counted
from mklgui.forecasting.series import check_inputs, check_record, drifts
from mklgui.forecasting.skill import Skill, assess
from mklgui.forecasting.spikes import fences, seen_range, without_spikes
from mklgui.models.settings import MachineSettings

_HURRIED_STEPS = 12
_FAR_INPUT = 0.5
"""In training ranges."""


class Model(Spec):
    predictor: Predictor
    skill: Skill | None = None
    """None where the series is too short to hold any of it out."""
    fences: StoredFloats
    """A lone value beyond these is a spike. Shaped (2, channels)."""
    lowest: StoredFloats
    """0 for each channel that cannot be negative, and otherwise −∞."""
    input_extent: StoredFloats
    """The lowest and highest of each known input, shaped (2, inputs)."""
    kernel_set: AnyMethod | None = None
    equations: Predictor | None = None
    """Both as in `Choice`."""
    remarks: tuple[str, ...] = ()
    """On the data and the search."""
    stopped_early: bool = False

    @classmethod
    def of(cls, predictor: Predictor, record: Record, skill: Skill | None = None) -> Self:
        limits, lowest = record.remember("limits", lambda: (fences(record.values), _lowest(record.values)))
        extent = np.array([np.nanmin(record.inputs, axis=0), np.nanmax(record.inputs, axis=0)])
        return cls(predictor=predictor, skill=skill, fences=limits, lowest=lowest, input_extent=extent)

    @property
    def method(self) -> Method:
        return self.predictor.method

    @property
    def description(self) -> str:
        return self.predictor.label

    @property
    def window(self) -> int:
        return self.predictor.window

    @property
    def shortest_window(self) -> int:
        return self.predictor.shortest_window

    @property
    def errors(self) -> HorizonErrors:
        if self.skill is None:
            raise Refusal("The series was too short to hold any of it out, so the errors are not known.")
        return self.skill.errors

    @property
    def notes(self) -> tuple[str, ...]:
        own = (note for part in self.report().walk() for note in part.notes)
        return (
            *dict.fromkeys([*own, *self.remarks]),
            *["The search was stopped early."] * self.stopped_early,
        )

    @property
    def kernel_labels(self) -> tuple[str, ...]:
        return shares.labels if (shares := self.report().shares) else (self.description,)

    @property
    def weights(self) -> Floats:
        return np.array(shares.values if (shares := self.report().shares) else [1.0])

    def editable(self) -> tuple[Embedding, MachineSettings]:
        """An MKL-SVR with the widths that Auto learned."""
        parts = dict(self.kernel_set or self.method.for_editor)
        if "machine" not in parts:
            raise Refusal(f"The model ({self.description}) is a baseline or has no kernels to edit.")
        return parts["embedding"], parts["machine"]

    def report(self, units: Units | None = None) -> Report:
        units = units or Units.plain(len(self.lowest), self.input_extent.shape[1])
        report = self.predictor.report(units)
        if self.skill is not None:
            report = self.skill.contributions.added_to(report, units)
        if self.equations is None:
            return report
        found = self.equations.report(units)
        title = "Equations that also fit, though they do not make the forecast"
        return replace(report, parts=(replace(found, title=title, notes=()), *report.parts))

    def updated(self, record: Record, monitor: Monitor | None = None) -> Self:
        """The same method, fitted to a record that has grown. What was measured of it still stands."""
        record = without_spikes(record, fences(record.values))[0]
        with one_blas_thread():
            predictor = self.method.refit(self.predictor, record, monitor or Monitor())
        fresh = dict(self.of(predictor, record, self.skill))
        return self.replace(
            **{name: fresh[name] for name in ("predictor", "fences", "lowest", "input_extent")}
        )

    def forecast(
        self,
        history: Record,
        steps: int,
        inputs: Floats | None = None,
        level: float = 0.9,
        monitor: Monitor | None = None,
    ) -> Forecast:
        """The rows after `history`, whose known `inputs` are shaped (steps or more, inputs)."""
        if not 0 < level < 1:
            raise Refusal(f"The band's level must lie between 0 and 1, such as 0.9, not {level:g}.", "level")
        future = self._future_inputs(inputs, steps)
        check_inputs(history.inputs)
        history = replace(history, inputs=fill_gaps(history.inputs))
        cleaned = without_spikes(history, self.fences)[0]
        start, unseen = self.predictor.start_after(cleaned, future)
        start, predictor, skill = replace(start, monitor=monitor), self.predictor, self.skill
        paths, strays = predictor.launch(start)
        central, doubts = np.maximum(paths[0], self.lowest), []
        recent = slice(-predictor.direct_window, None)
        if (np.isnan(cleaned.values[recent]) > np.isnan(history.values[recent])).any():
            doubts.append(Doubt("A lone spike near the end was passed over, as if it were missing."))
        miss = None if unseen or skill is None else surprise(predictor, skill, cleaned)
        off = np.pad(self._are_unfamiliar(future), (unseen, 0)) | (miss is not None)
        astray = next(iter(np.flatnonzero(off if strays is None else off | strays[0]).tolist()), None)
        if astray is not None:
            doubts.append(off_known_ground(skill, central[astray:], max(astray - unseen, 0), miss))
        if skill is not None:
            moves = central - start.histories[0, -1]
            doubts += from_history(predictor, skill, cleaned, moves, miss is not None)
            # Known inputs could explain a move to new values.
            if skill.errors.extent is None and not future.size:
                doubts.append(beyond_the_seen(central, seen_range(self.fences, cleaned.values)))
        return Forecast(predictor, start, central, self.lowest, unseen, astray, doubts, skill, level)

    def _future_inputs(self, inputs: Floats | None, steps: int) -> Floats:
        count = self.input_extent.shape[1]
        given = np.empty((steps * (not count), count)) if inputs is None else inputs[:steps]
        if given.shape[1] != count:
            raise Refusal(f"The model has {counted(count, 'known input')}, not {given.shape[1]}.", "inputs")
        if (known := int(np.argmin(np.append(np.isfinite(given).all(axis=1), False)))) < steps:
            raise Refusal(
                f"A forecast of {counted(steps, 'step')} needs {counted(steps, 'future row')} of the known "
                f"inputs, and there {'is' if known == 1 else 'are'} {known:,}.",
                "inputs",
            )
        return given

    def _are_unfamiliar(self, inputs: Floats) -> NDArray[np.bool_]:
        """Which rows have an input far outside its training range, unless it was seen not to matter."""
        low, high = self.input_extent
        margin = _FAR_INPUT * (high - low) + 1e-9 * np.abs(high)
        outside = (inputs < low - margin) | (inputs > high + margin)
        if self.skill is not None and (measured := self.skill.contributions.inputs):
            outside &= (low == high) | np.array([each.is_used for each in measured])
        return np.asarray(outside.any(axis=1))


def _lowest(values: Floats) -> Floats:
    """Never having been negative says nothing of a series that drifts, unless it crowds towards 0."""
    low, middle, high = np.nanquantile(values, [0, 0.5, 1], axis=0)
    crowds = (middle - low < (high - middle) / 2) & (low < middle / 2 + 1e-300)
    return np.where((low >= 0) & (crowds | (not drifts(values))), 0.0, -np.inf)


@one_blas_thread()
def fit_model(
    method: Method, record: Record, monitor: Monitor | None = None, *, quick: bool = False
) -> Model:
    """Choose, fit and, unless `quick`, measure. Reports carry a function that builds the model so far.

    A search that is cancelled returns its best.
    """
    monitor = monitor or Monitor()
    check_record(record)
    remarks, searched = record.gap_notes, method.for_editor.keeps_best
    record, spikes = without_spikes(replace(record), fences(record.values))
    if spikes:
        remarks.append(f"{counted(spikes, 'lone spike')} far outside the other values did not count.")
    best: Choice | None = None

    def so_far(partial: object) -> Callable[[], Model] | None:
        nonlocal best
        if isinstance(partial, Choice):
            best = partial
            return lambda: _sketch(partial, record)
        return (lambda: Model.of(partial(), record)) if callable(partial) else None

    relay = monitor.child(lambda at: monitor.report(at.stage, at.fraction, so_far(at.partial)))
    try:
        choice = method.choose(record, relay)
        best = choice if searched else None
        model = _fitted(choice, record, relay if monitor.listening and not searched else monitor.child())
        if not quick:
            monitor.report(
                "Measuring the bands", 0.92 if searched else None, None if searched else lambda: model
            )
            with suppress(Refusal):
                model = model.replace(skill=assess(choice.method, record, monitor.child()))
    except Cancelled:
        if best is None:
            raise
        return _sketch(best, record, _HURRIED_STEPS).replace(remarks=remarks, stopped_early=True)
    if searched and choice.method.for_editor.baseline:
        name = model.description[0].lower() + model.description[1:]
        remarks.append(f"Nothing in the search clearly beat a baseline, so Auto uses it: {name}.")
    return model.replace(remarks=remarks)


def _fitted(choice: Choice, record: Record, monitor: Monitor) -> Model:
    model = Model.of(choice.method.fit_as_it_is(record, monitor), record)
    return model.replace(kernel_set=choice.kernel_set, equations=choice.equations)


def _sketch(choice: Choice, record: Record, sampled_steps: int = 0) -> Model:
    """A search's best so far, measured on short runs only."""
    model = _fitted(choice, record, Monitor())
    with suppress(Refusal):
        runs = backtest(choice.method, record)
        model = model.replace(skill=Skill.of(runs.sampled(9, sampled_steps) if sampled_steps else runs))
    return model
