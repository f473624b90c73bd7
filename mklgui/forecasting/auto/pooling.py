"""This is where a pool is formed: methods share it by the CRPS of their held-out clouds."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.core.memory import cached_property
from mklgui.forecasting.auto import constants
from mklgui.forecasting.auto.selection import winner
from mklgui.forecasting.auto.shares import Comparison, shares_of
from mklgui.forecasting.auto.trials import Search, Trial
from mklgui.forecasting.backtest import Backtest, backtest
from mklgui.forecasting.framing import Framing
from mklgui.forecasting.method import Method
from mklgui.forecasting.methods.lattice import TimeKernels
from mklgui.forecasting.methods.linear import Autoregression, Persistence
from mklgui.forecasting.methods.pool import Pool, PoolMember
from mklgui.forecasting.methods.stochastic import LONGEST_JUDGED

_COPIES, _SAMPLES = 4, 12
_FIRST_STEPS = 4


class Candidates:
    """The methods that may join the pool, each scored from the same origins."""

    def __init__(self, search: Search) -> None:
        self.search, self.trials = search, list[Trial]()
        folds = TimeKernels(framing=search.framing.replace(difference=0)).folds(search.record)
        self._folds, self._origins = folds, folds.with_more_runs(_COPIES, search.record).origins
        self._steps = min(folds.steps, LONGEST_JUDGED * search.framing.stride)
        self._rows = int(np.count_nonzero(search.framed.lengths))
        self._scores: list[Floats] = []
        self._luck = constants.PLAIN_ROWS / self._rows
        self._luck_of_time_kernels = min(
            constants.TIME_KERNEL_ROWS / self._rows, constants.TIME_KERNEL_OPTIMISM
        )

    def add(self, methods: Sequence[Method]) -> None:
        """One that the series is too short or too broken for is passed over."""
        search, tried = self.search, [trial.method for trial in self.trials]

        def judge(method: Method) -> list[Trial]:
            with suppress(Refusal):
                method = method.choose(search.record, search.monitor).method
                rule = method.hold_out(search.record, self._folds, search.monitor)
                runs = Backtest.of(rule, search.record, self._origins, self._steps, search.monitor)
                optimism = self._luck_of_time_kernels * method.sees_held_out
                return [Trial(method, runs.sampled(_SAMPLES, monitor=search.monitor), optimism)]
            return []

        for made in search.map(judge, dict.fromkeys(methods)):
            for trial in made:
                if trial.method not in tried:
                    self.trials.append(trial)
                    self._scores.append(self._inside_blocks(trial.runs.crps()))

    def admit(self, found: Trial) -> None:
        """The deterministic search's best, unless it is behind, since its paths are costly."""
        if self._lead(found) > -constants.POOL_TOLERANCE:
            self.trials.append(replace(found, optimism=self._optimism(found)))
            self._scores.append(self._sparse_scores(found))

    def is_outrun_by(self, found: Trial) -> bool:
        return not self.trials or self._lead(found) >= constants.OUTRIGHT_LEAD

    def nonlinear_gain(self) -> float:
        """By how much the direct machines' log error is under the linear methods', at best, early on."""
        steps = _FIRST_STEPS * self.search.framing.stride
        errors = np.sqrt([trial.runs.squared_errors(steps) for trial in self.trials])
        losses = np.log(np.nanmean(errors[..., np.isfinite(errors[0]).any(axis=0)], axis=1) + 1e-300)
        direct = np.array([not trial.method.linear for trial in self.trials])
        if direct.all() or not direct.any():
            return np.inf
        return float(np.max(losses[~direct].min(axis=0) - losses[direct].min(axis=0)))

    def choice(self, baseline: Trial, found: Trial) -> Method:
        """The pool, unless `found` is far ahead of it, or a plain baseline does as well."""
        if self.is_outrun_by(found):
            return winner(self.search, baseline, found).method
        others = [baseline, *self._plain]
        trials, scores = self.trials + others, self._scores + [self._baseline_scores(each) for each in others]
        gaps, errors = self._comparison().gaps(scores, [trial.optimism for trial in trials])
        allowed = constants.PLAIN_GAP + np.minimum(errors, constants.PLAIN_DOUBT) + self._luck
        count = len(self.trials) + 1
        if gaps[plain := count + int(np.argmin(gaps[count:]))] < allowed[plain]:
            return trials[plain].method
        # A baseline that only repeats has nothing to add to the kernels over time.
        count -= baseline.method.repeats
        shares = shares_of(gaps[:count], errors[:count])
        members = tuple(
            PoolMember(method=trials[index].method, share=share) for index, share in shares.items()
        )
        return Pool(members=members) if len(members) > 1 else members[0].method

    @cached_property
    def _plain(self) -> list[Trial]:
        """For where there is nothing to find: the last value and, unless the level drifts, the mean."""
        framing = Framing(recent=self.search.framing.recent)
        methods = Persistence(framing=framing), Autoregression(framing=framing, most_lags=0, season=0)
        return [self.search.judge(method) for method in methods[: 2 - self.search.framing.difference]]

    def _baseline_scores(self, trial: Trial) -> Floats:
        def score() -> Floats:
            runs = Backtest.of(trial.runs.rule, self.search.record, self._origins, self._steps)
            return self._inside_blocks(runs.sampled(_SAMPLES).crps())

        return self.search.record.remember(("pool scores", trial.method), score)

    def _lead(self, found: Trial) -> float:
        """In the log of the mean error, over the best of the pool's own, on the runs that they share."""
        steps = min(self.search.steps, self._steps, found.runs.steps)

        def loss(trial: Trial) -> float:
            shared = trial.runs.squared_errors(steps)[:: len(trial.runs.origins) // len(found.runs.origins)]
            totals = np.nansum(np.sqrt(shared) + trial.runs.resolution, axis=0)
            return float(np.log(totals[totals > 0]).mean())

        rivals = (trial for trial in self.trials if trial.runs.cloud is not None)
        return min(map(loss, rivals)) - loss(found) - self._optimism(found)

    def _optimism(self, found: Trial) -> float:
        drifting = constants.DRIFT_HANDICAP * bool(self.search.framing.difference)
        return max(found.optimism, 0) + max(constants.POOL_HANDICAP + self._luck, drifting)

    def _sparse_scores(self, trial: Trial) -> Floats:
        """From the folds' own origins alone, for a method whose paths are costly."""
        search, scores = self.search, np.full((len(self._origins), self._steps), np.nan)
        rule = trial.runs.rule
        if self._folds != search.folds:
            rule = backtest(trial.method, search.record, self._folds, 1, search.monitor).rule
        runs = Backtest.of(rule, search.record, self._folds.origins, self._steps, search.monitor)
        scores[:: len(self._origins) // len(runs.origins)] = runs.sampled(8, monitor=search.monitor).crps()
        return scores

    def _inside_blocks(self, scores: Floats) -> Floats:
        stops = np.repeat(self._folds.stops, len(self._origins) // len(self._folds.stops))
        return np.where(self._origins[:, None] + np.arange(self._steps) < stops[:, None], scores, np.nan)

    def _comparison(self) -> Comparison:
        own = [trial.runs for trial in self.trials]
        spreads = [
            (runs.cloud.std(axis=1) / runs.scale).mean(axis=2) for runs in own if runs.cloud is not None
        ]
        blocks = len(self._folds.stops)
        overlap = blocks * self._steps / self.search.framing.stride / self._rows
        return Comparison(self._origins, np.median(spreads, axis=0), own[0].resolution, blocks, overlap)
