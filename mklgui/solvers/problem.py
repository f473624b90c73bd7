"""The optimisation problem, and the one certificate that every route ends with.

With coefficients a (Σa = 0), kernel weights μ and energies q_j = ½ aᵀK_j a, the optimum lies between

    primal = μᵀq + Σ loss(y − Σ_j μ_j K_j a − b)
    dual   = yᵀa − Σ conjugate_loss(a) − max over allowed μ of μᵀq

and the gap is (primal − dual) / primal.
"""

import math
from dataclasses import dataclass, replace
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from mklgui.core.arrays import Floats, Integers

Loss = Literal["epsilon", "squared"]
Mask = NDArray[np.bool_]

ROUNDING = float(np.finfo(float).eps)
_NEARLY = 1e-4
# The rounding in a gap can be this many times its estimate.
_ROUNDING_SPREAD = 10
# No aim is under a twentieth of the tolerance, so rounding this much larger leaves no hope of converging.
_OUT_OF_REACH = 30


class Multiplier(Protocol):
    def times(self, dual: Floats) -> Floats:
        """K_j a for each kernel j."""


@dataclass(slots=True)
class Point:
    """A feasible solution, with its certificate."""

    dual: Floats
    weights: Floats
    intercept: float
    products: Floats
    """K_j a for each kernel j. A working set does not keep them up for kernels that have no weight."""
    energies: Floats
    residuals: Floats
    objective: float
    gap: float


@dataclass(frozen=True, slots=True)
class Anchor:
    """Where a part of a problem was cut out. The coefficients left behind stay as they were there."""

    dual: Floats
    products: Floats
    energies: Floats
    gain: float
    """What those left behind add to the dual objective, apart from their energy."""


@dataclass(frozen=True, slots=True)
class Problem:
    y: Floats
    C: float
    epsilon: float
    loss: Loss = "epsilon"
    p: float = 1.0
    """Weights lie on the ℓp sphere that passes through equal weights of 1/m: for p = 1, the simplex."""
    total: float = 0.0
    """What the coefficients must sum to."""
    anchor: Anchor | None = None

    def origin(self, kernels: int) -> Point:
        """The flat fit, with no support vectors."""
        return self.certify(
            np.zeros(len(self.y)), np.full(kernels, 1 / kernels), np.zeros((kernels, len(self.y)))
        )

    def part(self, point: Point, rows: Integers, kernels: Integers, products: Floats) -> "Problem":
        """The problem in some rows and kernels, whose `products` are given, with the rest held at `point`."""
        part, dual = Problem(self.y[rows], self.C, self.epsilon, self.loss, self.p), point.dual[rows]
        if np.count_nonzero(dual) == np.count_nonzero(point.dual):
            return part
        gain = self._gain(point.dual, self._price(point.dual)) - part._gain(dual, part._price(dual))
        anchor = Anchor(dual, products, point.energies[kernels], gain)
        return replace(part, total=float(dual.sum()), anchor=anchor)

    def point_at(
        self, grams: Multiplier, dual: Floats, weights: Floats, intercept: float | None = None
    ) -> Point:
        if self.anchor is None:
            products = grams.times(dual)
        else:
            products = self.anchor.products + grams.times(dual - self.anchor.dual)
        return self.certify(dual, weights, products, intercept=intercept)

    def certify(
        self,
        dual: Floats,
        weights: Floats,
        products: Floats,
        energies: Floats | None = None,
        intercept: float | None = None,
    ) -> Point:
        """Measure the gap, by default with the best intercept. `dual` and `weights` must be feasible."""
        if energies is None:
            energies = self._energies(dual, products)
        residuals = self.y - weights.dot(products)
        if intercept is None:
            intercept = self._best_intercept(residuals)
        residuals -= intercept
        most = self.most_energy(energies)
        price = self._price(dual)
        excess = max(self._excess(dual, residuals, price) + most - float(weights.dot(energies)), 0.0)
        objective = self._gain(dual, price) - most + excess
        gap = 0.0 if excess == 0 else excess / objective if excess < objective else 1.0
        return Point(dual, weights, intercept, products, energies, residuals, objective, gap)

    def _energies(self, dual: Floats, products: Floats) -> Floats:
        if (anchor := self.anchor) is None:
            return np.asarray(products.dot(dual) / 2)
        return anchor.energies + (products + anchor.products) @ (dual - anchor.dual) / 2

    def _excess(self, dual: Floats, residuals: Floats, price: float) -> float:
        """The rows' share of primal − dual: zero just when each coefficient suits its residual."""
        if self.loss == "squared":
            misfit = residuals - dual / self.C
            return float(self.C / 2 * (misfit @ misfit))
        outside = np.maximum(np.abs(residuals) - self.epsilon, 0.0)
        return self.C * _size(outside) + price - float(dual.dot(residuals))

    def hidden_gap(self, point: Point) -> float:
        """What rounding in K·a may hide of the gap, which tells only when C and a are both huge."""
        error = ROUNDING / 3 * math.sqrt(point.dual @ point.dual)
        if self.loss == "squared" or not (error > 0 and point.objective > 0):
            return 0.0
        # A row counts in full on the tube's edge, and fades over several times the usual error.
        at_risk = float(np.exp(-np.abs(np.abs(point.residuals) - self.epsilon) / (6 * error)).sum())
        return self.C * error * at_risk / point.objective

    def is_finished(self, point: Point, aim: float) -> bool:
        """Whether the gap is within `aim`, or is lost in rounding that puts `aim` far out of reach."""
        if point.gap <= aim:
            return True
        return point.gap < _NEARLY and self.hidden_gap(point) > max(point.gap, _OUT_OF_REACH * aim)

    def may_be_rounding(self, point: Point) -> bool:
        """Whether rounding could account for the gap. That of the squared loss has no estimate."""
        if not point.gap < _NEARLY:
            return False
        return self.loss == "squared" or point.gap < _ROUNDING_SPREAD * self.hidden_gap(point)

    def is_free(self, dual: Floats) -> Mask:
        """Which coefficients are at none of their limits."""
        if self.loss == "squared":
            return np.ones(len(dual), bool)
        free: Mask = (dual != 0) & (np.abs(dual) < self.C)
        return free

    def wrongness(self, point: Point) -> Floats:
        """How far each residual lies on the wrong side of the tube's edge, for a coefficient at a limit."""
        inside = self.epsilon - np.sign(point.dual) * point.residuals
        return np.where(point.dual == 0, np.abs(point.residuals) - self.epsilon, inside)

    def most_energy(self, energies: Floats) -> float:
        if self.p == 1:
            return float(max(energies.tolist()))
        return power_mean(np.maximum(energies, 0), self.p / (self.p - 1))

    def feasible_weights(self, weights: Floats) -> Floats:
        """The allowed weights that are in these proportions."""
        size = _size(weights) if self.p == 1 else len(weights) * power_mean(weights, self.p)
        feasible: Floats = weights / size
        return feasible

    def feasible_dual(self, dual: Floats) -> Floats:
        """Nearby coefficients that keep the bounds and the sum. Zeros stay zero where they can."""
        if self.loss == "squared":
            centred: Floats = dual - dual.mean()
            return centred
        dual = dual.clip(-self.C, self.C)
        shortfall = self.total - dual.sum()
        sizes = np.abs(dual)
        room = np.minimum(sizes, self.C - sizes)
        if _size(room) < abs(shortfall):
            if abs(shortfall) <= 4 * ROUNDING * _size(dual):
                return dual
            room = self.C - math.copysign(1, shortfall) * dual
        return dual + room * (shortfall / _size(room)) if shortfall else dual

    def _price(self, dual: Floats) -> float:
        return float(dual.dot(dual)) / (2 * self.C) if self.loss == "squared" else self.epsilon * _size(dual)

    def _gain(self, dual: Floats, price: float) -> float:
        return float(self.y.dot(dual)) - price + (0.0 if self.anchor is None else self.anchor.gain)

    def _best_intercept(self, residuals: Floats) -> float:
        if self.loss == "squared":
            return float(residuals.mean())
        # The loss is piecewise linear in the intercept, and its slope rises by C at each of these corners.
        corners = np.concatenate((residuals - self.epsilon, residuals + self.epsilon))
        flat = len(residuals) - self.total / self.C
        above = min(max(math.floor(flat), 0), len(corners) - 1)
        corners.partition(above)
        if above and above == flat:
            return float(corners[:above].max() + corners[above]) / 2
        return float(corners[above])


def better(one: Point, other: Point) -> Point:
    """The one with the smaller gap. Far from the optimum every gap is 1, and the objective decides."""
    return other if (other.gap, other.objective) < (one.gap, one.objective) else one


def _size(values: Floats) -> float:
    """Σ|values|. On a short vector, a dot product costs a third as much as a sum."""
    return float(np.sign(values).dot(values))


def power_mean(values: Floats, power: float) -> float:
    largest = values.max()
    return float(largest * np.mean((values / largest) ** power) ** (1 / power)) if largest > 0 else 0.0
