"""The outline of the search."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

import numpy as np
from pydantic import Field

from mklgui.core.monitor import Monitor
from mklgui.core.thread_pool import side_by_side
from mklgui.dynamics import Embedding
from mklgui.forecasting.auto import constants, deterministic, inputs, stochastic
from mklgui.forecasting.auto.pooling import Candidates
from mklgui.forecasting.auto.selection import best_baseline, gains
from mklgui.forecasting.auto.trials import Search, Trial
from mklgui.forecasting.framing import Framing
from mklgui.forecasting.method import Choice, Method, Predictor
from mklgui.forecasting.methods.ensemble import GaussianMachine
from mklgui.forecasting.methods.equations.race import FEWEST_COORDINATES
from mklgui.forecasting.methods.kernel_set import KernelSet, Pairs
from mklgui.forecasting.methods.linear import Autoregression, Persistence, Seasonal
from mklgui.forecasting.methods.neighbours import Neighbours
from mklgui.forecasting.methods.prepared import Prepared
from mklgui.forecasting.methods.tuned_svr import TunedSVR
from mklgui.forecasting.record import Record
from mklgui.kernels import Linear
from mklgui.models.settings import MachineSettings


class Auto(Method):
    label = "Auto"
    keeps_best = True
    type: Literal["auto"] = "auto"
    seed: int = Field(default=0, ge=0)

    def choose(self, record: Record, monitor: Monitor) -> Choice:
        """Each report that has a better choice carries it."""
        if self.framing != Framing():
            return Prepared(framing=self.framing, method=Auto(seed=self.seed)).choose(record, monitor)
        if record.inputs.size:
            return inputs.choose(record, self.seed, monitor, self._search)
        return self._search(record, monitor)

    def _search(self, record: Record, monitor: Monitor) -> Choice:
        monitor.report("Trying the baselines", 0.0)
        search = Search(record, self.seed, monitor.child())
        stages = deterministic.stages(search)
        baselines, first_look = side_by_side(
            partial(_baselines, search, Persistence, Seasonal, Autoregression), lambda: next(stages)
        )
        # Where events are rare, even an exact baseline may not lead clearly, since most runs hold none.
        for trial in best_baseline(search, baselines), *baselines:
            if trial.runs.errors().nrmse.max() <= constants.EXACT_BASELINE:
                monitor.report("Done", 0.9, Choice(trial.method))
                return Choice(trial.method)

        stage, fraction, trials = first_look
        pool, found = Candidates(search), min(trials, key=search.loss)
        search.shorten_runs(found)

        def chosen() -> Method:
            return pool.choice(best_baseline(search, baselines), found)

        first_few, others = stochastic.candidates(search)
        if not stochastic.is_clean(search, found):
            monitor.report("Trying machines for noisy data", fraction)
            pool.add(first_few)
        monitor.report(stage, fraction, Choice(chosen()))
        if follows_rule := stochastic.may_follow_a_rule(pool, found):
            for stage, fraction, made in stages:
                trials += made
                earlier, found = found, min(trials, key=search.loss)
                better = found is not earlier and pool.is_outrun_by(found)
                monitor.report(stage, fraction, Choice(chosen()) if better else None)
        if not pool.is_outrun_by(found):
            monitor.report("Pooling the best", 0.85 if follows_rule else 0.4)
            pool.add(others)
            pool.admit(found)

        if not pool.trials:
            baselines += _baselines(search, Neighbours)
            lead = gains(search, best_baseline(search, baselines), found).mean()
            if lead < constants.SAFE_LEAD and record.channels == 1:
                monitor.report("Trying a tuned SVR", 0.9)
                baselines += _baselines(search, TunedSVR)
        method = chosen()
        return Choice(method, _kernel_set(search, trials), _equations(search, trials, method))


def _baselines(search: Search, *kinds: type[Method]) -> list[Trial]:
    def attempt(kind: type[Method]) -> Trial:
        method = kind(framing=Framing(recent=search.framing.recent))
        return search.judge(method.choose(search.record, search.monitor).method)

    return search.map(attempt, kinds)


def _kernel_set(search: Search, trials: Sequence[Trial]) -> KernelSet | None:
    """An MKL-SVR on the window of the best Gaussian process, with a kernel for each that shares it."""
    ranked = (machine for trial in sorted(trials, key=search.loss) for machine in trial.machines)
    processes = [machine for machine in dict.fromkeys(ranked) if isinstance(machine, GaussianMachine)]
    if not processes:
        return None
    leader = processes[0]
    window = leader.lags, leader.delay
    kernels = [
        each.kernel.replace(mirrored=False) for each in processes if (each.lags, each.delay) == window
    ][:3]
    # The ridge is about the one-step error's variance, which is what the tube should leave free.
    tube = float(f"{np.clip(0.5 * np.sqrt(leader.ridge), 1e-5, 0.1):.2g}")
    price = float(f"{np.clip(0.3 / tube, 1, 1e4):.2g}")
    return KernelSet(
        embedding=Embedding(dimension=leader.lags, delay=leader.delay * search.framing.stride),
        pairs=Pairs(count=1000),
        machine=MachineSettings(scaling="standard", C=price, epsilon=tube).replace(
            kernels=(*kernels, Linear())
        ),
    )


def _equations(search: Search, trials: Sequence[Trial], best: Method) -> Predictor | None:
    others = [trial for trial in trials if not trial.machines and trial.method is not best]
    if not others or search.record.channels < FEWEST_COORDINATES:
        return None
    return others[0].method.fit_as_it_is(search.record, search.monitor)
