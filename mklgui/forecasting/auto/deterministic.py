"""Candidates for a series that follows a rule, with or without measurement noise.

The stages have fixed sizes, so the search is bounded by work and never by the clock.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, cycle

import numpy as np

from mklgui.core.arrays import Integers
from mklgui.core.errors import Refusal
from mklgui.core.thread_pool import side_by_side
from mklgui.forecasting.auto import constants
from mklgui.forecasting.auto.pilot import Findings, clean, pilot
from mklgui.forecasting.auto.trials import Search, Stage, Trial
from mklgui.forecasting.methods.ensemble import ChebyshevMachine, GaussianMachine, KernelEnsemble, NoiseFilter
from mklgui.forecasting.methods.ensemble.cleaning import Cleaning
from mklgui.forecasting.methods.ensemble.method import JITTER
from mklgui.forecasting.methods.ensemble.rule import Combination
from mklgui.forecasting.methods.equations import FittedEquations
from mklgui.forecasting.methods.equations.guesses import time_scale
from mklgui.forecasting.methods.equations.race import FEWEST_COORDINATES
from mklgui.forecasting.rule import USUAL_HISTORY
from mklgui.kernels import Cauchy, Gaussian, RadialKernel

Shape = tuple[int, RadialKernel]
"""A machine's lags and its kernel."""

_MOST_CHEBYSHEV_INPUTS = 8
_SHORTEST_SPAN = 40
_FILTERED_TEAMS: tuple[tuple[int, Combination], ...] = (2, "mean"), (3, "mean"), (3, "median")


def stages(search: Search) -> Iterator[Stage]:
    """Machines compete on few windows each, and only the best ensemble is then given all that it can hold."""
    trials = _first_look(search)
    rival = min(trials, key=search.loss)
    yield "Trying polynomials", 0.04, trials.copy()
    best = _chebyshev(search, (1, 2, 3), 500)[:1]
    trials += (polynomials := [search.judge_ensemble([machine]) for _, machine in best])
    yield "Choosing the window", 0.1, polynomials
    if any(cost < constants.ROUNDING_COST for cost, _ in best):
        return
    findings = pilot(search)
    if findings.cost > constants.PRECISE_COST:
        trials += (made := _far_back(search, rival))
        yield "Reaching further back", 0.15, made
    for stage in _noisy(search, findings) if findings.noisy else _exact(search, findings, polynomials):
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
    return search.judge_ensemble([_tuned(search, machine.replace(windows=600), 3, rows=300)])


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
    machines = search.map(lambda each: _tuned(search, each, 6), dict.fromkeys(map(machine, (14, 25, 50))))
    singles = search.map(search.judge_ensemble, [[each] for each in machines])
    return [*singles, search.judge_ensemble(machines)]


def _tuned(
    search: Search,
    machine: GaussianMachine,
    steps: int,
    rows: int = constants.TUNING_ROWS,
    mixing: bool = False,
) -> GaussianMachine:
    """This is where widths are learned: see `models/gaussian_process/evidence.py`."""
    record = search.framed
    latest = record.latest(machine.rows(record), rows)
    return machine.tuned(record, latest, steps, search.monitor, mixing=mixing)[0]


def _chebyshev(
    search: Search,
    lengths: Iterable[int],
    size: int,
    ratio: bool = False,
    centre: tuple[float, ...] | None = None,
) -> list[tuple[float, ChebyshevMachine]]:
    """A machine of up to `size` features for each window that the series allows, and its cost. Best first."""

    def measure(lags: int) -> tuple[float, ChebyshevMachine]:
        machine = ChebyshevMachine(lags=lags, windows=1500, features=size, ratio=ratio, centre=centre)
        return machine.factorised(search.framed)[0].cost, machine

    most = min(search.most_lags, _MOST_CHEBYSHEV_INPUTS // search.framed.channels)
    fits = search.map(measure, [lags for lags in lengths if lags <= most])
    return sorted(fits, key=lambda fit: fit[0] + constants.CHEBYSHEV_LAG_PRICE * fit[1].lags)


def _equations(search: Search, findings: Findings) -> list[Trial]:
    """A trial, or none if no field fits the values about as closely as a window predicts them."""
    tolerance = max(constants.EQUATIONS_MISFIT * findings.error, constants.ROUGH_FIT)
    method = FittedEquations(framing=search.framing, tolerance=tolerance)
    try:
        return [
            search.judge(method.choose(search.record, search.monitor).method, constants.EQUATIONS_OPTIMISM)
        ]
    except Refusal:
        return []


def _exact(search: Search, findings: Findings, polynomials: list[Trial]) -> Iterator[Stage]:
    """Each window gives three machines: with set widths, with a learned width per lag, and with mixed lags.

    In that order they grow more precise and less steady, and fusing them gets the best of both.
    """

    def family(shape: Shape) -> list[Trial]:
        machine = findings.machine(search, *shape)
        widths = _tuned(search, machine, 6)
        mixed, plain = side_by_side(
            lambda: search.judge_ensemble([_tuned(search, widths, 14, mixing=True)]),
            lambda: search.map(search.judge_ensemble, [[machine.replace(ridge=widths.ridge)], [widths]]),
        )
        return [*plain, mixed]

    first, second = findings.kernels[:2]
    lengths = search.windows(findings.lags, (1.4, 2.6, 1.9, 1))
    likeliest, *others = dict.fromkeys(zip(lengths, (first, first, second, first), strict=True))

    def the_rest() -> tuple[list[ChebyshevMachine], bool, list[Trial], list[list[Trial]]]:
        single = search.framed.channels == 1
        fits = _chebyshev(search, (3, 4, 5, 6, 8) if single else (1, 2, 3, 4), 760, single, findings.centre)[
            :4
        ]
        precise = [machine for cost, machine in fits if cost < findings.cost + constants.CHEBYSHEV_HOPELESS]
        far_ahead = any(cost < findings.cost - constants.FAR_AHEAD for cost, _ in fits)
        # Equations in the data's own coordinates are quick to find, and worth showing even where they lose.
        wanted = not far_ahead or search.framed.channels >= FEWEST_COORDINATES
        families, equations = side_by_side(
            lambda: search.map(family, others[: 0 if far_ahead else None]),
            partial(_equations, search, findings) if wanted else list[Trial],
        )
        return precise, far_ahead, equations, families

    yield "Learning kernel widths", 0.2, []
    singles, rest = side_by_side(partial(family, likeliest), the_rest)
    precise, far_ahead, equations, families = rest
    singles += chain(*families)
    yield "Joining the best machines", 0.65, singles

    steady, per_lag, mixed = (search.ranked(singles[kind::3]) for kind in range(3))
    teams = [[*mixed[:3], *per_lag[:2], *steady[:1]], [*mixed[:1], *per_lag[:2], *steady[:3]]]
    if precise:
        rival = [*precise, *search.ranked(singles)[:1]] if far_ahead else teams[0]
        teams = [rival, [*precise[:3], mixed[0], per_lag[0], steady[0]]]
    else:
        teams.append(search.ranked(singles + polynomials)[:4])
    fused = search.map(lambda team: search.judge_ensemble(team, "fused"), dict.fromkeys(map(tuple, teams)))
    yield "Comparing with the baselines", 0.85, fused + equations


def _noisy(search: Search, findings: Findings) -> Iterator[Stage]:
    """Machines fitted to the cleaned series, beside ones that take long windows of it as it is."""
    yield "Removing noise", 0.2, []
    record = search.framed
    rows = record.rows_after(max(search.windows(findings.lags, (1.6,))))
    rows = record.latest(rows, min(constants.TUNING_ROWS, constants.MOST_COUPLED // record.channels))
    few = record.latest(rows, constants.RACING_ROWS)
    cleanings, equations = side_by_side(
        partial(_cleanings, search, findings, few), partial(_equations, search, findings)
    )
    if equations:
        yield "Checking the equations", 0.4, []
        rivals = _filtered_singles(search, findings, cleanings[:1], (1.5, 1.5))
        if search.loss(equations[0]) < min(map(search.loss, rivals)) - constants.EQUATIONS_LEAD:
            yield "Comparing with the baselines", 0.85, rivals + equations
            return

    def finished(cleaning: Cleaning) -> Cleaning:
        return cleaning.improved(record, rows, 5, search.monitor, cleaning.machine.kernel.mixing is not None)

    def as_it_is(shape: Shape) -> Trial:
        return search.judge_ensemble([_tuned(search, findings.machine(search, *shape), 4)])

    def on_cleaned() -> list[Trial]:
        final = search.map(finished, cleanings) if len(few) < len(rows) else cleanings
        return _filtered_singles(search, findings, sorted(final, key=_cost), (1, 1, 1.5, 1.5, 2.2))

    lengths = sorted({findings.lags, *search.windows(30, (1, 1.5))})
    first, *others, last = [(lags, kind.unit()) for lags in lengths for kind in (Gaussian, Cauchy)]
    yield "Running held-out forecasts", 0.45, []
    cleaned, plain = side_by_side(on_cleaned, partial(search.map, as_it_is, [first, last]))
    leader = min(cleaned, key=search.loss)
    if equations and search.loss(equations[0]) < search.loss(leader):
        yield "Comparing with the baselines", 0.85, cleaned + equations
        return
    yield "Joining the best machines", 0.75, cleaned

    def filtered(team: tuple[int, Combination]) -> Trial:
        noise_filter = KernelEnsemble.model_validate(leader.method).filter
        return search.judge_ensemble(
            search.ranked(cleaned)[: team[0]], team[1], noise_filter, leader.optimism
        )

    def long_windows() -> list[Trial]:
        if min(map(search.loss, plain)) >= search.loss(leader) + constants.HOPELESS_WINDOWS:
            return plain
        singles = plain + search.map(as_it_is, others)
        return singles + search.map(search.judge_ensemble, [search.ranked(singles)[:n] for n in (3, 5)])

    teams, unfiltered = side_by_side(partial(search.map, filtered, _FILTERED_TEAMS), long_windows)
    yield "Comparing with the baselines", 0.85, teams + unfiltered + equations


def _filtered_singles(
    search: Search, findings: Findings, cleanings: list[Cleaning], multiples: tuple[float, ...]
) -> list[Trial]:
    """The cleanings' own machines, and others with these multiples of the likeliest one's lags."""
    best = cleanings[0]
    likely = [each for each in cleanings if _cost(each) <= _cost(best) + constants.NEARLY_AS_LIKELY]
    cleaners = tuple(each.cleaner for each in likely[: constants.MOST_CLEANERS])
    noise_filter = NoiseFilter(noise=tuple(np.sqrt(best.variances)), cleaners=cleaners)
    ridge = 0.03 * JITTER**2 * float(best.variances.mean())
    machines = [
        each.machine.replace(ridge=each.machine.ridge + ridge / each.fit.amplitude) for each in cleanings
    ]
    ridge += best.machine.ridge * best.fit.amplitude
    shapes = zip(search.windows(best.machine.lags, multiples), cycle([Cauchy.unit(), Gaussian.unit()]))
    for lags, kernel in dict.fromkeys(shapes):
        machines.append(findings.machine(search, lags, kernel, 1.2).replace(linear=lags, ridge=ridge))
    optimism = constants.CLEANING_OPTIMISM * best.fit.freedom
    return search.map(lambda each: search.judge_ensemble([each], "mean", noise_filter, optimism), machines)


def _cleanings(search: Search, findings: Findings, rows: Integers) -> list[Cleaning]:
    """The likeliest few fits that each clean these rows, best first."""

    def attempt(shape: Shape) -> list[Cleaning]:
        widths = clean(search, rows, findings.machine(search, *shape, reach=0.8), 8)[1]
        return [widths, widths.improved(search.framed, rows, 6, search.monitor, mixing=True)]

    first, second = findings.kernels[:2]
    lengths = search.windows(findings.lags, (1.6, 1, 0.7, 0.45))
    pairs = search.map(attempt, dict.fromkeys(zip(lengths, (first, second, first, second), strict=True)))
    return sorted(chain(*pairs), key=_cost)[: constants.FINAL_CLEANINGS]


def _cost(cleaning: Cleaning) -> float:
    return cleaning.fit.cost
