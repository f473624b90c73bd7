"""The two ways to fit a Gaussian process. Each also gives, cheaply, the fits that leave out each block."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from mklgui.core import cholesky
from mklgui.core.arrays import Floats
from mklgui.kernels.distances import as_left, as_right, farthest_points
from mklgui.models.gaussian_process.gram import Gram, bands
from mklgui.models.gaussian_process.posterior import FoldFits, Posterior
from mklgui.models.gaussian_process.prior import Prior

_PROBES = 8
_PROBE_BLOCK = 10
"""Neighbouring rows of a series are near copies, so errors are measured with this many left out at once."""
_COPIES = 4
INDUCING_POINTS = 400


def targets_by_fold(
    targets: Floats,
    blocks: Sequence[slice],
    prepare: Callable[[Floats], Floats],
    held_out_errors: Callable[[slice, Floats], Floats],
    seed: int,
) -> tuple[Floats, Floats]:
    """Targets shaped (rows, 1 + blocks, outputs, 1 + probes), to which one linear fit gives every column.

    Leaving out a block is the same as moving its targets by their held-out errors (equation 5.12, for a
    block), so no fold needs a new factorisation. `held_out_errors` finds those from what `prepare` makes of
    the targets. Each row's own held-out error comes second.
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
    return moved.reshape(count, 1 + len(blocks), targets.shape[1], 1 + _PROBES), errors


def fit_exactly(
    prior: Prior, X: Floats, Y: Floats, blocks: Sequence[slice] = (), seed: int = 0
) -> FoldFits[Posterior]:
    """Algorithm 2.1, whose mean is a least-squares SVR with every row a support vector."""
    gram = Gram(len(X))
    prior = gram.factorise(prior, X)
    factor, whitening = gram.factor, gram.factor.copy()
    cholesky.invert_triangle(whitening)

    def held_out_errors(block: slice, duals: Floats) -> Floats:
        # Only this corner of the Gram matrix's inverse is needed.
        columns = np.tril(whitening[block.start :, block])
        return np.asarray(np.linalg.solve(columns.T @ columns, duals[block]), float)

    moved, errors = targets_by_fold(Y, blocks, partial(cholesky.solve, factor), held_out_errors, seed)
    duals = cholesky.solve(factor, moved.reshape(len(X), -1))
    dual, primal = (
        part.reshape(-1, *moved.shape[1:]).swapaxes(0, 1) for part in (duals, gram.features.T @ duals)
    )
    least = prior.ridge * np.abs(np.mean(Y * dual[0, ..., 0], axis=0)) + 1e-32
    return _fold_fits(prior, gram.points, dual, primal, least, errors)


def fit_nystrom(
    prior: Prior, X: Floats, Y: Floats, jitter: Floats, blocks: Sequence[slice] = (), seed: int = 0
) -> FoldFits[Posterior]:
    """Nyström's subset of regressors (equation 8.14), on copies of X moved by noise of deviation `jitter`.

    A cleaned series shows only the attractor. The copies teach the fit to return to it.
    """
    nudges = jitter * np.random.default_rng(seed).standard_normal((len(X), _COPIES // 2, X.shape[1]))
    copies = (X[:, None] + np.concatenate([nudges, -nudges], axis=1)).reshape(-1, X.shape[1])
    places = X @ prior.metric
    points = places[farthest_points(places, INDUCING_POINTS)]
    right = as_right(points)

    def radial(others: Floats) -> Floats:
        left = as_left(others)
        parts = (prior.radial(left[band], right) for band in bands(len(left)))
        return np.concatenate([sum(sign * values for sign, _, values in part) for part in parts])

    factor = radial(points) + 1e-10 * np.eye(len(points))
    cholesky.factorise(factor)

    def features_of(inputs: Floats) -> Floats:
        whitened = cholesky.solve_triangular(factor, radial(inputs @ prior.metric).T).T
        return np.hstack([whitened, prior.linear_features(inputs)])

    features = features_of(copies)
    repeated = np.repeat(Y, _COPIES, axis=0)
    normal, projected = features.T @ features, features.T @ repeated
    np.einsum("ii->i", normal)[:] += _COPIES * prior.ridge + 1e-14 * np.trace(normal)
    solutions = []
    for block in slice(0, 0), *blocks:
        out = slice(_COPIES * block.start, _COPIES * block.stop)
        system = normal - features[out].T @ features[out]
        cholesky.factorise(system)
        solutions.append(cholesky.solve(system, projected - features[out].T @ repeated[out]))
    errors = Y - features_of(X) @ solutions[0]
    dual = np.array(
        [cholesky.solve_triangular(factor, each[: len(points)], transposed=True) for each in solutions]
    )
    primal, least = np.array(solutions)[:, len(points) :], np.mean(errors**2, axis=0) + 1e-32
    return _fold_fits(prior, points, dual[..., None], primal[..., None], least, errors)


def _fold_fits(
    prior: Prior, points: Floats, dual: Floats, primal: Floats, least: Floats, errors: Floats
) -> FoldFits[Posterior]:
    """Entry 0 of the coefficients is the fit to every row."""
    whole, by_fold = (
        Posterior(prior=prior, points=points, dual=dual[part], primal=primal[part], least_variance=least)
        for part in (slice(1), slice(1, None))
    )
    return FoldFits(whole, by_fold, errors)
