"""What kernel formulas are written in: distances and inner products of pairs of points."""

from collections.abc import Callable
from typing import Self

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.memory import cached_property
from mklgui.kernels.distances import squared_distances, squared_lengths


class PointPairs:
    """Every row of X with every row of Z. Kernels share the cached arrays, so they never write to them."""

    def __init__(self, X: Floats, Z: Floats) -> None:
        self.X, self.Z = X, Z

    @property
    def dimension(self) -> int:
        return int(self.X.shape[1])

    @cached_property
    def inner(self) -> Floats:
        """⟨x, z⟩"""
        return self._dot(self.X, self.Z)

    @cached_property
    def squared_distance(self) -> Floats:
        """‖x − z‖²"""
        return self._distances(self.X, self.Z)

    def dot(self, features: Callable[[Floats], Floats]) -> Floats:
        """⟨features(x), features(z)⟩, as a new array."""
        left = features(self.X)
        return self._dot(left, left if self.Z is self.X else features(self.Z))

    def coordinate(self, index: int) -> Self:
        """The same pairs, seen along one input."""
        x = self.X[:, index, None]
        return type(self)(x, x if self.Z is self.X else self.Z[:, index, None])

    _distances = staticmethod(squared_distances)

    @staticmethod
    def _dot(left: Floats, right: Floats) -> Floats:
        # Given one array twice, numpy takes a symmetric routine that is slower for thin matrices.
        return np.dot(left, (right.copy() if right is left else right).T)  # type: ignore[no-any-return]


class MatchedPairs(PointPairs):
    """Each row of X with the same row of Z, so that a kernel's one formula also gives its diagonal."""

    @staticmethod
    def _distances(X: Floats, Z: Floats) -> Floats:
        return squared_lengths(X - Z)

    @staticmethod
    def _dot(left: Floats, right: Floats) -> Floats:
        products: Floats = np.einsum("ik,ik->i", left, right)
        return products
