"""What kind of series this is, and the evidence."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from mklgui.core.arrays import Floats, with_gaps
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.core.spec import Spec
from mklgui.core.thread_pool import side_by_side
from mklgui.core.threads import one_blas_thread
from mklgui.dynamics import conditioning
from mklgui.dynamics.delay import DelayCurves, autocorrelation, find_delay
from mklgui.dynamics.divergence import Divergence, divergence
from mklgui.dynamics.exponents import Exponents, lyapunov_spectrum
from mklgui.dynamics.false_neighbours import FalseNeighbours, false_neighbours
from mklgui.dynamics.geometry import CorrelationSums, Recurrences, correlation_sums, recurrences
from mklgui.dynamics.sections import is_smooth
from mklgui.dynamics.spectrum import Spectrum, spectrum
from mklgui.dynamics.surrogates import SurrogateTest, surrogate_test
from mklgui.dynamics.verdict import FEWEST_DELAYS, WRAPS, Evidence, Verdict, judge

FEWEST_VALUES = 50
MOST_VALUES = 1_000_000
MOST_POINTS = 100_000


class Diagnosis(Spec):
    """A measure that the series is too short or too broken for is None."""

    verdict: Verdict
    reason: str
    delay_curves: DelayCurves
    false_neighbours: FalseNeighbours
    divergence: Divergence | None
    correlation_sums: CorrelationSums | None
    surrogate_test: SurrogateTest | None
    spectrum: Spectrum
    recurrences: Recurrences | None
    exponents: Exponents | None = None
    notes: tuple[str, ...] = ()

    @property
    def delay(self) -> int | None:
        return self.delay_curves.chosen

    @property
    def dimension(self) -> int | None:
        return self.false_neighbours.dimension

    @property
    def lyapunov_interval(self) -> tuple[float, float] | None:
        """At about 95%. Only the models' exponent has one, since the neighbours' has an unknown bias."""
        parting, models = self.divergence, self.exponents
        if self.verdict != "chaotic" or models is None or models.interval[0] <= 0:
            return None
        if parting is None:
            return models.interval
        # A long, straight curve is hard to mistake, whereas a smooth model fails at a jump in the rule.
        overruled = parting.is_plain and not 0.85 < models.largest / parting.line[0] < 1.15
        return None if parting.chosen_range or overruled else models.interval

    @property
    def lyapunov_per_step(self) -> float | None:
        """The models' if it is clear, or else the neighbours'. Only chaos has one."""
        if self.exponents and self.lyapunov_interval:
            return self.exponents.largest
        return self.divergence.line[0] if self.divergence and self.verdict == "chaotic" else None

    @property
    def period(self) -> float | None:
        """In steps. The full period of a periodic series, and otherwise that of the strongest peak."""
        return self.spectrum.period if self.verdict == "periodic" else self.spectrum.strongest

    def fitted_over(self, first: int, last: int) -> "Diagnosis":
        """With the exponent taken from the neighbours' curve between these steps. The verdict stays."""
        longest = int(self.divergence.steps[-1]) if self.divergence else 0
        if self.divergence is None or not 0 <= first < last <= longest:
            raise Refusal(f"The fitted range must rise, and lie within steps 0 to {longest}.")
        return self.replace(divergence=self.divergence.replace(chosen_range=(first, last)))

    @property
    def correlation_dimension(self) -> float | None:
        """Noise has none, though the slopes of a short, slow stretch of it can level off by chance."""
        sums = self.correlation_sums
        return sums.dimension if sums and self.verdict != "stochastic" else None


@one_blas_thread()
def diagnose(
    values: ArrayLike,
    monitor: Monitor | None = None,
    seed: int = 0,
    others: ArrayLike | None = None,
    starts: Sequence[int] = (),
) -> Diagnosis:
    """Diagnose one evenly sampled series, in which NaN marks a gap.

    `others` are further coordinates of the same system, row for row. Only the fitted models use them.
    `starts` are the rows at which separate recordings begin.
    """
    monitor = monitor or Monitor()
    notes: list[str] = []
    monitor.report("Preparing", 0.0)
    first_row, series = _checked(values, notes)
    if joins := [row - first_row for row in starts if 0 < row - first_row < len(series)]:
        series[joins] = np.nan
        notes.append(f"The {len(joins) + 1} recordings were examined together, with a gap at each join.")
    if others is not None:
        if len(others := with_gaps(others)) != np.size(values):
            raise Refusal(
                f"The other coordinates have {len(others):,} rows, and the series {np.size(values):,}."
            )
        others = others[first_row : first_row + len(series)]
    found = _examined(series, others, first_row, notes, seed, monitor)
    # A wrap throws neighbours apart as chaos does. Real chaos shows in the rate of turning too.
    rate = conditioning.turning_rate(series) if found.verdict == "chaotic" else None
    if rate is not None and not _is_chaotic(rate, seed, monitor.child()):
        return found.replace(verdict="inconclusive", reason=WRAPS)
    if found.verdict == "chaotic" and not found.lyapunov_interval:
        rough = "The exponent is rough: no model fits well enough, so it comes from neighbours alone."
        return found.replace(notes=(*found.notes, rough))
    return found


def _is_chaotic(values: Floats, seed: int, monitor: Monitor) -> bool:
    try:
        return _examined(_checked(values, [])[1], None, 0, [], seed, monitor).verdict == "chaotic"
    except Refusal:
        return False


def _examined(
    series: Floats, others: Floats | None, first_row: int, notes: list[str], seed: int, monitor: Monitor
) -> Diagnosis:
    random = np.random.default_rng(seed)
    series = _without_trend(series, notes)
    unevenness = conditioning.unevenness(series)
    series = _without_spikes(series, notes)

    monitor.report("Finding the delay", 0.05)
    correlation = autocorrelation(series)
    curves = find_delay(series, correlation, monitor)
    power = spectrum(series, correlation)

    stride = conditioning.oversampling(correlation, len(series))
    resolution = conditioning.resolution(series)
    tie_breaks = resolution * random.uniform(-0.25, 0.25, len(series))
    points = _thinned(series + tie_breaks, stride, notes)
    delay = max(1, min(round((curves.chosen or len(series)) / stride), len(points) // 50))
    monitor.report("Finding the dimension", 0.1)
    cyclic = power.repeating_share > 0.99 and is_smooth(points)
    unfolding = false_neighbours(
        conditioning.unlocked(points) if cyclic else points, delay, resolution, random, monitor
    )
    # Somewhat more than the least dimension: spare coordinates average out noise and undo near-crossings.
    dimension = min(8, max(3 if delay == 1 else 6, (unfolding.dimension or 3) + 1))

    monitor.report("Following neighbours", 0.2)
    parting = divergence(points, dimension, delay, stride, resolution, random, monitor)
    monitor.report("Fitting models, and testing against surrogates", 0.3)
    whole = series if others is None else np.column_stack([series, others])
    exponents, test = side_by_side(
        lambda: lyapunov_spectrum(whole, monitor),
        lambda: surrogate_test(points, dimension, delay, random, monitor.child()),
    )
    monitor.report("Measuring the attractor", 0.95)
    delays = len(series) / (curves.chosen or len(series))
    unfolds = unfolding.dimension is not None
    verdict, reason = judge(Evidence(points, delays, unevenness, unfolds, power, parting, test, exponents))
    return Diagnosis(
        verdict=verdict,
        reason=reason,
        delay_curves=curves,
        false_neighbours=unfolding,
        divergence=parting,
        correlation_sums=correlation_sums(points, delay, random, monitor)
        if delays >= FEWEST_DELAYS
        else None,
        surrogate_test=test,
        spectrum=power,
        recurrences=recurrences(points, unfolding.dimension or 3, delay, first_row, stride),
        exponents=exponents,
        notes=tuple(notes),
    )


def _checked(values: ArrayLike, notes: list[str]) -> tuple[int, Floats]:
    """The row of the first value, and the series from there to the last one."""
    series = with_gaps(values)
    if series.ndim == 0 or series.size != len(series):
        raise Refusal(f"A diagnosis takes one series, not an array of shape {series.shape}.")
    present = np.flatnonzero(np.isfinite(series))
    if len(present) and present[-1] - present[0] >= MOST_VALUES:
        present = present[present < present[0] + MOST_VALUES]
        notes.append(f"Only the first {MOST_VALUES:,} rows were examined. Crop the series to see others.")
    if len(present) < FEWEST_VALUES:
        raise Refusal(
            f"A diagnosis needs at least {FEWEST_VALUES} values, and the series has {len(present)}."
        )
    series = series.ravel()[present[0] : present[-1] + 1]
    series = np.where(np.isfinite(series), series, np.nan)
    if np.nanmin(series) == np.nanmax(series):
        raise Refusal("The series does not vary, so there is nothing to diagnose.")
    if missing := len(series) - len(present):
        notes.append(
            f"{missing:,} of {len(series):,} values are missing. Windows that touch a gap were left out; "
            "the spectrum and the surrogates bridge gaps with straight lines."
        )
    return int(present[0]), conditioning.standardised(series)


def _without_trend(series: Floats, notes: list[str]) -> Floats:
    if (trend := conditioning.trend(series)) is not None:
        rest = series - trend
        if np.nanstd(rest) < 1e-9:
            raise Refusal("The series is a smooth trend and nothing else, so there is nothing to diagnose.")
        notes.append(f"A slow trend, holding {1 - np.nanvar(rest):.0%} of the variance, was taken out first.")
        series = conditioning.standardised(rest)
    return series


def _without_spikes(series: Floats, notes: list[str]) -> Floats:
    if (compressed := conditioning.tamed(series)) is not None:
        notes.append(
            "The series has tall spikes, so it was examined on a scale that compresses them (asinh)."
        )
        series = compressed
    return series


def _thinned(series: Floats, stride: int, notes: list[str]) -> Floats:
    """The series as the neighbour searches see it: no denser and no longer than it need be."""
    points = conditioning.averaged(series, stride)
    if stride > 1:
        notes.append(
            f"Neighbouring values are much alike, so neighbours were sought among means of {stride}."
        )
    if len(points) > MOST_POINTS:
        notes.append(f"Neighbours were sought in the first {MOST_POINTS * stride:,} rows.")
    return points[:MOST_POINTS]
