"""Candidates for a series that follows a rule, and was measured with noise."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, cycle

import numpy as np

from mklgui.core.arrays import Integers
from mklgui.core.thread_pool import side_by_side
from mklgui.forecasting.auto import constants
from mklgui.forecasting.auto.machines import Shape, fitted_equations, tuned
from mklgui.forecasting.auto.pilot import Findings, clean
from mklgui.forecasting.auto.trials import Search, Stage, Trial
from mklgui.forecasting.methods.ensemble import KernelEnsemble, NoiseFilter
from mklgui.forecasting.methods.ensemble.cleaning import Cleaning
from mklgui.forecasting.methods.ensemble.method import JITTER
from mklgui.forecasting.methods.ensemble.rule import Combination
from mklgui.kernels import Cauchy, Gaussian

_FILTERED_TEAMS: tuple[tuple[int, Combination], ...] = (2, "mean"), (3, "mean"), (3, "median")


def noisy_stages(search: Search, findings: Findings) -> Iterator[Stage]:
    """Machines fitted to the cleaned series, beside ones that take long windows of it as it is."""
    yield "Removing noise", 0.2, []
    record = search.framed
    rows = record.rows_after(max(search.windows(findings.lags, (1.6,))))
    rows = record.latest(rows, min(constants.TUNING_ROWS, constants.MOST_COUPLED // record.channels))
    few = record.latest(rows, constants.RACING_ROWS)
    cleanings, equations = side_by_side(
        partial(_cleanings, search, findings, few), partial(fitted_equations, search, findings)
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
        return search.judge_ensemble([tuned(search, findings.machine(search, *shape), 4)])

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
