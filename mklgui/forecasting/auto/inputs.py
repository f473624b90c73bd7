"""The search where there are known inputs: which of them help, at what lags, and in which machines."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.core.thread_pool import thread_map
from mklgui.forecasting.auto import constants
from mklgui.forecasting.auto.screening import screen
from mklgui.forecasting.backtest import Backtest, backtest
from mklgui.forecasting.framing import Framing
from mklgui.forecasting.method import Choice, Method
from mklgui.forecasting.methods.driven import DrivenMachine
from mklgui.forecasting.methods.driven.lags import steady_inputs
from mklgui.forecasting.methods.ensemble import GaussianMachine, KernelEnsemble
from mklgui.forecasting.methods.linear import Autoregression
from mklgui.forecasting.methods.pool import Pool, PoolMember
from mklgui.forecasting.record import Record
from mklgui.kernels.inspection import spread_rows

Positions = tuple[int, ...]

_REGRESSORS = 21
"""With this many, a cubic has some two thousand terms to choose from."""
_POINTS = 120, 240
"""For a kernel whose metric is learned, and for one that has then proved among the best."""
_PROBE_ROWS, _PROBE_STEPS = 400, 8


@dataclass(frozen=True)
class Attempt:
    shape: Method
    """The method before it was given its inputs."""
    method: Method
    runs: Backtest


def choose(
    record: Record, seed: int, monitor: Monitor, general: Callable[[Record, Monitor], Choice]
) -> Choice:
    """`general` is the search that any series gets. It is left out where the inputs set the course."""
    monitor.report("Choosing the known inputs", 0.0)
    bench = Bench(record, seed, monitor.child())
    kept, attempts = bench.helpful_inputs(monitor)
    if kept and attempts:
        monitor.report("Fitting to free runs", 0.2, Choice(attempts[0].method))
        attempts = bench.ranked([*attempts, *bench.attempt(bench.variations(attempts), kept)])
        pooled = bench.pooled(attempts)
        monitor.report("Fitting to free runs", 0.3, Choice(pooled))
        if bench.is_settled(attempts[0]):
            return Choice(pooled)

    def widened(choice: Choice) -> Choice:
        count = record.inputs.shape[1]
        return Choice(
            choice.method.seeing(kept, count), choice.kernel_set and choice.kernel_set.seeing(kept, count)
        )

    is_alone = not (kept and attempts)
    relay = monitor.child(
        lambda at: monitor.report(
            at.stage,
            at.fraction and 0.3 + 0.65 * at.fraction,
            widened(at.partial) if is_alone and isinstance(at.partial, Choice) else None,
        )
    )
    choice = widened(general(replace(record, inputs=record.inputs[:, list(kept)]), relay))
    if is_alone:
        return choice
    rival = Attempt(choice.method, choice.method, bench.runs(choice.method))
    return replace(choice, method=bench.pooled(bench.ranked([rival, *attempts])))


def _chance(gains: Floats) -> float:
    """The mean gain over the blocks that luck could bring."""
    return float(constants.INPUT_ERRORS * gains.std() / np.sqrt(len(gains)))


class Bench:
    """Tries methods on the same long held-out runs."""

    def __init__(self, record: Record, seed: int, monitor: Monitor) -> None:
        self.seed, self.monitor = seed, monitor
        self.framing = Framing(recent=constants.MOST_ROWS if len(record) > constants.MOST_ROWS else None)
        self.record = record.tail(self.framing.recent)
        self.framed = framed = self.framing.frame(self.record, standardised=True)[1]
        self.folds = DrivenMachine(framing=self.framing).folds(self.record)
        rows = np.flatnonzero(framed.lengths)
        self._rows = len(rows)
        recording = np.median(framed.ends(rows) - framed.firsts(rows))
        unbroken = np.quantile(framed.lengths[rows], 0.9)
        self.room = max(int(min(len(rows) // 8, recording // 4, unbroken if unbroken < 50 else np.inf)), 1)
        """The longest window that leaves enough rows to learn from, and to start from."""
        self.screening = screen(framed, self.room)

    def helpful_inputs(self, monitor: Monitor) -> tuple[Positions, list[Attempt]]:
        """By backward elimination with the best of some first machines. Gives those too, the best first."""
        acting, inputs = self.screening.acting, self.framed.inputs
        kept = tuple(np.flatnonzero(np.nanmax(inputs, axis=0) > np.nanmin(inputs, axis=0)).tolist())
        if len(kept) > constants.MOST_UNSCREENED_INPUTS:
            kept = tuple(position for position in kept if acting[position])
        if not kept or not (attempts := self.ranked(self.attempt(self._first_shapes(kept), kept))):
            return kept, []
        best, offered, steady = attempts[0], kept, steady_inputs(self.framed)
        monitor.report("Choosing the known inputs", 0.1, Choice(best.method))
        for position in reversed(offered):
            rest = tuple(other for other in kept if other != position)
            for without in self.attempt([] if acting[position] else [best.shape], rest):
                gains = self._block_losses(without.runs) - self._block_losses(best.runs)
                # The window of values can stand in for a recording's constant, but not answer for a new one.
                needed = max(constants.INPUT_GAIN, _chance(gains)) * (not steady[position])
                if gains.mean() <= needed:
                    best, kept = without, rest
        if kept and kept != offered:
            attempts = self.ranked([best, *self.attempt(self._first_shapes(kept), kept)])
        return kept, attempts

    def variations(self, ranked: Sequence[Attempt]) -> list[Method]:
        """Of the best polynomial, and of the two best kernel machines."""
        machines = [each.shape for each in ranked if isinstance(each.shape, DrivenMachine)]
        if not machines or self._is_exact(ranked[0]):
            return []
        polynomials = [each for each in machines if each.degree > 1][:1]
        kernels = [each for each in machines if each.points][:2]
        shapes = [each.replace(steps=self._steps) for each in polynomials]
        shapes += [self._learned(each, _POINTS[each.width is None]) for each in kernels]
        shapes += [each.replace(width=width) for each in kernels[:1] if each.width for width in (1.0, 4.0)]
        least, middle, most = np.nanquantile(self.record.values, [0, 0.5, 1], axis=0)
        if (least >= 0).all() and (most - middle > 2 * constants.SKEW * (middle - least)).all():
            offset = -float(max(2 * least - middle).clip(0, least.min()))
            shapes += [
                each.replace(framing=self.framing.replace(power="root", offset=offset)) for each in kernels
            ]
        return list(shapes)

    def attempt(self, shapes: Iterable[Method], kept: Positions) -> list[Attempt]:
        """One that the series is too short or too broken for is passed over."""

        def one(shape: Method) -> list[Attempt]:
            self.monitor.check()
            with suppress(Refusal):
                method = self._given(shape, kept)
                return [Attempt(shape, method, self.runs(method))]
            return []

        return [attempt for made in thread_map(one, dict.fromkeys(shapes)) for attempt in made]

    def runs(self, method: Method) -> Backtest:
        return backtest(method, self.record, self.folds, monitor=self.monitor)

    def ranked(self, attempts: Iterable[Attempt]) -> list[Attempt]:
        distinct = {attempt.method: attempt for attempt in attempts}
        return sorted(distinct.values(), key=lambda attempt: self._loss(attempt.runs))

    def is_settled(self, best: Attempt) -> bool:
        """Whether the general search has nothing to add: no rule to learn more finely, and little chance."""
        late = np.nanmean(best.runs.squared_errors()[:, self.folds.steps // 2 :]) ** 0.5
        follows = late < constants.FOLLOWS_INPUTS and not all(steady_inputs(self.framed))
        follows &= self._rows >= constants.FEWEST_DRIVEN_ROWS
        return self._is_exact(best) or bool(follows and not isinstance(best.method, KernelEnsemble))

    def pooled(self, ranked: Sequence[Attempt]) -> Method:
        """Caruana's ensemble selection: each round adds the one that most improves the mean forecast."""
        if exact := [each for each in ranked if self._is_exact(each)]:
            return min(exact, key=lambda each: (each.runs.rule.window, each.runs.rule.cost)).method
        first, picks = ranked[0].runs, [0]

        def losses(members: list[int]) -> Floats:
            mean = np.mean([ranked[index].runs.central for index in members], axis=0)
            return self._block_losses(replace(first, central=mean))

        for _ in range(constants.POOLING_ROUNDS - 1):
            picks.append(min(range(len(ranked)), key=lambda index: losses([*picks, index]).mean()))
        for index in (*(i for i, each in enumerate(ranked) if each.method.baseline), 0):
            gains, is_baseline = losses([index]) - losses(picks), ranked[index].method.baseline
            if gains.mean() <= constants.POOLING_GAIN + is_baseline * min(
                _chance(gains), constants.SAFE_LEAD
            ):
                return ranked[index].method
        shares = Counter[Method]()
        for index in picks:
            for method, share in ranked[index].method.pooled:
                shares[method] += share / len(picks)  # type: ignore[assignment]
        return Pool(members=tuple(PoolMember(method=m, share=round(s, 3)) for m, s in shares.most_common()))

    @property
    def _steps(self) -> int:
        return int(np.clip(self.folds.steps, 16, 100))

    def _first_shapes(self, kept: Positions) -> list[Method]:
        """Polynomials on single rows, and kernels on windows from a few rows to the system's whole memory."""
        channels, room = self.framed.channels, self.room
        moving = sum(not steady_inputs(self.framed)[position] for position in kept)
        dense = int(np.clip((_REGRESSORS - len(kept)) // (channels + moving), 1, min(room, 10)))
        shapes: list[Method] = [Autoregression(season=0, most_lags=min(2 * room, 48))]
        for lags in {min(dense, 4)} if moving else sorted({1, min(dense, 2), min(dense, 4)}):
            shapes.append(KernelEnsemble(members=(GaussianMachine(lags=lags, windows=800),), seed=self.seed))
        if channels > constants.MOST_DRIVEN_CHANNELS or self._rows < constants.FEWEST_DRIVEN_ROWS:
            return shapes

        def machine(span: int, means: int, input_span: int, input_means: int) -> DrivenMachine:
            return DrivenMachine(
                span=min(span, room),
                means=min(means, room),
                input_span=min(input_span, room + 1) if moving else 1,
                input_means=min(input_means, room + 1) if moving else 1,
                steps=self._steps,
            )

        for lags in sorted({min(2, dense), dense} if moving else {1, min(3, dense)}):
            shapes.append(machine(lags, lags, lags + 1, lags + 1).replace(degree=3, points=0, steps=1))
        if not moving:
            few = (
                machine(lags, lags, 1, 1).replace(steps=1, points=_POINTS[0])
                for lags in sorted({1, min(2, dense)})
            )
            return [*shapes, *(self._learned(each, _POINTS[0]) for each in few)]
        windows = [(4, 4, 6, 6), (10, 6, 16, 10), (1, 1, 48, 6), (24, 4, 48, 6)]
        if (memory := self._memory()) > 24:
            windows += [(memory // 2, 4, 2 * memory, 7), (memory // 4, 2, 5 * memory, 8)]
        shapes += [machine(*window) for window in windows]
        shapes.append(self._learned(machine(*[min(dense, 7)] * 2, *[min(dense, 7) + 2] * 2), _POINTS[0]))
        return [*shapes, machine(12, 8, 48, 16).replace(points=0)]

    def _learned(self, machine: DrivenMachine, points: int) -> DrivenMachine:
        if self._rows < 3 * constants.FEWEST_DRIVEN_ROWS:
            return machine
        return machine.replace(width=None, points=max(points // self.framed.channels, machine.points))

    def _memory(self) -> int:
        """The rows over which the series moves by a standard deviation, in powers of two."""
        values, rows = self.framed.values, 1
        while 2 * rows < self.room and np.nanmean((values[rows:] - values[:-rows]) ** 2) < 1:
            rows *= 2
        return rows

    def _given(self, shape: Method, kept: Positions) -> Method:
        """With these inputs, their dead times, and any widths learned for them."""
        inputs = None if len(kept) == self.record.inputs.shape[1] else kept
        method = shape.replace(framing=shape.framing.replace(recent=self.framing.recent, inputs=inputs))
        delays = tuple(self.screening.delays[position] for position in kept)
        if isinstance(method, DrivenMachine):
            return method.replace(delays=delays if any(delays) and method.input_span < 40 else ())
        if isinstance(method, KernelEnsemble) and isinstance(member := method.members[0], GaussianMachine):
            framed = method.framing.frame(self.record, standardised=True)[1]
            member = member.replace(input_lags=1 if all(steady_inputs(framed)) else member.lags)
            rows = spread_rows(member.rows(framed), _PROBE_ROWS)
            return method.replace(members=(member.tuned(framed, rows, _PROBE_STEPS, self.monitor)[0],))
        return method

    def _is_exact(self, attempt: Attempt) -> bool:
        return bool(np.nanmean(attempt.runs.squared_errors(1)) ** 0.5 < constants.EXACT_BASELINE**1.5)

    def _loss(self, runs: Backtest) -> float:
        return float(self._block_losses(runs).mean())

    def _block_losses(self, runs: Backtest) -> Floats:
        """Each block's part in the log of the running error.

        That is half the log of the pooled error, to first order, and half the block's own log. The first
        minds large misses, and the second keeps one odd block from outweighing the digits of all the others.
        Horizons count by the inverse of their root, so that the sure first steps count beside the many later.
        """
        squared, horizons = runs.squared_errors(), np.arange(1, runs.steps + 1)
        running = np.nancumsum(squared, axis=1) / horizons + runs.resolution**2
        blocks = running.reshape(len(self.folds.starts), -1, runs.steps).mean(axis=1)
        pooled = blocks.mean(axis=0)
        logs = (np.log(pooled) + blocks / pooled - 1 + np.log(blocks)) / 4
        return np.asarray(np.average(logs, 1, horizons**-0.5))
