"""The search itself. Its stages have fixed sizes, so it is bounded by work and never by the clock."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.forecasting.automatic.chebyshev import ChebyshevFit
from mklgui.forecasting.automatic.design import CAUCHY, GAUSSIAN, Design, Shape
from mklgui.forecasting.automatic.fitting import Candidate, fit_exactly, fit_shaken
from mklgui.forecasting.automatic.learning import Learned, learn
from mklgui.forecasting.automatic.scouting import Findings, clean, scout
from mklgui.forecasting.automatic.workshop import FITTING_ROWS, LEARNING_ROWS, Trial, Workshop

_MOST_MEMBERS = 6
_MOST_CHEBYSHEV_INPUTS = 8
_ROUNDING_COST = -30.0
"""A fit with errors this small, about 1e-13, leaves nothing to search for."""

Stage = tuple[str, float, list[Trial]]
"""What comes next, the share of the work done, and the trials just made."""


def search(shop: Workshop, zero: Floats) -> Iterator[Stage]:
    yield "Trying polynomials", 0.04, _first_look(shop)
    fits = _chebyshev(shop, (1, 2, 3), 500)[:1]
    polynomials = [shop.judge([fit.candidate(shop.folds, shop.seed)]) for fit in fits]
    yield "Choosing the window", 0.1, polynomials
    if any(fit.cost < _ROUNDING_COST for fit in fits):
        return
    findings = scout(shop, zero)
    if findings.noisy:
        yield from _noisy(shop, findings)
    else:
        yield from _exact(shop, findings, polynomials)


def _first_look(shop: Workshop) -> list[Trial]:
    def attempt(lags: int) -> Trial:
        design = shop.design(lags, CAUCHY).replace(ridge=1e-6)
        learned = learn(shop.values, shop.rows(lags)[-300:], design, 3, shop.monitor)
        return shop.judge(
            [fit_exactly(shop.values, shop.rows(lags)[-600:], learned.design, shop.folds, shop.seed)]
        )

    return shop.map(attempt, sorted(set(shop.ladder(4, (1, 3)))))


def _chebyshev(
    shop: Workshop, lengths: Iterable[int], size: int, ratio: bool = False, mirror: Floats | None = None
) -> list[ChebyshevFit]:
    """A fit of up to `size` features for each window that the series allows, most precise first."""

    def measure(lags: int) -> ChebyshevFit:
        rows = shop.varied_rows(shop.design(lags, GAUSSIAN), 1500)
        return ChebyshevFit(shop.values, rows, lags, size, ratio, mirror)

    most = min(shop.most_lags, _MOST_CHEBYSHEV_INPUTS // shop.values.shape[1])
    fits = shop.map(measure, [lags for lags in lengths if lags <= most])
    return sorted(fits, key=lambda fit: fit.cost + 0.1 * fit.lags)


def _exact(shop: Workshop, findings: Findings, polynomials: list[Trial]) -> Iterator[Stage]:
    """Each window gives three machines: with set widths, with a learned width per lag, and with mixed lags.

    In that order they grow more precise and less steady, and fusing them gets the best of both.
    """

    def develop(choice: tuple[int, Shape]) -> list[Design]:
        design = findings.design(shop, *choice)
        rows = shop.rows(design.lags)[-LEARNING_ROWS:]
        widths = learn(shop.values, rows, design, 6, shop.monitor).design
        mixed = learn(shop.values, rows, widths, 14, shop.monitor, rotating=True).design
        return [design.replace(ridge=widths.ridge), widths, mixed]

    first, second = findings.shapes[:2]
    lengths = shop.ladder(findings.lags, (1, 1.4, 1.9, 2.6))
    choices = list(dict.fromkeys(zip(lengths, (first, first, second, first), strict=True)))
    yield "Learning kernel widths", 0.25, []
    designs = [design for family in shop.map(develop, choices) for design in family]
    yield "Running held-out forecasts", 0.6, []
    singles = shop.map(lambda design: shop.judge([shop.fit(design)]), designs)
    yield "Joining the best machines", 0.7, singles

    steady, per_lag, mixed = (_ranked(shop, singles[kind::3]) for kind in range(3))
    kernels = [mixed[0], per_lag[0], steady[0]]
    teams = [
        [*mixed[:3], *per_lag[:2], *steady[:1]],
        [*mixed[:1], *per_lag[:2], *steady[:3]],
        _ranked(shop, singles + polynomials)[:4],
    ]
    single = shop.values.shape[1] == 1
    fits = _chebyshev(shop, (3, 4, 5, 6, 8) if single else (1, 2, 3, 4), 760, single, findings.mirror)
    fits = [fit for fit in fits[:4] if fit.cost < findings.cost + 2]
    if precise := shop.map(lambda fit: fit.candidate(shop.folds, shop.seed), fits):
        teams += [[*precise[:1], *kernels], [*precise[:3], *kernels], [*precise, *_ranked(shop, singles)[:1]]]
    yield "Measuring the errors", 0.9, shop.map(lambda team: shop.judge(team, "fused"), teams)


def _noisy(shop: Workshop, findings: Findings) -> Iterator[Stage]:
    """Machines fitted to the cleaned series, beside ones that take long windows of it as it is."""
    yield "Removing noise", 0.25, []
    cleaned = _cleaned(shop, findings)
    assert cleaned.noise is not None
    shake = 0.25 * np.sqrt(cleaned.noise)
    ridge = 0.03 * float(np.mean(shake**2))

    def shaken(design: Design) -> Trial:
        rows = shop.rows(design.lags)[-FITTING_ROWS // shop.values.shape[1] :]
        candidate = fit_shaken(cleaned.cleaned, rows, design, shake, shop.folds, shop.seed)
        return shop.judge([candidate], noise=cleaned.noise)

    designs = [cleaned.design.replace(ridge=cleaned.design.ridge + ridge / cleaned.amplitude)]
    for lags in sorted(set(shop.ladder(cleaned.design.lags, (1, 1.5, 2.2, 3.2)))):
        for shape, reach in (GAUSSIAN, 1.2), (CAUCHY, 1.2), (CAUCHY, 2.4):
            design = findings.design(shop, lags, shape, reach)
            designs.append(
                design.replace(linear=lags, ridge=ridge + cleaned.design.ridge * cleaned.amplitude)
            )
    yield "Running held-out forecasts", 0.5, []
    filtered = shop.map(shaken, designs)
    yield "Trying long windows", 0.7, filtered

    def as_it_is(choice: tuple[int, Shape]) -> Trial:
        design = findings.design(shop, *choice)
        learned = learn(shop.values, shop.rows(design.lags)[-LEARNING_ROWS:], design, 4, shop.monitor)
        return shop.judge([shop.fit(learned.design)])

    lengths = sorted({findings.lags, *shop.ladder(30, (1, 1.5))})
    plain = shop.map(as_it_is, [(lags, shape) for lags in lengths for shape in (GAUSSIAN, CAUCHY)])
    yield "Joining the best machines", 0.85, plain
    teams = [(_ranked(shop, filtered)[:count], cleaned.noise) for count in (2, 4, _MOST_MEMBERS)]
    teams += [(_ranked(shop, plain)[:count], None) for count in (3, 5)]
    yield "Measuring the errors", 0.93, shop.map(lambda team: shop.judge(team[0], "mean", team[1]), teams)


def _cleaned(shop: Workshop, findings: Findings) -> Learned:
    def attempt(choice: tuple[int, Shape]) -> Learned:
        return clean(shop, rows[-LEARNING_ROWS:], findings.design(shop, *choice, reach=0.8), 11)[1]

    rows = shop.rows(findings.lags)
    lengths = sorted(set(shop.ladder(findings.lags, (0.45, 1))))
    fits = shop.map(attempt, [(lags, shape) for lags in lengths for shape in findings.shapes[:2]])
    best = min(fits, key=lambda fit: fit.cost)
    if len(rows) * shop.values.shape[1] > LEARNING_ROWS:
        rows = rows[-FITTING_ROWS // shop.values.shape[1] :]
        for _ in range(3):
            assert best.noise is not None
            best = learn(
                shop.values, rows, best.design, 0, shop.monitor, start=best, noise=best.noise / best.amplitude
            )
    return best


def _ranked(shop: Workshop, singles: Sequence[Trial]) -> list[Candidate]:
    return [trial.candidates[0] for trial in sorted(singles, key=shop.loss)]
