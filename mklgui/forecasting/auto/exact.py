"""Candidates for a series that follows a rule, and was measured without noise."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

from mklgui.core.thread_pool import side_by_side
from mklgui.forecasting.auto import constants
from mklgui.forecasting.auto.machines import Shape, chebyshev_machines, fitted_equations, tuned
from mklgui.forecasting.auto.pilot import Findings
from mklgui.forecasting.auto.trials import Search, Stage, Trial
from mklgui.forecasting.methods.ensemble import ChebyshevMachine
from mklgui.forecasting.methods.equations.race import FEWEST_COORDINATES


def exact_stages(search: Search, findings: Findings, polynomials: list[Trial]) -> Iterator[Stage]:
    """Each window gives three machines: with set widths, with a learned width per lag, and with mixed lags.

    In that order they grow more precise and less steady, and fusing them gets the best of both.
    """

    def family(shape: Shape) -> list[Trial]:
        machine = findings.machine(search, *shape)
        widths = tuned(search, machine, 6)
        mixed, plain = side_by_side(
            lambda: search.judge_ensemble([tuned(search, widths, 14, mixing=True)]),
            lambda: search.map(search.judge_ensemble, [[machine.replace(ridge=widths.ridge)], [widths]]),
        )
        return [*plain, mixed]

    first, second = findings.kernels[:2]
    lengths = search.windows(findings.lags, (1.4, 2.6, 1.9, 1))
    likeliest, *others = dict.fromkeys(zip(lengths, (first, first, second, first), strict=True))

    def the_rest() -> tuple[list[ChebyshevMachine], bool, list[Trial], list[list[Trial]]]:
        single = search.framed.channels == 1
        windows = (3, 4, 5, 6, 8) if single else (1, 2, 3, 4)
        fits = chebyshev_machines(search, windows, 760, single, findings.centre)[:4]
        precise = [machine for cost, machine in fits if cost < findings.cost + constants.CHEBYSHEV_HOPELESS]
        far_ahead = any(cost < findings.cost - constants.FAR_AHEAD for cost, _ in fits)
        # Equations in the data's own coordinates are quick to find, and worth showing even where they lose.
        wanted = not far_ahead or search.framed.channels >= FEWEST_COORDINATES
        families, equations = side_by_side(
            lambda: search.map(family, others[: 0 if far_ahead else None]),
            partial(fitted_equations, search, findings) if wanted else list[Trial],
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
