"""The stages of the search for a rule that the series follows.

They have fixed sizes, so the search is bounded by work and never by the clock.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from mklgui.forecasting.auto import constants
from mklgui.forecasting.auto.exact import exact_stages
from mklgui.forecasting.auto.machines import chebyshev_machines, tuned
from mklgui.forecasting.auto.noisy import noisy_stages
from mklgui.forecasting.auto.pilot import pilot
from mklgui.forecasting.auto.trials import Search, Stage, Trial
from mklgui.forecasting.methods.ensemble import GaussianMachine, KernelEnsemble
from mklgui.forecasting.methods.equations.guesses import time_scale
from mklgui.forecasting.rule import USUAL_HISTORY
from mklgui.kernels import Cauchy

_SHORTEST_SPAN = 40


def stages(search: Search) -> Iterator[Stage]:
    """Machines compete on few windows each, and only the best ensemble is then given all that it can hold."""
    trials = _first_look(search)
    rival = min(trials, key=search.loss)
    yield "Trying polynomials", 0.04, trials.copy()
    best = chebyshev_machines(search, (1, 2, 3), 500)[:1]
    trials += (polynomials := [search.judge_ensemble([machine]) for _, machine in best])
    yield "Choosing the window", 0.1, polynomials
    if any(cost < constants.ROUNDING_COST for cost, _ in best):
        return
    findings = pilot(search)
    if findings.cost > constants.PRECISE_COST:
        trials += (made := _far_back(search, rival))
        yield "Reaching further back", 0.15, made
    for stage in (
        noisy_stages(search, findings) if findings.noisy else exact_stages(search, findings, polynomials)
    ):
        trials += stage[2]
        yield stage
    # With noise, more windows gain too little to catch up with equations.
    if min(trials, key=search.loss).machines or not findings.noisy:
        yield from _grown(search, min((trial for trial in trials if trial.machines), key=search.loss))


def _grown(search: Search, best: Trial) -> Iterator[Stage]:
    if len(search.framed) > 1.2 * constants.RACING_WINDOWS and search.loss(best) > constants.ROUNDING_LOSS:
        method = KernelEnsemble.model_validate(best.method).with_windows(GaussianMachine().windows)
        grown = replace(search.judge(method, best.optimism, search.steps), machines=method.members)
        yield "Comparing with the baselines", 0.88, [grown]


def _first_look(search: Search) -> list[Trial]:
    machines = [search.machine(lags, Cauchy.unit()) for lags in sorted(set(search.windows(4, (1, 3))))]
    return search.map(partial(_sketched, search), machines)


def _sketched(search: Search, machine: GaussianMachine) -> Trial:
    return search.judge_ensemble([tuned(search, machine.replace(windows=600), 3, rows=300)])


def _far_back(search: Search, rival: Trial) -> list[Trial]:
    """Lags set apart, so that a window spans several cycles. One-step errors cannot tell when that helps."""
    record, framing = search.framed, search.framing
    lengths = record.lengths[record.lengths > 0]
    span = int(min(USUAL_HISTORY // framing.stride - framing.difference, np.median(lengths) / 4))
    if span < _SHORTEST_SPAN or time_scale(record.values) < constants.SMOOTH_ROWS:
        return []

    def machine(lags: int) -> GaussianMachine:
        delay = max(span // lags, 2)
        lags = min((span - 1) // delay + 1, search.most_lags)
        return search.machine(lags, Cauchy.unit()).replace(delay=delay, ridge=1e-4)

    if search.loss(_sketched(search, machine(20))) > search.loss(rival) - constants.FAR_BACK_GAIN:
        return []
    machines = search.map(lambda each: tuned(search, each, 6), dict.fromkeys(map(machine, (14, 25, 50))))
    singles = search.map(search.judge_ensemble, [[each] for each in machines])
    return [*singles, search.judge_ensemble(machines)]
