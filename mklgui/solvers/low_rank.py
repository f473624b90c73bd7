"""Low-rank factors of smooth kernels, by pivoted Cholesky in blocks, without forming a Gram matrix."""

import math

import numpy as np
import scipy  # Its submodules load on first use, after the window has appeared.

from mklgui.core.arrays import Floats
from mklgui.solvers.grams import TILE, FactoredGrams, TrueGrams, slices
from mklgui.solvers.problem import Problem

_FIRST_BLOCK = 64
_LARGEST_BLOCK = 256
# A pivot far smaller than the largest error left anywhere would magnify rounding.
_SMALLEST_PIVOT = 1e-4
# As a share of the diagonal, smaller errors are lost in rounding.
_FINEST = 1e-14
# The usual error of a factor is under a twentieth of its largest, so the largest may be this much too large.
_LOOSE = 10
# A factor whose rank is over this share of the rows costs more than their Gram matrix.
_BOUND_SHARE = 1 / 8


def accuracy_for(problem: Problem) -> float:
    """How closely factors must match the kernels. Coefficients as large as C multiply their errors."""
    if problem.loss == "squared":
        return 1e-7 / problem.C
    # The errors must be small beside the residuals that decide which side of the tube's edge a row is on.
    spread = float(problem.y.std())
    return float(
        1e-2 * min(spread, 10 * problem.epsilon + 1e-3 * spread) / (problem.C * np.sqrt(len(problem.y)))
    )


def factorise(grams: TrueGrams, accuracy: float, max_rank: int) -> FactoredGrams | None:
    """Factors with errors below `accuracy`, or None if their ranks would add up to over `max_rank`."""
    factors: list[Floats] = []
    for index, diagonal in enumerate(grams.diagonals):
        factor = _factor(grams.only([index]), diagonal, accuracy, max_rank - sum(map(len, factors)))
        if factor is None:
            return None
        factors.append(factor)
    return FactoredGrams(np.concatenate(factors), tuple(map(len, factors)), grams.check)


def energy_bound(kernel: TrueGrams, dual: Floats, level: float) -> float:
    """An upper bound on ½ aᵀKa, usually good to a fraction of `level`. Infinite if the sum would be quicker.

    What a factor leaves out is positive semidefinite, so no entry of it exceeds √(E_ii E_jj).
    """
    sizes = np.abs(dual)
    factors = factorise(kernel, _LOOSE * level / float(sizes.sum()) ** 2, int(_BOUND_SHARE * len(dual)))
    if factors is None:
        return math.inf
    left_out = np.abs(kernel.diagonals[0] - factors.diagonals[0]) + _FINEST * kernel.diagonals[0]
    return float(np.square(factors.features @ dual).sum() + (sizes @ np.sqrt(left_out)) ** 2) / 2


def _factor(kernel: TrueGrams, diagonal: Floats, accuracy: float, max_rank: int) -> Floats | None:
    X, errors, max_rank = kernel.X, diagonal.copy(), min(max_rank, len(diagonal))
    accuracy = max(accuracy, _FINEST * diagonal.max())
    # Drawing candidates in proportion to their error spreads them out. The seed keeps fits repeatable.
    luck = np.random.default_rng(0).exponential(size=len(X))
    factor, rank = np.empty((max(max_rank, 1), len(X))), 0
    factor[0], mean = 0, errors.mean()
    while (worst := errors.max()) > accuracy:
        count = min(max(_FIRST_BLOCK, rank // 2), _LARGEST_BLOCK, len(X))
        chosen = np.argpartition(-errors / luck, count - 1)[:count]
        if errors[chosen].max() < worst:
            chosen[0] = errors.argmax()
        points, known = X[chosen], factor[:rank, chosen]
        block = kernel.between(points, points)[0] - known.T @ known
        floor = max(accuracy / 2, _SMALLEST_PIVOT * worst)
        if block.diagonal().max() <= floor:
            break
        triangle, order, added, _ = scipy.linalg.lapack.dpstrf(block, tol=floor, lower=1)
        if rank + added > max_rank:
            return None
        order = order[:added] - 1
        inverse = np.tril(scipy.linalg.lapack.dtrtri(triangle[:added, :added], lower=1)[0])
        points, known = points[order], known[:, order].T
        for columns in slices(len(X), 2 * TILE // added):
            left = kernel.between(points, X[columns])[0] - known @ factor[:rank, columns]
            factor[rank : rank + added, columns] = new = inverse @ left
            errors[columns] -= np.einsum("ij,ij->j", new, new)
        errors[chosen[order]] = 0
        rank += added
        # Errors fall ever more slowly, so at best they keep up their present rate.
        before, mean = mean, max(errors.mean(), accuracy)
        if max_rank < len(X) and added * np.log(mean / accuracy) > (max_rank - rank) * np.log(before / mean):
            return None
    return factor[: max(rank, 1)]
