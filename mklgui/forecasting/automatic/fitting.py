"""The three ways that a member is fitted. Each also gives, cheaply, the fits that leave out each block."""

from dataclasses import dataclass
from math import comb

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.forecasting.automatic import lapack
from mklgui.forecasting.automatic.design import Design, as_left, as_right, spread_out, windows
from mklgui.forecasting.automatic.folds import Folds
from mklgui.forecasting.automatic.gram import Gram, bands
from mklgui.forecasting.automatic.members import KernelMember, Member, PolynomialMember, chebyshev_features

_PROBES = 8
_PROBE_BLOCK = 10
_COPIES = 4
_CENTRES = 400
_MOST_FEATURES = 500
_HIGHEST_DEGREE = 24


@dataclass(frozen=True)
class Candidate:
    member: Member
    by_fold: Member


def _kernel_candidate(
    design: Design, points: Floats, dual: Floats, primal: Floats, least: Floats
) -> Candidate:
    """Entry 0 of the coefficients is the fit to every row."""
    whole, by_fold = (
        KernelMember(design=design, points=points, dual=dual[part], primal=primal[part], least_variance=least)
        for part in (slice(1), slice(1, None))
    )
    return Candidate(whole, by_fold)


def fit_exactly(values: Floats, rows: Integers, design: Design, folds: Folds, seed: int) -> Candidate:
    """Least-squares SVR. Leaving out a block is the same as moving its targets by their held-out errors."""
    gram = Gram(len(rows))
    design = gram.factorise(design, windows(values, rows, design.lags))
    factor, inverse = gram.factor, gram.factor.copy()
    lapack.invert(inverse)

    def held_out_errors(block: slice, duals: Floats) -> Floats:
        corner = np.tril(inverse[block, block])
        return np.linalg.solve(corner + np.tril(corner, -1).T, duals[block])

    targets = values[rows] - design.centre
    duals = lapack.solve(factor, targets)
    least = design.ridge * np.abs(np.mean(targets * duals, axis=0)) + 1e-32
    pieces = range(0, len(rows), _PROBE_BLOCK)
    errors = np.concatenate([held_out_errors(slice(at, at + _PROBE_BLOCK), duals) for at in pieces])
    signs = np.random.default_rng(seed).choice([-1.0, 1.0], (len(pieces), 1, _PROBES))
    probes = errors[..., None] * np.repeat(signs, _PROBE_BLOCK, axis=0)[: len(rows)]
    columns = np.concatenate([targets[..., None], probes], axis=2).reshape(len(rows), -1)

    duals = lapack.solve(factor, columns)
    moved = np.repeat(columns[:, None], 1 + len(folds.starts), axis=1)
    for fold, block in enumerate(folds.held_out(rows), 1):
        moved[block, fold] -= held_out_errors(block, duals)
    duals = lapack.solve(factor, moved.reshape(len(rows), -1))
    shape = (-1, moved.shape[1], values.shape[1], 1 + _PROBES)
    dual, primal = (
        np.ascontiguousarray(part.reshape(shape).swapaxes(0, 1)) for part in (duals, gram.features.T @ duals)
    )
    return _kernel_candidate(design, gram.points, dual, primal, least)


def fit_shaken(
    cleaned: Floats, rows: Integers, design: Design, shake: Floats, folds: Folds, seed: int
) -> Candidate:
    """Least squares on copies of a cleaned series' windows, moved by noise with each channel's `shake`.

    A cleaned series shows only the attractor. The copies teach the machine to return to it.
    """
    inputs = design.centred(windows(cleaned, rows, design.lags))
    targets = cleaned[rows] - design.centre
    nudges = np.random.default_rng(seed).standard_normal((len(rows), _COPIES // 2, inputs.shape[1]))
    nudges *= np.tile(shake, design.lags)
    copies = (inputs[:, None] + np.concatenate([nudges, -nudges], axis=1)).reshape(-1, inputs.shape[1])
    places = inputs @ design.metric
    points = places[spread_out(places, _CENTRES)]
    right = as_right(points)

    def radial(centred: Floats) -> Floats:
        left = as_left(centred)
        return np.concatenate(
            [
                sum(sign * each for sign, each, _ in design.radial(left[band], right))
                for band in bands(len(left))
            ]
        )

    factor = radial(points) + 1e-10 * np.eye(len(points))
    lapack.factorise(factor)

    def features_of(centred: Floats) -> Floats:
        whitened = lapack.solve_triangular(factor, radial(centred @ design.metric).T).T
        return np.hstack([whitened, design.linear_features(centred)])

    features = features_of(copies)
    repeated = np.repeat(targets, _COPIES, axis=0)
    normal, projected = features.T @ features, features.T @ repeated
    np.einsum("ii->i", normal)[:] += _COPIES * design.ridge + 1e-14 * np.trace(normal)
    solutions = []
    for block in slice(0, 0), *folds.held_out(rows):
        out = slice(_COPIES * block.start, _COPIES * block.stop)
        system = normal - features[out].T @ features[out]
        lapack.factorise(system)
        solutions.append(lapack.solve(system, projected - features[out].T @ repeated[out]))
    variance = np.mean((features_of(inputs) @ solutions[0] - targets) ** 2, axis=0) + 1e-32
    dual = np.array(
        [lapack.solve_triangular(factor, each[: len(points)], transposed=True) for each in solutions]
    )
    primal = np.array(solutions)[:, len(points) :]
    return _kernel_candidate(design, points, dual[..., None], primal[..., None], variance)


class Polynomials:
    """Chebyshev least squares on one window. One QR factorisation holds every total degree."""

    def __init__(self, values: Floats, rows: Integers, lags: int) -> None:
        self.lags, self._rows = lags, rows
        inputs = windows(values, rows, lags)
        self._middle = (inputs.max(axis=0) + inputs.min(axis=0)) / 2
        self._half_range = np.maximum(np.ptp(inputs, axis=0) / 2, 1e-6)
        self._points = (inputs - self._middle) / self._half_range
        self._steps = values[rows] - values[rows - 1]
        sizes = np.array(
            [comb(inputs.shape[1] + degree, degree) for degree in range(_HIGHEST_DEGREE + 1)], float
        )
        sizes = sizes[sizes <= min(_MOST_FEATURES, len(rows) // 2)].astype(np.int64)
        basis = np.linalg.qr(chebyshev_features(self._points, len(sizes) - 1))[0]
        projected = basis.T @ self._steps
        leverages = np.cumsum(basis**2, axis=1)
        self._errors = [
            (self._steps - basis[:, :size] @ projected[:size])
            / np.maximum(1 - leverages[:, [size - 1]], 1e-12)
            for size in sizes
        ]
        # A higher degree has to earn its place: once errors are down to rounding, it only adds instability.
        costs = [np.log(np.quantile(np.abs(each), 0.9) + 1e-15) for each in self._errors]
        self.degree = int(np.argmin(costs + 0.02 * np.arange(len(costs))))
        self.cost = float(costs[self.degree])

    def fit(self, folds: Folds) -> Candidate:
        features = chebyshev_features(self._points, self.degree)
        size = features.shape[1]
        table = np.hstack([features, self._steps])
        damping = 1e-14 * np.eye(size, table.shape[1])
        solutions = []
        for block in slice(0, 0), *folds.held_out(self._rows):
            kept = np.vstack([np.delete(table, block, axis=0), damping])
            triangle = np.linalg.qr(kept, mode="r")[:size]
            factor = np.ascontiguousarray(triangle[:, :size].T)
            solution = lapack.solve_triangular(factor, triangle[:, size:], transposed=True)
            solutions.append(solution)
        coefficients = np.array(solutions)[..., None]
        member = PolynomialMember(
            lags=self.lags,
            degree=self.degree,
            middle=self._middle,
            half_range=self._half_range,
            coefficients=coefficients[:1],
            variance=np.quantile(self._errors[self.degree] ** 2, 0.9, axis=0) + 1e-32,
        )
        return Candidate(member, member.replace(coefficients=coefficients[1:]))
