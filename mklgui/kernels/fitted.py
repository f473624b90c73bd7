"""A kernel made ready for one training set: drawn into its domain, repaired if indefinite, and normalised."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import repeat
from typing import Any, Literal

import numpy as np

from mklgui.core.arrays import Floats, StoredFloats
from mklgui.core.errors import Refusal
from mklgui.core.spec import Spec
from mklgui.kernels.base import Kernel
from mklgui.kernels.catalogue import AnyKernel
from mklgui.kernels.edge import REACH, continued, outside
from mklgui.kernels.inspection import ROUNDING, spread_rows
from mklgui.kernels.pairs import MatchedPairs, PointPairs

Normalization = Literal["trace", "cosine", "none"]

# Scaling leaves the extreme training values within rounding of a bound, on either side of it.
_SLACK = 1e-9
_LANDMARKS = 400
_WORTH_REMEMBERING = range(64, 3000)


class FittedKernel(Spec):
    kernel: AnyKernel
    normalization: Normalization = "none"
    scale: float = 1.0
    training_box: StoredFloats | None = None
    """The centre and half-width of each input's training range, where that range serves as the domain."""
    landmarks: StoredFloats | None = None
    projection: StoredFloats | None = None
    """Takes an indefinite kernel's values at the landmarks to the features of its positive part."""
    notes: tuple[str, ...] = ()

    def __call__(self, X: Floats, Z: Floats | None = None) -> Floats:
        matrix: Floats = gram_matrices([self], X, Z)[0]
        return matrix

    def diagonal(self, X: Floats) -> Floats:
        plain = self._plain_diagonal(self.kernel.points(X))
        return (plain > 0).astype(float) if self.normalization == "cosine" else plain * self.scale

    def outside_domain(self, X: Floats) -> int:
        """How many rows the edge rule applies to."""
        if self.training_box is None:
            return self.kernel.outside_domain(X)
        return int(outside(self._drawn_in(self.kernel.points(X)), REACH + _SLACK).sum())

    def write(self, pairs: PointPairs, out: Floats) -> None:
        """Put the normalised matrix in `out`. The points are already divided by the kernel's widths."""
        if self.normalization == "cosine":
            np.multiply(self._plain(pairs), self._inverse_lengths(pairs.X)[:, None], out=out)
            out *= self._inverse_lengths(pairs.Z)
        else:
            np.multiply(self._plain(pairs), self.scale, out=out)

    def times(self, pairs: PointPairs, values: Floats) -> Floats:
        """That matrix times a vector."""
        if self.normalization != "cosine":
            return np.asarray(self._plain(pairs).dot(values) * self.scale)
        sums: Floats = self._plain(pairs).dot(values * self._inverse_lengths(pairs.Z))
        return sums * self._inverse_lengths(pairs.X)

    def _plain(self, pairs: PointPairs) -> Floats:
        if self.training_box is None:
            return continued(self.kernel.of, pairs) if self.kernel.bounded_domain else self.kernel.of(pairs)
        X = self._drawn_in(pairs.X)
        drawn_in = type(pairs)(X, X if pairs.Z is pairs.X else self._drawn_in(pairs.Z))
        return continued(
            self.kernel.of if self.landmarks is None else self._repaired, drawn_in, REACH + _SLACK
        )

    def _plain_diagonal(self, points: Floats) -> Floats:
        return self._plain(MatchedPairs(points, points))

    def _inverse_lengths(self, points: Floats) -> Floats:
        # The linear kernel's origin has no direction, so it is given no likeness to anything.
        lengths = np.sqrt(self._plain_diagonal(points))
        inverse: Floats = np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0)
        return inverse

    def _drawn_in(self, points: Floats) -> Floats:
        assert self.training_box is not None
        drawn_in: Floats = (points - self.training_box[0]) * (REACH / self.training_box[1])
        return drawn_in

    def _repaired(self, drawn_in: PointPairs) -> Floats:
        return drawn_in.dot(
            lambda X: (
                _remembered_features(self, X.tobytes(), len(X))
                if len(X) in _WORTH_REMEMBERING
                else self._features(X)
            )
        )

    def _features(self, drawn_in: Floats) -> Floats:
        box, landmarks, projection = self.training_box, self.landmarks, self.projection
        assert box is not None
        assert landmarks is not None
        assert projection is not None
        return self.kernel.of(PointPairs(box[0] + drawn_in * (box[1] / REACH), landmarks)) @ projection


@lru_cache(maxsize=8)
def _remembered_features(fitted: FittedKernel, points: bytes, rows: int) -> Floats:
    """A free run asks for the features of the same support vectors at every step."""
    return fitted._features(np.frombuffer(points).reshape(rows, -1))


def fit_kernel(kernel: Kernel, X: Floats, normalization: Normalization = "trace") -> FittedKernel:
    points = kernel.points(X)
    fields: dict[str, Any] = {"kernel": kernel, "normalization": normalization}
    if not kernel.positive_semidefinite:
        fields |= _repair(kernel, points)
    elif kernel.bounded_domain:
        fields |= _draw_in(points)
    fitted = FittedKernel(**fields)
    with np.errstate(over="ignore", invalid="ignore"):
        mean = float(fitted._plain_diagonal(points).mean())
    if not np.isfinite(mean):
        raise Refusal(f"{kernel.describe()} overflows on these inputs. Scale them or lower it.", "kernels")
    if normalization == "trace" and mean > np.finfo(float).tiny:
        return fitted.model_copy(update={"scale": 1 / mean})
    return fitted


def gram_matrices(kernels: Sequence[FittedKernel], X: Floats, Z: Floats | None = None) -> Floats:
    """One matrix for each kernel."""
    Z = X if Z is None else Z
    matrices = np.empty((len(kernels), len(X), len(Z)))
    for fitted, pairs, matrix in zip(kernels, _pairs(kernels, X, Z), matrices, strict=True):
        fitted.write(pairs, matrix)
    return matrices


def gram_products(kernels: Sequence[FittedKernel], X: Floats, Z: Floats, values: Floats) -> Floats:
    """`gram_matrices(kernels, X, Z) @ values`, without storing or scaling the matrices."""
    return np.array(list(map(FittedKernel.times, kernels, _pairs(kernels, X, Z), repeat(values))))


def _pairs(kernels: Sequence[FittedKernel], X: Floats, Z: Floats) -> Iterator[PointPairs]:
    """As each kernel sees them. Those with the same metric share distances and inner products."""
    shared: dict[object, PointPairs] = {}
    for fitted in kernels:
        if (metric := fitted.kernel.view) not in shared:
            left = fitted.kernel.points(X)
            shared[metric] = PointPairs(left, left if Z is X else fitted.kernel.points(Z))
        yield shared[metric]


def _box(points: Floats) -> Floats:
    low, high = points.min(axis=0), points.max(axis=0)
    return np.array([(low + high) / 2, np.where(high > low, (high - low) / 2, 1)])


def _draw_in(points: Floats) -> dict[str, Any]:
    count = int(outside(points, 1 - _SLACK).sum())
    if not count:
        return {}
    note = (
        f"{count} of {len(points)} training points lay at or beyond the edge of the Chebyshev kernels' "
        f"domain, so they see each input's training range as ±{REACH}."
    )
    return {"training_box": _box(points), "notes": (note,)}


def _repair(kernel: Kernel, points: Floats) -> dict[str, Any]:
    """Keep the positive part of the spectrum, as features that new points get in the same way."""
    landmarks = spread_rows(points, _LANDMARKS)
    values, vectors = np.linalg.eigh(kernel.on(PointPairs(landmarks, landmarks)))
    size = np.abs(values)
    kept = values > ROUNDING * size.max()
    removed = size[values < 0].sum() / (size.sum() or 1)
    note = (
        f"{kernel.describe()} is not positive semidefinite, so it was repaired for training and prediction "
        f"alike: its negative eigenvalues, {100 * removed:.2g}% of the spectrum, were set to zero."
    )
    projection = vectors[:, kept] / np.sqrt(values[kept])
    # The features are only pinned down among the training points, so the edge rule takes over beyond them.
    return {"training_box": _box(points), "landmarks": landmarks, "projection": projection, "notes": (note,)}
