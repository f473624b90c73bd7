"""The two ways to fit a kernel member. Each also gives, cheaply, the fits that leave out each block."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from mklgui.core import cholesky
from mklgui.core.arrays import Floats, Integers
from mklgui.forecasting.automatic.design import Design, windows
from mklgui.forecasting.automatic.folds import Folds
from mklgui.forecasting.automatic.geometry import as_left, as_right, spread_out
from mklgui.forecasting.automatic.gram import Gram, bands
from mklgui.forecasting.automatic.members import KernelMember, Member

_PROBES = 8
_PROBE_BLOCK = 10
_COPIES = 4
_CENTRES = 400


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


def targets_by_fold(
    targets: Floats,
    blocks: list[slice],
    prepare: Callable[[Floats], Floats],
    held_out_errors: Callable[[slice, Floats], Floats],
    seed: int,
) -> Floats:
    """Targets shaped (rows, 1 + blocks, channels, 1 + probes), to which one linear fit gives every column.

    Leaving out a block is the same as moving its targets by their held-out errors, so no fold needs a new
    factorisation. `held_out_errors` finds those for a block, from what `prepare` makes of the targets.
    """
    count, prepared = len(targets), prepare(targets)
    pieces = [slice(at, min(at + _PROBE_BLOCK, count)) for at in range(0, count, _PROBE_BLOCK)]
    errors = np.concatenate([held_out_errors(piece, prepared) for piece in pieces])
    signs = np.random.default_rng(seed).choice([-1.0, 1.0], (len(pieces), 1, _PROBES))
    probes = errors[..., None] * np.repeat(signs, _PROBE_BLOCK, axis=0)[:count]
    columns = np.concatenate([targets[..., None], probes], axis=2).reshape(count, -1)
    prepared = prepare(columns)
    moved = np.repeat(columns[:, None], 1 + len(blocks), axis=1)
    for fold, block in enumerate(blocks, 1):
        moved[block, fold] -= held_out_errors(block, prepared)
    return moved.reshape(count, 1 + len(blocks), targets.shape[1], 1 + _PROBES)


def fit_exactly(values: Floats, rows: Integers, design: Design, folds: Folds, seed: int) -> Candidate:
    """Least-squares SVR, with every window a support vector."""
    gram = Gram(len(rows))
    design = gram.factorise(design, windows(values, rows, design.lags))
    factor, inverse = gram.factor, gram.factor.copy()
    cholesky.invert(inverse)

    def held_out_errors(block: slice, duals: Floats) -> Floats:
        corner = np.tril(inverse[block, block])
        return np.asarray(np.linalg.solve(corner + np.tril(corner, -1).T, duals[block]), float)

    targets = values[rows] - design.centre
    moved = targets_by_fold(
        targets, folds.held_out(rows), partial(cholesky.solve, factor), held_out_errors, seed
    )
    duals = cholesky.solve(factor, moved.reshape(len(rows), -1))
    dual, primal = (
        part.reshape(-1, *moved.shape[1:]).swapaxes(0, 1) for part in (duals, gram.features.T @ duals)
    )
    least = design.ridge * np.abs(np.mean(targets * dual[0, ..., 0], axis=0)) + 1e-32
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
    cholesky.factorise(factor)

    def features_of(centred: Floats) -> Floats:
        whitened = cholesky.solve_triangular(factor, radial(centred @ design.metric).T).T
        return np.hstack([whitened, design.linear_features(centred)])

    features = features_of(copies)
    repeated = np.repeat(targets, _COPIES, axis=0)
    normal, projected = features.T @ features, features.T @ repeated
    np.einsum("ii->i", normal)[:] += _COPIES * design.ridge + 1e-14 * np.trace(normal)
    solutions = []
    for block in slice(0, 0), *folds.held_out(rows):
        out = slice(_COPIES * block.start, _COPIES * block.stop)
        system = normal - features[out].T @ features[out]
        cholesky.factorise(system)
        solutions.append(cholesky.solve(system, projected - features[out].T @ repeated[out]))
    variance = np.mean((features_of(inputs) @ solutions[0] - targets) ** 2, axis=0) + 1e-32
    dual = np.array(
        [cholesky.solve_triangular(factor, each[: len(points)], transposed=True) for each in solutions]
    )
    primal = np.array(solutions)[:, len(points) :]
    return _kernel_candidate(design, points, dual[..., None], primal[..., None], variance)
