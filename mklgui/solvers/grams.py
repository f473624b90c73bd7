"""Three ways to hold Gram matrices: as kernels to evaluate, as dense matrices and as low-rank factors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import numpy as np
import scipy  # Its submodules load on first use, after the window has appeared.
from numpy.typing import NDArray

from mklgui.core import cholesky
from mklgui.core.arrays import Floats, Integers
from mklgui.core.memory import cached_property
from mklgui.kernels import FittedKernel, gram_matrices
from mklgui.solvers import memory

Check = Callable[[], None]
Solve = Callable[[Floats], Floats]
"""Multiplies a vector, or each row of a matrix, by an inverse."""

# Kernels are evaluated in tiles of this many entries, which stay in the processor's cache.
TILE = 2**15


@dataclass(frozen=True)
class TrueGrams:
    """The kernels on the training rows, evaluated piece by piece as they are needed."""

    kernels: Sequence[FittedKernel]
    X: Floats
    check: Check
    averaged: bool = False
    """Whether the kernels count as one, their mean."""
    stored: Sequence[Floats] | None = None
    """Each kernel's whole matrix, if that is already at hand."""

    @property
    def count(self) -> int:
        return 1 if self.averaged else len(self.kernels)

    def only(self, kernels: Sequence[int] | Integers) -> "TrueGrams":
        if len(kernels) == self.count:
            return self
        stored = self.stored and [self.stored[index] for index in kernels]
        return replace(self, kernels=[self.kernels[index] for index in kernels], stored=stored)

    @cached_property
    def diagonals(self) -> Floats:
        return self._merged(np.array([kernel.diagonal(self.X) for kernel in self.kernels]))

    def between(self, left: Floats, right: Floats) -> Floats:
        self.check()
        return self._merged(gram_matrices(self.kernels, left, right))

    def dense(self, rows: Integers) -> "DenseGrams":
        memory.require_dense(len(rows), self.count)
        if self.stored:
            return DenseGrams(self._merged(_blocks(self.stored, rows)), self.check)
        points = self.X[rows]
        if len(rows) ** 2 <= TILE:
            return DenseGrams(self.between(points, points), self.check)
        matrices = np.empty((self.count, len(rows), len(rows)))
        for down, across in _lower_tiles(len(rows)):
            tile = self.between(points[down], points[across])
            matrices[:, across, down] = tile.transpose(0, 2, 1)
            matrices[:, down, across] = tile
        return DenseGrams(matrices, self.check)

    def times(self, dual: Floats) -> Floats:
        """K_j a for each kernel j, evaluating only the columns that count, and each pair of them once."""
        used = dual != 0
        if self.stored or np.count_nonzero(used) ** 2 <= 2 * TILE:
            return self.times_on(slice(None), dual)
        products = np.empty((self.count, len(dual)))
        products[:, used], products[:, ~used] = self.times_on_support(dual), self.times_on(~used, dual)
        return products

    def times_on(self, rows: Integers | NDArray[np.bool_] | slice, dual: Floats) -> Floats:
        """Some rows of each K_j a."""
        if self.stored:
            return self._merged(np.array([matrix[rows] @ dual for matrix in self.stored]))
        used, targets = dual != 0, self.X[rows]
        points, values = self.X[used], dual[used]
        products = np.zeros((self.count, len(targets)))
        for across in slices(len(points), 256):
            for down in slices(len(targets), TILE // len(points[across])):
                products[:, down] += values[across] @ self.between(points[across], targets[down])
        return products

    def times_on_support(self, dual: Floats) -> Floats:
        used = dual != 0
        if self.stored:
            return self.times(dual)[:, used]
        points, values = self.X[used], dual[used]
        products = np.zeros((self.count, len(values)))
        for down, across in _lower_tiles(len(values)):
            tile = self.between(points[down], points[across])
            products[:, down] += tile @ values[across]
            if down != across:
                products[:, across] += values[down] @ tile
        return products

    def _merged(self, values: Floats) -> Floats:
        return values.mean(axis=0, keepdims=True) if self.averaged else values


@dataclass(frozen=True)
class DenseGrams:
    matrices: Floats
    check: Check

    def times(self, dual: Floats) -> Floats:
        products: Floats = self.matrices.reshape(-1, len(dual)).dot(dual)
        return products.reshape(-1, len(dual))

    def mixed(self, weights: Floats, rows: Integers | None = None) -> Floats:
        """Σ weights_j K_j, or some of its rows, as a new array."""
        first, *rest = weights.nonzero()[0].tolist()
        matrix = self.matrices[first] if rows is None else self.matrices[first].take(rows, axis=0)
        mixed: Floats = np.multiply(matrix, weights[first], out=None if rows is None else matrix)
        for kernel in rest:
            matrix = self.matrices[kernel] if rows is None else self.matrices[kernel].take(rows, axis=0)
            scipy.linalg.blas.daxpy(matrix.ravel(), mixed.ravel(), a=weights[kernel])
        return mixed

    def inverse(self, weights: Floats, diagonal: Floats) -> Solve:
        """Multiplies by the inverse of Σ weights_j K_j + diag(diagonal)."""
        return inverse_of(self.mixed(weights), diagonal, self.check)

    @cached_property
    def diagonals(self) -> Floats:
        return self.matrices.diagonal(axis1=1, axis2=2).copy()


@dataclass(frozen=True)
class FactoredGrams:
    """K_j ≈ F_jᵀF_j, with the rows of every F_j stacked in `features`."""

    features: Floats
    ranks: tuple[int, ...]
    check: Check

    @cached_property
    def factors(self) -> list[Floats]:
        return [self.features[start:stop] for start, stop in pairwise([0, *accumulate(self.ranks)])]

    @cached_property
    def diagonals(self) -> Floats:
        return np.array([np.einsum("ij,ij->j", factor, factor) for factor in self.factors])

    def times(self, dual: Floats) -> Floats:
        return np.array([(factor @ dual) @ factor for factor in self.factors])

    def inverse(self, weights: Floats, diagonal: Floats) -> Solve:
        """By Woodbury's identity, so that only a matrix as large as the rank is factorised."""
        features, reciprocal = self.features, 1 / diagonal
        roots = np.sqrt(reciprocal)
        inner = np.zeros((len(features), len(features)))
        for columns in slices(len(diagonal), 4096):
            self.check()
            scaled = features[:, columns] * roots[columns]
            inner += scaled @ scaled.T
        solve_inner = inverse_of(inner, 1 / weights.repeat(self.ranks), self.check)

        def solve(right: Floats) -> Floats:
            solved: Floats = (right - solve_inner((right * reciprocal) @ features.T) @ features) * reciprocal
            return solved

        return solve


Grams = DenseGrams | FactoredGrams


def slices(length: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, length, size)]


def inverse_of(matrix: Floats, diagonal: Floats, check: Check) -> Solve:
    """The inverse of `matrix` + diag(`diagonal`). Overwrites `matrix`; raises LinAlgError if indefinite."""
    check()
    matrix.ravel()[:: len(matrix) + 1] += diagonal
    cholesky.factorise(matrix, check)

    def solve(right: Floats) -> Floats:
        # The routine for a vector is the quicker one, even for a matrix with a single row.
        columns = right.ravel() if right.size == len(matrix) else right.T
        return cholesky.solve(matrix, columns).T.reshape(right.shape)

    return solve


def _blocks(matrices: Sequence[Floats], rows: Integers) -> Floats:
    """`rows` are in order."""
    if len(rows) == len(matrices[0]):
        return np.array(matrices)
    blocks = np.empty((len(matrices), len(rows), len(rows)))
    for matrix, block in zip(matrices, blocks, strict=True):
        # The default mode would write to a buffer first.
        matrix.take(rows, axis=0).take(rows, axis=1, out=block, mode="clip")
    return blocks


def _lower_tiles(size: int) -> list[tuple[slice, slice]]:
    sides = slices(size, int(TILE**0.5))
    return [(down, across) for index, down in enumerate(sides) for across in sides[: index + 1]]
