"""The shape of the attractor: its correlation dimension, and when the orbit returns to itself."""

import numpy as np
from numpy.typing import NDArray

from mklgui.core.arrays import Floats, StoredFloats
from mklgui.core.monitor import Monitor
from mklgui.core.spec import Spec
from mklgui.dynamics.neighbours import complete_rows, sample, unfolded

HIGHEST_DIMENSION = 8
FEWEST_CLOSE_PAIRS = 100
RECURRENCE_RATE = 0.05


class CorrelationSums(Spec):
    """Grassberger and Procaccia's sums: the share of pairs closer than r grows as r to the dimension."""

    shares: StoredFloats
    radii: StoredFloats
    """For embedding dimensions 1, 2, …, the distance in standard deviations that holds each share."""

    @property
    def slopes(self) -> Floats:
        return np.array([np.polyfit(np.log(radii), np.log(self.shares), 1)[0] for radii in self.radii])

    @property
    def plateau(self) -> int | None:
        """The first of three embedding dimensions with about the same slope. Noise fills every dimension."""
        slopes = self.slopes
        # The sums of a few repeated points climb in stairs, and have no slope to speak of.
        straight = [np.corrcoef(np.log(radii), np.log(self.shares))[0, 1] > 0.995 for radii in self.radii]
        for first in range(1, len(slopes) - 2):
            level = slopes[first : first + 3]
            settled = np.ptp(level) < 0.08 * max(1.0, level.mean()) and level.mean() < first + 0.7
            if settled and straight[first]:
                return first + 1
        return None

    @property
    def dimension(self) -> float | None:
        first = self.plateau
        return None if first is None else float(self.slopes[first - 1 : first + 2].mean())

    @property
    def interval(self) -> tuple[float, float] | None:
        """The least and greatest slope on the plateau, over the smaller and the larger distances."""
        if (first := self.plateau) is None:
            return None
        shares, middle = np.log(self.shares), len(self.shares) // 2
        slopes = [
            float(np.polyfit(np.log(radii[half]), shares[half], 1)[0])
            for radii in self.radii[first - 1 : first + 2]
            for half in (slice(middle + 1), slice(middle - 1, None))
        ]
        return min(slopes), max(slopes)


def correlation_sums(
    values: Floats, delay: int, random: np.random.Generator, monitor: Monitor
) -> CorrelationSums | None:
    """None where there are too few pairs to span a tenfold range of shares."""
    vectors = unfolded(values, HIGHEST_DIMENSION, delay)
    rows = complete_rows(vectors)
    own, others = sample(rows, 600, random), sample(rows, 3000, random)
    squares = np.where(np.abs(own[:, None] - others) > 4 * delay, 0, np.inf).astype(np.float32)
    pairs = int(np.isfinite(squares).sum())
    if pairs < 500 * FEWEST_CLOSE_PAIRS:
        return None
    counts = np.geomspace(max(FEWEST_CLOSE_PAIRS, pairs // 2000), pairs // 50, 12).astype(np.int64)
    radii = []
    for coordinate in vectors.T:
        monitor.check()
        squares += np.square((coordinate[own, None] - coordinate[others]).astype(np.float32))
        closest = np.sort(np.partition(squares, counts[-1], axis=None)[: counts[-1]])
        radii.append(np.sqrt(closest[counts - 1]))
    return CorrelationSums(shares=counts / pairs, radii=np.array(radii))


class Recurrences(Spec):
    """A stretch of the orbit, from `first_row` on with `stride` steps between points."""

    points: StoredFloats
    first_row: int
    stride: int

    def matrix(self) -> NDArray[np.bool_]:
        """Which pairs of points are among the closest twentieth. Nothing recurs in a gap."""
        squares = sum(np.subtract.outer(coordinate, coordinate) ** 2 for coordinate in self.points.T)
        return np.asarray(squares <= np.nanquantile(squares, RECURRENCE_RATE))


def recurrences(
    values: Floats, dimension: int, delay: int, first_row: int, stride: int
) -> Recurrences | None:
    vectors = unfolded(values, dimension, delay)
    rows = complete_rows(vectors)
    if len(rows) < 2:
        return None
    start = int(rows[0])
    points = vectors[start : start + (200 if delay == 1 else 500)]
    return Recurrences(points=points, first_row=first_row + start * stride, stride=stride)
