"""A method is a frozen description of how to forecast. Fitting it gives a predictor."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.core.errors import Refusal
from mklgui.core.family import Family
from mklgui.core.gaps import complete, complete_lengths
from mklgui.core.monitor import Monitor
from mklgui.core.spec import Spec
from mklgui.core.thread_pool import thread_map
from mklgui.core.threads import one_blas_thread
from mklgui.forecasting.folds import Folds
from mklgui.forecasting.framing import Frame, Framing
from mklgui.forecasting.record import Record
from mklgui.forecasting.report import Report, Units
from mklgui.forecasting.rule import AnyRule, KernelProblem, Rule
from mklgui.forecasting.start import Runs, Start
from mklgui.models.machine import Machine

_METHODS = Family("Method")
_VALUES_AT_ONCE = 200_000
_LONGEST_BRIDGE = 5000
"""How many rows before the end a complete stretch is looked for."""
_MOST_BRIDGES = 20


class Method(Spec):
    """A subclass names its `type`, declares its settings and writes `learn`."""

    label: ClassVar[str]
    baseline: ClassVar[bool] = False
    repeats: ClassVar[bool] = False
    """Whether it only repeats earlier values."""
    linear: ClassVar[bool] = False
    """Whether it learns a weighted sum of earlier values."""
    sees_held_out: ClassVar[bool] = False
    """Whether its few weights are learned from the held-out blocks too, which flatters its runs there."""
    keeps_best: ClassVar[bool] = False
    """Whether it is a search that reports each better choice, and so has one when it is cancelled."""
    standardised: ClassVar[bool] = False
    """Whether `learn` is given values and inputs with mean 0 and deviation 1."""

    framing: Framing = Framing()

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        _METHODS.add(cls)

    def learn(self, record: Record, monitor: Monitor) -> Rule:
        """Fit to a record that is already in the frame. A method that only chooses another has none."""
        raise NotImplementedError

    def named(self, units: Units) -> Self:
        """For columns with these names, where its settings refer to any."""
        return self

    def choose(self, record: Record, monitor: Monitor) -> "Choice":
        """Settle whatever is left to a search. Choosing again from the outcome must change nothing."""
        return Choice(self)

    @one_blas_thread()
    def fit(self, record: Record, monitor: Monitor | None = None) -> "Predictor":
        monitor = monitor or Monitor()
        return self.choose(record, monitor).method.fit_as_it_is(record, monitor)

    def fit_as_it_is(self, record: Record, monitor: Monitor) -> "Predictor":
        """Without choosing. A rule that is reported on the way is passed on as a predictor."""
        frame, framed = self.framing.frame(record, self.standardised)

        def as_predictor(rule: Rule) -> Predictor:
            return Predictor(method=self, frame=frame, rule=rule)

        return as_predictor(self.learn(framed, monitor.converting(_converter(as_predictor))))

    def refit(self, earlier: "Predictor", record: Record, monitor: Monitor) -> "Predictor":
        """Fit to a record that has grown. A method may start from where `earlier` ended."""
        return self.fit_as_it_is(record, monitor)

    def folds(self, record: Record) -> Folds:
        """What its bands are measured on. One more fit is all that most methods can afford."""
        return Folds.forward(record)

    def hold_out(self, record: Record, folds: Folds, monitor: Monitor) -> Rule:
        """A rule for runs from the folds' origins, none of which has learned from its own block."""

        def fit(left_out: Integers) -> Predictor:
            return self.fit_as_it_is(record.without(left_out), monitor.child())

        groups = folds.grouped(record, 0)
        if len(groups) < len(folds.starts):
            # A gap also costs the windows that touch it, and only a fit tells how long those are.
            groups = folds.grouped(record, self.fit_as_it_is(record, monitor.child()).window)
        return ByFold(rules=thread_map(fit, groups))

    def seeing(self, kept: tuple[int, ...], count: int) -> Self:
        """For a record with `count` known inputs, where this is for one with only those `kept`."""
        inputs = self.framing.inputs
        seen = kept if inputs is None else tuple(kept[position] for position in inputs)
        return self if len(seen) == count else self.replace(framing=self.framing.replace(inputs=seen))

    @property
    def pooled(self) -> list[tuple["Method", float]]:
        """The methods that it brings to a pool, with their shares."""
        return [(self, 1.0)]

    @property
    def preparation(self) -> Framing:
        """The user's own steps, which lie around `for_editor`."""
        return Framing()

    @property
    def for_editor(self) -> "Method":
        return self


AnyMethod = Annotated[Method, _METHODS]


def _converter(as_predictor: Callable[[Rule], "Predictor"]) -> Callable[[object], object]:
    """Work in progress is reported as a function that builds its rule, since most is never looked at."""
    return lambda partial: (lambda: as_predictor(partial())) if callable(partial) else None


class Predictor(Rule):
    """A fitted method, in the series' own rows and units."""

    type: Literal["predictor"] = "predictor"
    method: AnyMethod
    """Fitting this gives the same predictor, with no search."""
    frame: Frame = Frame()
    rule: AnyRule

    @property
    def label(self) -> str:
        return self.rule.label

    @property
    def window(self) -> int:
        return self.frame.framing.rows_for(self.rule.window)

    @property
    def shortest_window(self) -> int:
        return self.frame.framing.rows_for(self.rule.shortest_window)

    @property
    def direct_window(self) -> int:
        return self.frame.framing.rows_for(self.rule.direct_window)

    @property
    def long_window(self) -> int:
        return self.rule.long_window and self.frame.framing.rows_for(self.rule.long_window)

    @property
    def steps_ahead(self) -> int:
        return self.rule.steps_ahead

    @property
    def cost(self) -> int:
        return max(self.rule.cost // self.frame.framing.stride, 1)

    @property
    def machines(self) -> tuple[Machine, ...]:
        return self.rule.machines

    def kernel_problem(self, record: Record, start: int, stop: int) -> KernelProblem | None:
        framing = self.frame.framing
        if not self.machines or framing.stride > 1 or framing.recent is not None:
            return None
        return self.rule.kernel_problem(self.frame.apply(record), start, stop)

    @one_blas_thread()
    def launch(self, start: Start) -> Runs:
        return self.frame.around(self.rule.launch, start.recent(self.window))

    def report(self, units: Units) -> Report:
        report = self.rule.report(self.frame.units(units))
        notes = (*self.frame.notes(), *report.notes)
        return replace(report, facts=(*report.facts, *self.frame.facts()), notes=notes)

    def run(self, histories: Floats, steps: int, inputs: Floats | None = None) -> Floats:
        """Continue each of `histories`, shaped (runs, rows, channels), to (runs, steps, channels).

        `inputs` are shaped (runs, rows + steps, inputs).
        """
        return self.launch(Start.of(histories, steps, inputs)).paths

    def direct(self, record: Record, start: int, stop: int, monitor: Monitor | None = None) -> Floats:
        """Predict each of these rows from the true values before it; NaN where those touch a gap."""
        record, ahead, window = self._in_domain(record), self.steps_ahead, self.direct_window
        predicted = np.full((stop - start + ahead, record.channels), np.nan)
        # A rule that looks several rows ahead predicts that many from true values alone.
        origins = np.arange(max(start, window), stop, ahead)
        origins = origins[(record.lengths[origins - 1] >= window) & (record.firsts(origins) < origins)]
        window = max(window, self.long_window)
        at_once = int(np.clip(_VALUES_AT_ONCE // (window + ahead), 1, 2000 // ahead + 1))

        def predict(some: Integers) -> None:
            (monitor or Monitor()).check()
            paths = self.launch(record.start(some, window, ahead)).paths
            inside = (rows := some[:, None] + np.arange(ahead)) < record.ends(some)[:, None]
            predicted[rows[inside] - start] = paths[inside]

        thread_map(predict, [origins[first : first + at_once] for first in range(0, len(origins), at_once)])
        return predicted[: stop - start]

    def start_after(self, history: Record, future_inputs: Floats) -> tuple[Start, int]:
        """A start for the rows after the last recording, and how many steps of it cross a gap to reach them.

        It begins with the last complete stretch, and takes up each later observation as it passes.
        """
        first = max(history.starts[-1], len(history) - self.window - _LONGEST_BRIDGE)
        recent = self._in_domain(history).values[first:].copy()
        inputs = np.concatenate([history.inputs[first:], future_inputs])
        whole = complete(recent)
        lengths = complete_lengths(whole)
        if not (ready := np.flatnonzero(lengths >= self.shortest_window)).size:
            source = "last recording" if len(history.starts) > 1 else "history"
            where = f" in its last {len(recent):,} rows" * (first > history.starts[-1])
            raise Refusal(
                f"The forecast needs {self.shortest_window} values in a row to start from, "
                f"but the {source} has at most {lengths.max(initial=0)}{where}."
            )
        row = int(ready[-1]) + 1
        # A long window is worth bridging for, so such a start goes back to an earlier stretch.
        ends = ready[np.append(np.diff(ready) > 1, True)] + 1
        row = int(ends[ends > row - self.long_window][-_MOST_BRIDGES:].min(initial=row))
        oldest = row - int(lengths[row - 1])

        def start(row: int, stop: int) -> Start:
            position = history.positions(np.array([first + row]))
            whole_start = Start(recent[None, oldest:row], inputs[None, oldest:stop], position, stop - row)
            return whole_start.recent(self.window)

        while np.isfinite(recent[row:]).any():
            length = int(np.argmax(np.append(whole[row:] != whole[row], True)))
            if not whole[row]:
                gap = recent[row : row + length]
                np.copyto(gap, self.launch(start(row, row + length)).paths[0], where=np.isnan(gap))
                # Bridged rows with nothing observed after them would hide how uncertain they are.
                seen = np.flatnonzero(np.isfinite(history.values[first + row :]).any(axis=1))
                length = min(length, int(seen[-1]) + 1)
                recent[row + int(seen[-1]) + 1 :] = np.nan
            row += length
        return start(row, len(inputs)), len(recent) - row

    def continue_from(self, history: Floats, steps: int) -> Floats:
        """The `steps` rows after `history`, shaped (rows, channels), which may be short or have gaps."""
        start, unseen = self.start_after(Record.of(history), np.empty((steps, 0)))
        return np.asarray(self.launch(start).paths[0, unseen:])

    def _in_domain(self, record: Record) -> Record:
        values = self.frame.framing.in_domain(record.values)
        return record if values is record.values else replace(record, values=values)


@dataclass(frozen=True)
class Choice:
    method: Method
    kernel_set: Method | None = None
    """The nearest MKL-SVR, with the widths that the search learned."""
    equations: Predictor | None = None
    """Equations that fit in the data's own coordinates, though another method forecasts better."""


class ByFold(Rule):
    """One rule for each fold. Runs come in that many equal groups."""

    rules: Sequence[AnyRule]

    @property
    def label(self) -> str:
        return self.rules[0].label

    @property
    def window(self) -> int:
        return max(rule.window for rule in self.rules)

    @property
    def shortest_window(self) -> int:
        return max(rule.shortest_window for rule in self.rules)

    @property
    def cost(self) -> int:
        return self.rules[0].cost

    def launch(self, start: Start) -> Runs:
        edges: Integers = np.arange(len(self.rules) + 1) * len(start.histories) // len(self.rules)
        parts = map(start.only, map(slice, edges, edges[1:]))
        return Runs(np.concatenate([r.launch(part).paths for r, part in zip(self.rules, parts, strict=True)]))

    def report(self, units: Units) -> Report:
        return self.rules[0].report(units)


class BlockMethod(Method):
    """One whose fit gives those that leave out each block almost for free, so it is judged on many."""

    standardised = True

    def learn_by_fold(
        self, record: Record, frame: Frame, folds: Folds, monitor: Monitor
    ) -> tuple[Rule, Rule]:
        """The rule, and one for runs from the folds' origins. The record and the folds are in the frame."""
        raise NotImplementedError

    def folds(self, record: Record) -> Folds:
        return record.remember(("folds", self.framing), lambda: Folds.blocked(record, self.framing))

    def fit_as_it_is(self, record: Record, monitor: Monitor) -> Predictor:
        return self._fits(record, self.folds(record), monitor)[0]

    def hold_out(self, record: Record, folds: Folds, monitor: Monitor) -> Rule:
        return self._fits(record, folds, monitor)[1]

    def _fits(self, record: Record, folds: Folds, monitor: Monitor) -> list[Predictor]:
        def fit() -> list[Predictor]:
            frame, framed = self.framing.frame(record, self.standardised)
            rules = self.learn_by_fold(
                framed, frame, folds.framed(record, framed, self.framing.stride), monitor
            )
            return [Predictor(method=self, frame=frame, rule=rule) for rule in rules]

        return record.remember((self, folds), fit)
