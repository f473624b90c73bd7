"""The search itself. Its stages have fixed sizes, so it is bounded by work and never by the clock."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from operator import call

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.forecasting.automatic.chebyshev import ChebyshevFit
from mklgui.forecasting.automatic.design import CAUCHY, GAUSSIAN, Design, Shape
from mklgui.forecasting.automatic.fitting import Candidate, fit_exactly, fit_shaken
from mklgui.forecasting.automatic.hidden.discovery import find_flow
from mklgui.forecasting.automatic.learning import Learned, learn
from mklgui.forecasting.automatic.scouting import MOST_COUPLED, Findings, clean, scout
from mklgui.forecasting.automatic.workshop import FITTING_ROWS, LEARNING_ROWS, Trial, Workshop

_MOST_CHEBYSHEV_INPUTS = 8
_FAR_AHEAD = 5.0
"""Where Chebyshev fits lead by this much, the other kernels only steady them, and a few will do."""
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

    yield "Trying Chebyshev ratios", 0.2, []
    single = shop.values.shape[1] == 1
    fits = _chebyshev(shop, (3, 4, 5, 6, 8) if single else (1, 2, 3, 4), 760, single, findings.mirror)
    fits = [fit for fit in fits[:4] if fit.cost < findings.cost + 2]
    precise = shop.map(lambda fit: fit.candidate(shop.folds, shop.seed), fits)

    first, second = findings.shapes[:2]
    lengths = shop.ladder(findings.lags, (1.4, 2.6, 1.9, 1))
    choices = list(dict.fromkeys(zip(lengths, (first, first, second, first), strict=True)))
    far_ahead = any(fit.cost < findings.cost - _FAR_AHEAD for fit in fits)
    flow = None if far_ahead else shop.start(partial(find_flow, shop, findings.error))
    choices, count = (choices[:2], LEARNING_ROWS) if far_ahead else (choices, FITTING_ROWS)
    yield "Learning kernel widths", 0.3, []
    designs = [design for family in shop.map(develop, choices) for design in family]
    yield "Running held-out forecasts", 0.6, []
    singles = shop.map(lambda design: shop.judge([shop.fit(design, count)]), designs)
    yield "Joining the best machines", 0.7, singles

    steady, per_lag, mixed = (_ranked(shop, singles[kind::3]) for kind in range(3))
    kernels = [mixed[0], per_lag[0], steady[0]]
    teams = [
        [*mixed[:3], *per_lag[:2], *steady[:1]],
        [*mixed[:1], *per_lag[:2], *steady[:3]],
        _ranked(shop, singles + polynomials)[:4],
    ]
    if far_ahead:
        teams = teams[:1]
    if precise:
        teams += [[*precise[:1], *kernels], [*precise[:3], *kernels], [*precise, *_ranked(shop, singles)[:1]]]
    fused = shop.map(lambda team: shop.judge(team, "fused"), teams)
    yield "Measuring the errors", 0.9, fused + (flow.result() if flow else [])


def _noisy(shop: Workshop, findings: Findings) -> Iterator[Stage]:
    """Machines fitted to the cleaned series, beside ones that take long windows of it as it is."""
    yield "Removing noise", 0.2, []
    flow = shop.start(partial(find_flow, shop, findings.error))
    fits = _cleaned(shop, findings)
    best = fits[0]
    assert best.noise is not None
    cleaned = np.mean([fit.cleaned for fit in fits[: _count_likely(fits)]], axis=0)
    shake = 0.1 * np.sqrt(best.noise)
    ridge = 0.03 * float(np.mean(shake**2))

    def shaken(design: Design) -> Trial:
        rows = shop.rows(design.lags)[-FITTING_ROWS // shop.values.shape[1] :]
        candidate = fit_shaken(cleaned, rows, design, shake, shop.folds, shop.seed)
        return shop.judge([candidate], cleaning=best)

    designs = [fit.design.replace(ridge=fit.design.ridge + ridge / fit.amplitude) for fit in fits]
    ridge += best.design.ridge * best.amplitude
    for lags in sorted(set(shop.ladder(best.design.lags, (1, 1.5, 2.2, 3.2)))):
        for shape in GAUSSIAN, CAUCHY:
            designs.append(findings.design(shop, lags, shape, 1.2).replace(linear=lags, ridge=ridge))
    yield "Running held-out forecasts", 0.55, []
    filtered = shop.map(shaken, designs)
    yield "Trying long windows", 0.75, filtered

    def as_it_is(choice: tuple[int, Shape]) -> Trial:
        design = findings.design(shop, *choice)
        learned = learn(shop.values, shop.rows(design.lags)[-LEARNING_ROWS:], design, 4, shop.monitor)
        return shop.judge([shop.fit(learned.design)])

    lengths = sorted({findings.lags, *shop.ladder(30, (1, 1.5))})
    plain = shop.map(as_it_is, [(lags, shape) for lags in lengths for shape in (GAUSSIAN, CAUCHY)])
    yield "Joining the best machines", 0.85, plain
    teams = [
        *(partial(shop.judge, _ranked(shop, filtered)[:3], joined, best) for joined in ("mean", "median")),
        *(partial(shop.judge, _ranked(shop, plain)[:count], "mean") for count in (3, 5)),
    ]
    yield "Measuring the errors", 0.93, shop.map(call, teams) + flow.result()


def _cleaned(shop: Workshop, findings: Findings) -> list[Learned]:
    """Fits that each clean the series, likeliest first. The likely ones cover every row to be fitted."""
    rows = shop.rows(max(shop.ladder(findings.lags, (1.6,))))

    def attempt(choice: tuple[int, Shape]) -> list[Learned]:
        widths = clean(shop, rows[-LEARNING_ROWS:], findings.design(shop, *choice, reach=0.8), 9)[1]
        return [widths, go_on(widths, rows[-min(LEARNING_ROWS, MOST_COUPLED // channels) :], 8)]

    def go_on(fit: Learned, rows: Integers, steps: int) -> Learned:
        assert fit.noise is not None
        noise = fit.noise / fit.amplitude
        return learn(
            shop.values, rows, fit.design, steps, shop.monitor, rotating=True, start=fit, noise=noise
        )

    def cover(fit: Learned) -> Learned:
        cost = fit.cost
        for _ in range(3):
            fit = go_on(fit, rows[-FITTING_ROWS // channels :], 0)
        # Costs can be compared only on the same rows.
        return replace(fit, cost=cost)

    channels, (first, second) = shop.values.shape[1], findings.shapes[:2]
    lengths = shop.ladder(findings.lags, (1.6, 1, 0.7, 0.45))
    choices = dict.fromkeys(zip(lengths, (first, second, first, second), strict=True))
    fits = sorted((fit for pair in shop.map(attempt, choices) for fit in pair), key=lambda fit: fit.cost)
    if len(rows) * channels > LEARNING_ROWS:
        likely = _count_likely(fits)
        fits[:likely] = shop.map(cover, fits[:likely])
    return fits


def _count_likely(fits: list[Learned]) -> int:
    """How many are nearly as likely as the first. The mean of their cleaned series is cleaner still."""
    return sum(fit.cost <= fits[0].cost + 0.1 for fit in fits[:6])


def _ranked(shop: Workshop, singles: Sequence[Trial]) -> list[Candidate]:
    return [trial.candidates[0] for trial in sorted(singles, key=shop.loss)]
