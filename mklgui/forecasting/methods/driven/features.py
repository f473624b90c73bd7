"""A polynomial kernel and a Gaussian one, written out as features of the regressors."""

from itertools import combinations_with_replacement
from math import comb

import numpy as np

from mklgui.core.arrays import Floats, Integers, StoredFloats, StoredIntegers
from mklgui.core.memory import cached_property
from mklgui.core.spec import Spec
from mklgui.kernels.distances import as_left, as_right

_MOST_CANDIDATES = 2400
_LINEAR_PENALTY = 1e-2
"""Beside the kernel's norm. It leaves the linear part almost free."""
_EXACT = 1e-13
"""A term that leaves this share of the variance has left only rounding."""


class Features(Spec):
    terms: StoredIntegers
    """Each row is a product of regressors, counted from 1. A 0 stands for the factor 1."""
    centres: StoredFloats
    """The Gaussian kernel's inducing points, shaped (points, regressors)."""
    metric: StoredFloats
    """What the regressors are multiplied by, before their distances are taken."""

    @property
    def count(self) -> int:
        return len(self.terms) + len(self.centres)

    @cached_property
    def _right(self) -> Floats:
        return -0.5 * as_right(self.centres @ self.metric).T

    def of(self, regressors: Floats) -> Floats:
        products = monomials(regressors, self.terms)
        return np.concatenate([products, self._kernel(regressors)], axis=1) if len(self.centres) else products

    def slopes(self, regressors: Floats, weights: Floats, count: int) -> Floats:
        """Of the weighted sums, along the first `count` regressors. Shaped (rows, outputs, count)."""
        slopes = np.zeros((len(regressors), weights.shape[1], count))
        for place, factors in enumerate(self.terms.T):
            along = factors[:, None] == np.arange(1, count + 1)
            used = np.flatnonzero(along.any(axis=1))
            others = monomials(regressors, np.delete(self.terms[used], place, axis=1))
            slopes += np.tensordot(others, weights[used, :, None] * along[used, None], 1)
        if len(self.centres):
            pulls = self._kernel(regressors)[:, None] * weights[len(self.terms) :].T
            towards = pulls @ self.centres - pulls.sum(axis=2)[..., None] * regressors[:, None]
            slopes += towards @ (self.metric @ self.metric[:count].T)
        return slopes

    @cached_property
    def penalty(self) -> Floats:
        """The squared norm of a function is this quadratic form of its weights."""
        first = len(self.terms)
        diagonal = np.where(np.count_nonzero(self.terms, axis=1) > 1, 1.0, _LINEAR_PENALTY)
        penalty = np.diag(np.append(diagonal, np.full(len(self.centres), 1e-8)))
        penalty[first:, first:] += self._kernel(self.centres)
        return penalty

    def _kernel(self, regressors: Floats) -> Floats:
        return np.asarray(np.exp(as_left(regressors @ self.metric) @ self._right))


def monomials(regressors: Floats, terms: Integers) -> Floats:
    factors = np.ones((regressors.shape[1] + 1, len(regressors)))
    factors[1:] = regressors.T
    products = factors[terms[:, 0]] if terms.shape[1] else np.ones((len(terms), len(regressors)))
    for column in terms.T[1:]:
        products *= factors[column]
    return products.T


def polynomial_terms(X: Floats, Y: Floats, degree: int, most: int) -> Integers:
    """Every linear term, and up to `most` products. The degree is lowered if there are too many to try."""
    size = X.shape[1]
    while degree > 1 and comb(size + degree, degree) > _MOST_CANDIDATES:
        degree -= 1
    terms = np.array(list(combinations_with_replacement(range(size + 1), degree)))
    if degree == 1:
        return terms
    return np.asarray(terms[np.sort(forward_selection(monomials(X, terms), Y, size + 1, most))])


def forward_selection(candidates: Floats, Y: Floats, kept: int, most: int) -> list[int]:
    """The first `kept` columns, and up to `most` others, by orthogonal least squares (Chen et al., 1989).

    It ends where the extended Bayesian information criterion is least, which allows for the many candidates.
    Then it drops any that later ones have made needless.
    """
    rows, count = candidates.shape
    gram, unexplained = candidates.T @ candidates, np.sum(Y**2, axis=0) + 1e-300
    sizes, matches, floor = gram.diagonal().copy(), candidates.T @ Y, _EXACT * unexplained
    left, price = sizes.copy(), (np.log(rows) + 2 * np.log(count) / Y.shape[1]) / rows
    factor, chosen, costs = np.zeros((kept + most, count)), list[int](), list[float]()
    for step in range(min(kept + most, count, max(rows // 4, kept))):
        fresh = left > 1e-10 * sizes
        gains = fresh * np.sum(matches**2 / (unexplained + floor), axis=1) / np.maximum(left, 1e-300)
        chosen.append(best := step if step < kept else int(np.argmax(gains)))
        if fresh[best]:
            factor[step] = (gram[best] - factor[:step, best] @ factor[:step]) / np.sqrt(left[best])
            explained = matches[best] / np.sqrt(left[best])
            matches -= factor[step, :, None] * explained
            left -= factor[step] ** 2
            unexplained = np.maximum(unexplained - explained**2, 0)
        costs.append(float(np.log(unexplained + floor).mean()) + price * step)
    chosen = chosen[: kept + int(np.argmin(costs[kept - 1 :]))]
    return _pruned(candidates, Y, chosen, kept, price, floor)


def _pruned(
    candidates: Floats, Y: Floats, chosen: list[int], kept: int, price: float, floor: Floats
) -> list[int]:
    columns = candidates[:, chosen]
    gram = columns.T @ columns
    inverse = np.linalg.inv(gram + 1e-13 * np.diag(gram.diagonal() + 1))
    weights = inverse @ (columns.T @ Y)
    unexplained = np.sum((Y - columns @ weights) ** 2, axis=0) + floor
    while len(chosen) > kept:
        losses = weights**2 / np.abs(inverse.diagonal()[:, None])
        rises = np.log1p(losses / unexplained).mean(axis=1)
        if rises[worst := kept + int(np.argmin(rises[kept:]))] > price:
            break
        unexplained, moves = unexplained + losses[worst], inverse[:, worst, None] / inverse[worst, worst]
        weights = np.delete(weights - moves * weights[worst], worst, axis=0)
        inverse = np.delete(np.delete(inverse - moves * inverse[worst], worst, axis=0), worst, axis=1)
        del chosen[worst]
    return chosen
