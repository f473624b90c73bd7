"""Exact solutions from nearly right ones, by Newton's method on the free support vectors alone.

Free support vectors lie on the tube's edge, and kernels with weight have equal energy. Those are
equations. Each pass linearises and factorises them once, and then pivots: a coefficient that reaches a
limit stays there, and the row furthest on the wrong side of the edge is let in. A pivot only updates a
small table, at a tenth of the cost of a pass.
"""

import math

import numpy as np
import scipy  # Its submodules load on first use, after the window has appeared.

from mklgui.core.arrays import Floats, Integers
from mklgui.solvers.bordered import BorderedSystem, WeightRows, border_of, damped, damped_inverse
from mklgui.solvers.grams import DenseGrams, Solve, inverse_of
from mklgui.solvers.newton import least_squares
from mklgui.solvers.problem import ROUNDING, Point, Problem, better

# Newton's method needs three or four passes where it works at all, and as many again if a kernel comes in.
_MOST_PASSES = 8
# Near the optimum, passes that neither pivot nor halve the gap have only rounding left to work on.
_MOST_FRUITLESS = 2
# Solving for this many rows' responses together costs about as much as for three, one at a time.
_BATCH = 24
# The share of the aim that one misplaced row may take up.
_NEGLIGIBLE = 0.01
_SMALLEST_WEIGHT = 1e-40


# What stands at a limit meets it at an infinite rate.
@np.errstate(divide="ignore", invalid="ignore")
def settle(problem: Problem, grams: DenseGrams, start: Point, aim: float, pivots: int) -> Point:
    """The best point met within this many pivots. It stops at a gap of `aim`."""
    point = best = start
    fruitless = 0
    # A pass ends where a weight reaches zero, so each kernel may need one of its own.
    for _ in range(_MOST_PASSES + np.count_nonzero(start.weights)):
        if pivots <= 0 or fruitless == _MOST_FRUITLESS or problem.is_finished(best, aim):
            break
        before, allowed = best, pivots
        try:
            if problem.loss == "squared":
                # The weights decide every coefficient, so the step is taken from the ones that they give.
                inverse = damped_inverse(grams, point.weights, 1 / problem.C)
                point = least_squares(problem, grams, point.weights, inverse)
                if problem.is_finished(best := better(best, point), aim):
                    break
                dual, weights = _squared_step(problem, point, inverse)
            else:
                face = _Face(problem, grams, point, pivots)
                face.solve(_NEGLIGIBLE * aim * best.objective / problem.C)
                dual, weights, pivots = face.dual, face.weights, face.pivots
        except np.linalg.LinAlgError:
            break
        if not math.isfinite(dual.dot(dual) + weights.dot(weights)):
            break
        pivots -= int(np.count_nonzero(weights) < np.count_nonzero(point.weights))
        point = problem.point_at(grams, problem.feasible_dual(dual), weights)
        best = better(best, point)
        fruitless += pivots == allowed and best.gap > before.gap / 2 and problem.may_be_rounding(point)
    return best


def _learned(point: Point) -> Integers:
    """The kernels with weight, and another if most of the gap is its doing. One alone learns nothing."""
    used, strongest = point.weights > 0, point.energies.argmax()
    if not used[strongest] and point.gap < 1:
        lead = point.energies[strongest] - point.energies[used].max()
        used[strongest] = lead > point.gap * point.objective / 2
    kernels = used.nonzero()[0]
    return kernels if len(kernels) > 1 else kernels[:0]


def _weight_rows(problem: Problem, point: Point, kernels: Integers) -> tuple[WeightRows | None, Floats]:
    """The equations of these kernels, and their errors."""
    errors = np.zeros(len(kernels) + 2)
    if not len(kernels):
        return None, errors
    p, weights, energies = problem.p, point.weights[kernels], point.energies[kernels]
    if p == 1:
        errors[:-2] = energies - energies[0]
        return WeightRows(0.0, 1.0, 1.0), errors
    # With ℓp weights, log(energy) − (p − 1) log(weight) is the same for every kernel.
    energies = np.maximum(energies, _SMALLEST_WEIGHT * energies.max())
    levels = np.log(energies) - (p - 1) * np.log(weights)
    errors[:-2] = energies * (levels - levels[weights.argmax()])
    return WeightRows((p - 1) * energies / weights, energies, (weights / weights.max()) ** (p - 1)), errors


def _moved_weights(problem: Problem, before: Floats, kernels: Integers, moved: Floats) -> Floats:
    if not len(kernels):
        return before
    if problem.p > 1:
        # The step is linear in the logarithms, and can be trusted only so far.
        factors = np.exp((moved / before[kernels] - 1).clip(max=2))
        moved = np.maximum(before[kernels] * factors, _SMALLEST_WEIGHT)
    weights = np.zeros(len(before))
    weights[kernels] = np.maximum(moved, 0)
    return problem.feasible_weights(weights)


def _squared_step(problem: Problem, point: Point, inverse: Solve) -> tuple[Floats, Floats]:
    """Coefficients and weights after Newton's step, or as much of it as keeps the weights from zero."""
    kernels = _learned(point)
    rows, errors = _weight_rows(problem, point, kernels)
    system = BorderedSystem(inverse, border_of(point.products[kernels]), rows)
    dual, small = system.solve(point.residuals - point.dual / problem.C, errors)
    weights = point.weights[kernels]
    reach = np.where((small[:-2] < 0) & (problem.p == 1), -weights / small[:-2], np.inf)
    length = reach.min(initial=1.0)
    moved = np.where(reach == length, 0, weights + length * small[:-2])
    return point.dual + length * dual, _moved_weights(problem, point.weights, kernels, moved)


class _Face:
    """The problem, linearised in the weights. Its state is every coefficient, some weights, every residual.

    Each row has one of its two entries pinned: the residual if it is free, and otherwise the coefficient.
    Its response is how the state moves with that entry, while the other rows' pinned entries stay.
    """

    def __init__(self, problem: Problem, grams: DenseGrams, point: Point, pivots: int) -> None:
        kernels = _learned(point)
        self.problem, self.point, self.kernels, self.pivots = problem, point, kernels, pivots
        self.grams, self.size = grams, len(point.dual)
        self.split = split = self.size + len(kernels)
        sides = np.sign(point.dual)
        self.rows = rows = problem.is_free(point.dual).nonzero()[0]
        if not len(rows):
            self.rows = rows = np.argsort(-problem.wrongness(point))[:2]
            sides[rows] = np.where(sides == 0, np.sign(point.residuals), sides)[rows]
        # The sum of the coefficients and each equality of energies take a free row.
        self.spare = len(rows) - (max(len(kernels), 1) if problem.p == 1 else 1)
        self.columns = columns = grams.mixed(point.weights, rows)
        self.border = border_of(point.products.take(kernels, axis=0))
        weight_rows, self.errors = _weight_rows(problem, point, kernels)
        diagonal = point.weights.dot(grams.diagonals)[rows]
        inverse = damped(lambda ridge: inverse_of(columns.take(rows, axis=1), ridge, grams.check), diagonal)
        self.system = BorderedSystem(inverse, self.border.take(rows, axis=1), weight_rows)

        self.state = np.concatenate((point.dual, point.weights[kernels], point.residuals))
        # Only entries that are not pinned have limits. ℓp weights move by factors, and never reach zero.
        self.low, self.high = limits = np.empty((2, len(self.state)))
        self.low[:], self.high[:] = -np.inf, np.inf
        epsilon, C = problem.epsilon, problem.C
        self.residual_limits = np.array([[-epsilon, epsilon, -np.inf], [epsilon, np.inf, -epsilon]])
        limits[:, split:] = self.residual_limits.take(sides.astype(int), axis=1)
        self.sides = sides = sides[rows]
        self.low[split + rows], self.high[split + rows] = -np.inf, np.inf
        self.low[rows], self.high[rows] = np.minimum(C * sides, 0), np.maximum(C * sides, 0)
        if problem.p == 1:
            self.low[self.size : split] = 0
        # Room for every row's response, so that the table grows without being copied.
        self._room = np.empty((self.size, len(self.state)))
        self.responses, self.pinned = self._room[:0], list[int]()
        self.slots: dict[int, int] = {}

    @property
    def dual(self) -> Floats:
        return self.state[: self.size]

    @property
    def weights(self) -> Floats:
        moved = self.state[self.size : self.split]
        return _moved_weights(self.problem, self.point.weights, self.kernels, moved)

    def solve(self, negligible: float) -> None:
        """Pivot until no residual is misplaced by more than is `negligible`, or the pass must end."""
        problem, point, split = self.problem, self.point, self.split
        # Outside the tube an error costs C − |a|, and inside it |a|: so lean to the cheaper side.
        rounding = (
            2
            * ROUNDING
            * (math.sqrt(point.dual.dot(point.dual)) + abs(point.intercept) + np.abs(problem.y).max())
        )
        lean = rounding - 2 * rounding / problem.C * np.abs(point.dual[self.rows])
        misfit = point.residuals[self.rows] - self.sides * np.maximum(problem.epsilon - lean, 0)
        step = self._changes(misfit[None], self.errors)[0]
        while (length := self._advance(step, 1.0)) < 1:
            if (response := self._hold(step)) is None:
                return
            step -= step[self.stop] * response
            step *= 1 - length
        residuals, low, high = self.state[split:], self.low[split:], self.high[split:]
        negligible = max(negligible, 4 * rounding)
        while self.pivots > 0:
            wrongness = np.maximum(residuals - high, low - residuals)
            row = int(wrongness.argmax())
            if not (wrongness[row] > negligible and self._let_in(row, self._slot(row, wrongness))):
                return

    def _let_in(self, row: int, slot: int) -> bool:
        """Move a coefficient off its limit, until its residual reaches the edge. False ends the pass."""
        state, entry = self.state, self.split + row
        rising = state[entry] > self.high[entry]
        edge, way = (self.high[entry], 1.0) if rising else (self.low[entry], -1.0)
        far = state[row] + way * self.problem.C
        self.low[row], self.high[row] = (state[row], far) if rising else (far, state[row])
        while True:
            step = way * self.responses[slot]
            # Without curvature, as on a kernel of low rank, only another limit can end the move.
            needed = (edge - state[entry]) / step[entry] if way * step[entry] < 0 else math.inf
            if self._advance(step, needed) == needed:
                self.low[entry], self.high[entry] = -math.inf, math.inf
                self.spare += 1
                self._pivot(slot, entry)
                return True
            if self.stop == row:
                self._at_limit(row)
                return True
            if self._hold(step) is None:
                return False

    def _advance(self, step: Floats, length: float) -> float:
        """Go this far, or to the first limit of a coefficient or weight, whose entry is then `stop`."""
        state, split = self.state, self.split
        rises, falls = step / (self.high - state), step / (state - self.low)
        up, down = int(rises[:split].argmax()), int(falls[:split].argmin())
        if rises[up] > -falls[down]:
            self.stop, rate, limit = up, rises[up], self.high[up]
        else:
            self.stop, rate, limit = down, -falls[down], self.low[down]
        if rate * length <= 1:
            state += length * step
            return length
        if not rate > 0:
            raise np.linalg.LinAlgError
        state += step / rate
        state[self.stop] = limit
        return float(min(1 / rate, length * (1 - ROUNDING)))

    def _hold(self, step: Floats) -> Floats | None:
        """Pin the coefficient that stopped `step`, and give its response. None if that ends the pass."""
        row = self.stop
        if row >= self.size or self.spare <= 0 or self.pivots <= 0:
            return None
        slot = self.slots.get(row)
        if slot is None:
            rates = np.fmax(step / (self.high - self.state), -step / (self.state - self.low))
            slot = self._slot(row, np.where(self.low > -np.inf, rates, -np.inf)[: self.size])
        if not self.responses[slot, row] < 0:
            return None
        self._at_limit(row)
        self.spare -= 1
        return self._pivot(slot, row)

    def _at_limit(self, row: int) -> None:
        side = int(self.state[row] / self.problem.C)
        self.low[row], self.high[row] = -math.inf, math.inf
        self.low[self.split + row] = self.residual_limits[0, side]
        self.high[self.split + row] = self.residual_limits[1, side]
        self.pivots -= 1

    def _pivot(self, slot: int, entry: int) -> Floats:
        """Pin this entry in place of the other one of its row."""
        self.grams.check()
        responses = self.responses
        response: Floats = responses[slot] / responses[slot, entry]
        scipy.linalg.blas.dger(-1.0, response, responses[:, entry].copy(), a=responses.T, overwrite_a=1)
        responses[slot], self.pinned[slot] = response, entry
        self.pivots -= entry >= self.split
        return response

    def _slot(self, row: int, urgency: Floats) -> int:
        """Where this row's response is. If it is new, the most urgent of its kind are found with it."""
        if row not in self.slots:
            urgency[row], urgency[list(self.slots)] = np.inf, -np.inf
            batch = (-urgency).argsort()[:_BATCH]
            batch = batch[urgency[batch] > -np.inf]
            if self.low[row] > -np.inf:
                pinned = self.split + batch
                new = self._changes(-1.0 * (batch[:, None] == self.rows), 0 * self.errors)
            else:
                pinned, direct = batch, self.grams.mixed(self.point.weights, batch)
                new = self._changes(-direct.take(self.rows, axis=1), self.border.T[batch])
                new[:, self.split :] -= direct
                new[:, self.split + self.rows] = 0
                new[np.arange(len(batch)), batch] = 1
            if self.pinned:
                new -= new.take(self.pinned, axis=1).dot(self.responses)
            self.slots.update(zip(batch.tolist(), range(len(self.pinned), self.size), strict=False))
            self.pinned += pinned.tolist()
            self.responses = self._room[: len(self.pinned)]
            self.responses[-len(new) :] = new
        return self.slots[row]

    def _changes(self, misfits: Floats, errors: Floats) -> Floats:
        """How the state moves, before any pivot, when the free rows' fit rises by each of `misfits`."""
        dual, small = self.system.solve(misfits, errors)
        changes = np.zeros((len(dual), len(self.state)))
        changes[:, self.rows], changes[:, self.size : self.split] = dual, small[:, :-2]
        fit = dual.dot(self.columns) + small.dot(self.border)
        fit[:, self.rows] = misfits
        changes[:, self.split :] = -fit
        return changes
