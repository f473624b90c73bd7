"""How quickly nearby orbits part: Rosenstein's method, with displacement along the orbit left out."""

from functools import partial

import numpy as np

from mklgui.core.arrays import Floats, Integers, StoredFloats
from mklgui.core.gaps import fill_gaps
from mklgui.core.monitor import Monitor
from mklgui.core.spec import Spec
from mklgui.dynamics.conditioning import roughness
from mklgui.dynamics.neighbours import complete_rows, nearest_pairs, sample, unfolded

EARLY_PART, LATER_PART = (0.0, 0.3), (0.1, 0.45)
"""Of the curve's rise. Further on, many pairs are too far apart to grow as small distances do."""
SMOOTH = 0.002
JUMP_RATE = 2
"""A jump is growth within the window at over this many times the rate after it."""
FINER = 16
AMPLE_RISE = 5
FEWEST_PAIRS = 20


class Divergence(Spec):
    steps: StoredFloats
    log_distance: StoredFloats
    """The mean natural logarithm of the distance between neighbours, in standard deviations."""
    window: int
    """The steps that a delay vector spans. Until then, pairs are close merely by being chosen so."""
    smooth: bool
    """Whether the series is a finely sampled flow with next to no noise."""
    chosen_range: tuple[int, int] | None = None
    """The steps to fit, where the user has chosen them."""

    def rise(self, after: float = 0) -> float:
        """How far the curve climbs beyond its level at this step."""
        later = np.interp(np.maximum(after, self.steps), self.steps, self.log_distance)
        return float(later.max() - later[0])

    def time_to(self, part: float, after: float = 0) -> float:
        """The step by which the curve has made this part of that climb."""
        steps = np.append(after, self.steps[self.steps > after])
        later = np.maximum.accumulate(np.interp(steps, self.steps, self.log_distance))
        return float(np.interp(later[0] + part * self.rise(after), later, steps))

    @property
    def onset(self) -> int:
        """Where growth by the dynamics begins. Noise that drew a pair together first shows as a jump."""
        jump, rest = self.rise() - self.rise(self.window), self.rise(self.window)
        time_for_a_third = self.time_to(1 / 3, self.window) - self.window
        return self.window if jump * time_for_a_third > JUMP_RATE * self.window * rest / 3 else 0

    @property
    def fitted_range(self) -> tuple[int, int]:
        """From the start in a clean flow. Otherwise the pairs first have to line up and clear the noise."""
        if self.chosen_range:
            return self.chosen_range
        parts = EARLY_PART if self.smooth else LATER_PART
        first, last = (round(self.time_to(part, self.onset)) for part in parts)
        return first, max(last, first + 1)

    @property
    def line(self) -> tuple[float, float]:
        """The slope per step and the intercept of the line through the fitted range."""
        return self._line(*self.fitted_range)

    @property
    def slopes(self) -> tuple[float, float]:
        """Over the two halves of the fitted range, the lower first. They differ where the curve bends."""
        first, last = self.fitted_range
        early, late = self._line(first, (first + last) / 2)[0], self._line((first + last) / 2, last)[0]
        return min(early, late), max(early, late)

    @property
    def is_plain(self) -> bool:
        """Whether the pairs of a map start very close, and part at a steady rate."""
        low, high = self.slopes
        return self.rise() > AMPLE_RISE and low > 0.85 * high and not self.smooth

    def _line(self, first: float, last: float) -> tuple[float, float]:
        steps = np.linspace(first, last, 50)
        slope, intercept = np.polyfit(steps, np.interp(steps, self.steps, self.log_distance), 1)
        return float(slope), float(intercept)

    @property
    def steadiness(self) -> float:
        """The later growth rate over the earlier: near 1 for exponential growth, low for a power law."""
        early, middle, late = (self.time_to(part, self.onset) for part in (0.1, 0.35, 0.6))
        return (middle - early) / (late - middle) if late > middle else 0.0


def divergence(
    values: Floats,
    dimension: int,
    delay: int,
    stride: int,
    resolution: float,
    random: np.random.Generator,
    monitor: Monitor,
) -> Divergence | None:
    """None where too few delay vectors are complete. Each of `values` stands for `stride` steps."""
    smooth = roughness(values) < SMOOTH
    if smooth:
        # The fit will start at step 0, so a longer shared past has to line the pairs up beforehand.
        dimension = max(dimension, 8)
    at = partial(unfolded, values, dimension, delay)
    vectors = at()
    reach = min(len(vectors) // 5, 150 * delay)
    rows = complete_rows(vectors[: len(vectors) - reach // 3])
    if len(rows) < FEWEST_PAIRS:
        return None
    own, near = nearest_pairs(vectors, rows, sample(rows, 3000, random), 4 * delay, monitor)
    strands = _Strands(values, dimension, delay, own, near) if delay > 1 else None
    # Tied values are not infinitely close. A larger floor would flatten the curve as noise does.
    floor = (resolution / 8) ** 2 / stride
    curve = {}
    for step in np.unique(np.rint(np.geomspace(1, reach + 1, 70)).astype(np.int64)) - 1:
        monitor.check()
        here = at(own + step)
        apart = strands.offsets(here, step) if strands else here - at(near + step)
        squares = np.einsum("ij,ij->i", apart, apart) / dimension
        squares = squares[squares > 0]
        if len(squares) < max(FEWEST_PAIRS, len(own) // 20):
            break
        curve[step * stride] = np.log(squares + floor).mean() / 2
    if len(curve) < 4:
        return None
    return Divergence(
        steps=np.array(list(curve), np.float64),
        log_distance=np.array(list(curve.values())),
        window=((dimension - 1) * delay + 1) * stride,
        smooth=smooth,
    )


class _Strands:
    """The neighbours of a flow, as curves between the samples.

    Two orbits that merely run slightly out of step have not diverged, and counting that lag would bias the
    slope. So each neighbour slides along its own curve to stay abreast of its partner.
    """

    def __init__(self, values: Floats, dimension: int, delay: int, own: Integers, near: Integers) -> None:
        from scipy.interpolate import make_interp_spline

        samples, times = np.arange(len(values)), np.arange((len(values) - 1) * FINER) / FINER
        fine = make_interp_spline(samples, fill_gaps(values), 5)(times)
        fine[np.isnan(np.interp(times, samples, values))] = np.nan
        self._points = partial(unfolded, fine, dimension, delay * FINER)
        self._tangents = partial(unfolded, np.gradient(fine), dimension, delay * FINER)
        self._own, self._places = own * FINER, near * FINER
        self._longest_slide = delay * FINER / 2

    def offsets(self, partners: Floats, step: int) -> Floats:
        """From each strand, `step` samples on, to its partner, at right angles to the strand."""
        for _ in range(2):
            places = self._places + step * FINER
            apart, tangents = partners - self._points(places), self._tangents(places)
            along = np.einsum("ij,ij->i", apart, tangents) / (
                np.einsum("ij,ij->i", tangents, tangents) + 1e-300
            )
            slide = np.clip(np.nan_to_num(along), -self._longest_slide, self._longest_slide)
            self._places += np.rint(slide).astype(np.int64)
        # A strand that has slid all the way to its partner's own stretch of orbit is no longer a neighbour.
        along[np.abs(self._places - self._own) < 4 * self._longest_slide] = np.nan
        return np.asarray(apart - along[:, None] * tangents)
