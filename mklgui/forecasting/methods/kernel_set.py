"""Forecasting with a kernel set that the user chose: one machine for each channel, on a delay embedding."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import Literal, Self

import numpy as np
from pydantic import NonNegativeInt

from mklgui.core.arrays import Floats, Integers, StoredFloats, StoredIntegers
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.core.spec import Spec, setting
from mklgui.dynamics.embedding import Embedding, delay_vectors
from mklgui.forecasting.backtest import best_of
from mklgui.forecasting.framing import Framing
from mklgui.forecasting.landmarks import Landmarks
from mklgui.forecasting.method import Choice, Method
from mklgui.forecasting.methods.linear import Autoregression
from mklgui.forecasting.record import NO_LAGS, Record
from mklgui.forecasting.report import Formula, Report, Shares, Units, Widths, scaling_fact
from mklgui.forecasting.residuals import Residuals
from mklgui.forecasting.rule import KernelProblem, Rule
from mklgui.forecasting.series import drifts, strongest_period
from mklgui.forecasting.start import Runs, Start
from mklgui.forecasting.stepping import iterate
from mklgui.kernels import Polynomial
from mklgui.kernels.inspection import spread_rows
from mklgui.models.machine import Machine, Snapshot, fit_machine
from mklgui.models.scaling import Scaler
from mklgui.models.settings import MachineSettings

_RANGES_BEYOND = 10
"""A free run is held within this many training ranges of the training values."""
_RESIDUAL_ROWS, _SKETCHED_ROWS = 600, 800
_STEPS_AT_ONCE = 5000
_wants_doubt = ContextVar("wants_doubt", default=True)


@contextmanager
def without_doubt() -> Iterator[None]:
    """Kernel sets fitted inside it give only their central run, which takes them half the time."""
    token = _wants_doubt.set(False)
    try:
        yield
    finally:
        _wants_doubt.reset(token)


class Pairs(Spec):
    """Which of the training part's (window, next value) pairs a machine learns from."""

    count: int | None = setting(
        500,
        "Training pairs",
        "The most pairs to learn from. Raise it for accuracy; lower it for speed.",
        ge=2,
        usual=(50, 2000),
        log=True,
        labels=("All",),
    )
    sampling: Literal["even", "consecutive", "random"] = setting(
        "even",
        "Taken",
        "Spread evenly, pairs cover more of the attractor. Consecutive pairs are the latest ones.",
        labels=("Spread evenly", "Consecutive", "At random"),
    )
    draw: NonNegativeInt = 0
    """The seed of a random choice."""

    def among(self, usable: Integers) -> Integers:
        """The rows that serve as targets."""
        if self.count is None or self.count >= len(usable):
            return usable
        if self.sampling == "consecutive":
            return usable[-self.count :]
        if self.sampling == "random":
            return np.sort(np.random.default_rng(self.draw).choice(usable, self.count, replace=False))
        return usable[np.linspace(0, len(usable) - 1, self.count).round().astype(np.int64)]


class KernelRule(Rule):
    type: Literal["kernels"] = "kernels"
    embedding: Embedding
    input_lags: StoredIntegers = NO_LAGS
    solved: tuple[Machine, ...]
    """One for each channel."""
    rows: StoredIntegers
    bounds: StoredFloats
    """The lowest and highest value that a free run may reach, shaped (2, channels)."""
    residuals: Residuals | None = None
    territory: tuple[Scaler, Landmarks] | None = None

    @property
    def label(self) -> str:
        return machine_label(self.solved[0].settings)

    @property
    def window(self) -> int:
        return max(self.embedding.span, int(self.input_lags.max(initial=0)))

    @property
    def steps_ahead(self) -> int:
        return self.embedding.horizon

    @property
    def cost(self) -> int:
        """Each kernel value takes some three times as long as a Gaussian process's."""
        return 300 + 3 * sum(len(each.support) * int((each.weights != 0).sum()) for each in self.solved)

    @property
    def machines(self) -> tuple[Machine, ...]:
        return self.solved

    def kernel_problem(self, record: Record, start: int, stop: int) -> KernelProblem:
        rows = record.usable_rows(self.embedding.lags, self.input_lags)
        rows = rows[(start <= rows) & (rows < stop)]
        return KernelProblem(rows, record.regressors(rows, self.embedding.lags, self.input_lags), self.rows)

    def predict(self, regressors: Floats) -> Floats:
        predicted = np.empty((len(regressors), len(self.solved)))
        for channel, machine in enumerate(self.solved):
            predicted[:, channel] = machine.predict(regressors)
        np.minimum(np.maximum(predicted, self.bounds[0], out=predicted), self.bounds[1], out=predicted)
        return predicted

    def launch(self, start: Start) -> Runs:
        lags = self.embedding.lags
        paths = iterate(start, lags, self.input_lags, self.predict, self.residuals, self.steps_ahead)
        if start.samples or self.territory is None or len(paths) > 1:
            return Runs(paths)
        scaler, landmarks = self.territory
        whole = scaler.apply(np.concatenate([start.histories[0], paths[0]]))
        rows = start.histories.shape[1] + np.arange(start.steps)
        distances = [
            landmarks.distances(delay_vectors(whole, some, lags[: landmarks.compared])).min(axis=1)
            for some in np.split(rows, range(_STEPS_AT_ONCE, len(rows), _STEPS_AT_ONCE))
        ]
        return Runs(paths, landmarks.are_strange(np.concatenate(distances))[None])

    def report(self, units: Units) -> Report:
        regressors = units.regressors(self.embedding.lags, self.input_lags)
        parts = [machine_report(machine, regressors) for machine in self.solved]
        window = ("Inputs", ", ".join(regressors)), ("Training pairs", f"{len(self.rows):,}")
        if len(parts) == 1:
            return replace(parts[0], facts=(*window, *parts[0].facts))
        named = (replace(part, title=f"For {name}") for part, name in zip(parts, units.names, strict=True))
        weights = np.mean([machine.weights for machine in self.solved], axis=0)
        shares = parts[0].shares and parts[0].shares._replace(values=tuple(weights.tolist()))
        return Report(
            self.label, "There is one machine for each column.", (), window, shares, parts=(*named,)
        )


def machine_label(settings: MachineSettings) -> str:
    name = "LS-SVR" if settings.loss == "squared" else "SVR"
    return f"MKL-{name}" if len(settings.active_kernels) > 1 else name


def machine_report(machine: Machine, inputs: list[str]) -> Report:
    settings, kernels = machine.settings, machine.settings.active_kernels
    facts = [(f"Kernel {n}", f"{each.describe()}: {each.formula}") for n, each in enumerate(kernels, 1)]
    facts += [
        ("Price of an error, C", f"{settings.C:.6g}"),
        *[("Tube, ε", f"{settings.epsilon:.6g}")] * (settings.loss == "epsilon"),
        ("Support vectors", f"{len(machine.support):,}"),
        ("Constant, b", f"{machine.expansion.intercept:.6g}"),
    ]
    for name, scaler in ("Inputs", machine.input_scaler), ("Target", machine.target_scaler):
        facts.append(scaling_fact(name, np.atleast_1d(scaler.centre), np.atleast_1d(scaler.spread)))
    widths = [k.widths for _, k in sorted(zip(-machine.weights, kernels, strict=True), key=itemgetter(0))]
    return Report(
        machine_label(settings),
        "Support vector regression on a weighted sum of kernels.",
        (Formula("f(x) = Σⱼ dⱼ Σᵢ βᵢ Kⱼ(xᵢ, x) + b", r"f(x) = \sum_j d_j \sum_i \beta_i K_j(x_i, x) + b"),),
        tuple(facts),
        Shares("Kernel weight", tuple(k.describe() for k in kernels), tuple(machine.weights.tolist())),
        next((Widths(tuple(inputs), each) for each in widths if each), None),
        machine.notes,
    )


class KernelSet(Method):
    label = "Kernel set"
    type: Literal["kernels"] = "kernels"
    embedding: Embedding = Embedding()
    pairs: Pairs = Pairs()
    machine: MachineSettings = MachineSettings()
    follow_trend: bool = setting(
        True,
        "Follow a trend",
        "Kernels know nothing beyond their training range. Where the level drifts, this models its changes.",
    )

    def named(self, units: Units) -> Self:
        seen = self.framing.inputs
        inputs = units.inputs if seen is None else tuple(n for i in seen for n in units.inputs[i : i + 1])
        sources = units.names * self.embedding.dimension + inputs * self.embedding.dimension
        return self.replace(machine=self.machine.placed_among(sources))

    def choose(self, record: Record, monitor: Monitor) -> Choice:
        """A linear model on the same window stands in for the kernels, since it answers in milliseconds."""
        framing, ahead = self.framing, self.embedding.horizon
        if not self.follow_trend:
            return Choice(self)
        settled = self.replace(follow_trend=False)
        if framing != Framing() or not drifts(record.values):
            return Choice(settled)
        room = np.count_nonzero(record.lengths) // 3
        lags = {lag for lag in (ahead, strongest_period(record.values)) if ahead <= lag <= room}
        framings = [*(Framing(difference=lag) for lag in sorted(lags)), Framing(detrend=True)]
        if np.nanmin(record.values) > 0:
            framings += [each.replace(power="log") for each in framings]
        proxy = Autoregression(most_lags=min(self.embedding.span, 24), season=0)
        best = best_of([proxy.replace(framing=each) for each in framings], record, monitor.child())
        return Choice(settled.replace(framing=best.framing))

    def problem(self, record: Record) -> KernelProblem:
        """The pairs that it learns from, in a record that is already in its frame."""
        lags = self.embedding.lags, self._input_lags(record)
        if len(usable := record.usable_rows(*lags)) < 2:
            raise Refusal(
                f"The training part has {len(usable)} gap-free windows of {self.embedding.span + 1} values, "
                "and needs at least 2. Lower the dimension, the delay or the test share.",
                "dimension",
            )
        rows = self.pairs.among(usable)
        return KernelProblem(rows, record.regressors(rows, *lags), usable)

    def learn(self, record: Record, monitor: Monitor) -> Rule:
        rows, X, usable = self.problem(record)
        low, high = np.nanmin(record.values, axis=0), np.nanmax(record.values, axis=0)
        lags = self.embedding.lags, self._input_lags(record)
        rule_of = partial(
            KernelRule,
            embedding=self.embedding,
            input_lags=lags[1],
            rows=rows,
            bounds=np.array([low - _RANGES_BEYOND * (high - low), high + _RANGES_BEYOND * (high - low)]),
        )

        def preview(step: object) -> object:
            is_whole = isinstance(step, Snapshot) and record.channels == 1
            return (lambda: rule_of(solved=(step.machine(),))) if is_whole else None  # type: ignore[attr-defined]

        watched = monitor.converting(preview)
        rule = rule_of(solved=tuple(fit_machine(self.machine, X, y, watched) for y in record.values[rows].T))
        if not _wants_doubt.get():
            return rule
        # Rows between the pairs were not learned from, so their errors are the honest ones.
        others = np.setdiff1d(usable, rows)
        checked = spread_rows(others if len(others) >= _RESIDUAL_ROWS // 2 else usable, _RESIDUAL_ROWS)
        predicted = rule.predict(seen := record.regressors(checked, *lags))
        windows = seen[:, : self.embedding.dimension * record.channels]
        scaler = Scaler.learn(record.values, "standard")
        known = delay_vectors(scaler.apply(record.values), spread_rows(usable, _SKETCHED_ROWS), lags[0][:8])
        return rule.replace(
            residuals=Residuals.of(predicted, windows, record.values[checked] - predicted),
            territory=(scaler, Landmarks.of(known, record.channels)),
        )

    def _input_lags(self, record: Record) -> Integers:
        """From the row to be predicted, as far apart and as many as the values' lags."""
        return self.embedding.lags - self.embedding.horizon if record.inputs.shape[1] else NO_LAGS


KERNEL_SET_FOR_INPUTS = KernelSet(
    machine=MachineSettings(kernels=(*MachineSettings().kernels, Polynomial(degree=3)), loss="squared")
)
"""The defaults where there are known inputs. A run that follows them never gets lost, so the slack of an ε
tube would add up in it. A drive also reaches new extremes, where only the cubic still bends."""
