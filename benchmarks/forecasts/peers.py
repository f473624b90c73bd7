"""Other libraries' forecasters, each tuned by free runs on the last quarter and then refitted to all values.

A peer is a function of standardised training values and one choice from its grid, and returns a `Run`.
"""

from functools import lru_cache, partial
from itertools import product

import numpy as np
import pandas as pd
import pyEDM
from reservoirpy.mat_gen import uniform
from reservoirpy.nodes import NVAR, Reservoir, Ridge
from scipy.spatial.distance import cdist
from sklearn.kernel_ridge import KernelRidge
from sklearn.svm import SVR

from benchmarks.forecasts.measure import THRESHOLD, Run, validation_errors


def _pairs(values, dimension, delay):
    lags = 1 + delay * np.arange(dimension)
    rows = np.arange(lags[-1], len(values))
    return lags, values[rows[:, None] - lags], values[rows]


def _feed_back(predict, lags) -> Run:
    def run(histories, steps):
        path = np.pad(histories, ((0, 0), (0, steps)))
        for row in range(histories.shape[1], path.shape[1]):
            path[:, row] = np.clip(predict(path[:, row - lags]), -10, 10)
        return path[:, -steps:]

    return run


def _through_pyedm(method, inputs, targets, queries, **options):
    """pyEDM's own free runs take one origin at a time, so all origins go in as rows of one embedded table."""
    columns = [f"lag{lag}" for lag in range(inputs.shape[1])]
    table = pd.DataFrame(np.vstack([inputs, queries, queries[:1]]), columns=columns)
    table["next"] = np.pad(targets, (0, len(queries) + 1))
    table.insert(0, "time", np.arange(1, len(table) + 1))
    ranges = {"lib": [1, len(inputs)], "pred": [len(inputs) + 1, len(table)]}
    result = method(table, columns, "next", **ranges, Tp=0, embedded=True, kdWorkers=1, **options)
    return (result["predictions"] if isinstance(result, dict) else result)["Predictions"].to_numpy()[:-1]


def simplex(values, dimension, delay, final=False):
    lags, inputs, targets = _pairs(values, dimension, delay)

    def predict(queries):
        distances = cdist(queries, inputs)
        nearest = np.argpartition(distances, dimension + 1, axis=1)[:, : dimension + 1]
        near = np.take_along_axis(distances, nearest, axis=1)
        weights = np.exp(-near / np.maximum(near.min(axis=1, keepdims=True), 1e-6))
        return (weights * targets[nearest]).sum(axis=1) / weights.sum(axis=1)

    library = partial(_through_pyedm, pyEDM.Simplex, inputs, targets)
    return _feed_back(_checked(library, predict, inputs) if final else predict, lags)


def s_map(values, dimension, delay, theta, final=False):
    lags, inputs, targets = _pairs(values, dimension, delay)
    design = np.column_stack([np.ones(len(inputs)), inputs, targets])

    def predict(queries):
        distances = cdist(queries, inputs)
        weights = np.exp(-theta * distances / distances.mean(axis=1, keepdims=True))
        factors = np.linalg.qr(weights[..., None] * design, mode="r")
        slopes = (np.linalg.pinv(factors[:, :-1, :-1], rtol=2e-13) @ factors[:, :-1, -1:])[..., 0]
        return slopes[:, 0] + (slopes[:, 1:] * queries).sum(axis=1)

    library = partial(_through_pyedm, pyEDM.SMap, inputs, targets, theta=theta)
    return _feed_back(_checked(library, predict, inputs) if final else predict, lags)


def _checked(library, stand_in, inputs):
    """Tuning through pyEDM would take hours. A quicker stand-in tunes, and must agree with the real thing."""
    queries = inputs[::97] + 0.003
    np.testing.assert_allclose(stand_in(queries), library(queries), atol=1e-3)
    return library


def _jittered(values, noise, seed):
    """Noise on the training inputs teaches a model to return to the attractor, which steadies its runs."""
    return values + noise * np.random.default_rng(seed).standard_normal(len(values))


@lru_cache(maxsize=1)
def _reservoir(radius, leak, scaling, seed):
    bias = partial(uniform, low=-max(scaling, 0.5), high=max(scaling, 0.5))
    wiring = {"input_connectivity": 1.0, "rc_connectivity": 0.02, "Win": uniform, "bias": bias}
    node = Reservoir(500, leak, radius, scaling, **wiring, seed=seed)
    node.initialize(np.zeros((1, 1)))
    return node


def echo_state(values, radius, leak, scaling, steadying, seed=0, final=False):
    ridge, noise = steadying
    node = _reservoir(radius, leak, scaling, seed)
    node.reset()
    states = node.run(_jittered(values, noise, seed)[:-1, None])
    readout = Ridge(ridge, solver="qr").fit(states[50:], values[51:, None])

    def run(histories, steps):
        # The node's own update, applied to every origin at once.
        path = np.pad(histories, ((0, 0), (0, steps)))
        state = np.zeros((node.units, len(path)))
        for row in range(1, path.shape[1]):
            drive = node.W @ state + node.Win @ path[None, :, row - 1] + node.bias[:, None]
            state = (1 - leak) * state + leak * np.tanh(drive)
            if row >= histories.shape[1]:
                path[:, row] = state.T @ readout.Wout[:, 0] + readout.bias
        return path[:, -steps:]

    return run


def nvar(values, shape, delay, steadying, seed=0, final=False):
    (dimension, order), (ridge, noise) = shape, steadying
    lags, inputs, _ = _pairs(_jittered(values, noise, seed), dimension, delay)
    targets = values[lags[-1] :]
    # One node holds the monomials of one order, so every order up to the highest gets its own.
    nodes = [NVAR(dimension, power, delay) for power in range(2, order + 1)]
    for node in nodes:
        node.initialize(values[:, None])

    def features(windows):
        return np.hstack([windows, *(windows[:, node._monomial_idx].prod(axis=2) for node in nodes)])

    readout = Ridge(ridge, solver="qr").fit(features(inputs), (targets - inputs[:, 0])[:, None])
    return _feed_back(lambda q: q[:, 0] + features(q) @ readout.Wout[:, 0] + readout.bias, lags)


def _gaussian_sum(centres, coefficients, gamma, intercept=0.0):
    return lambda queries: np.exp(-gamma * cdist(queries, centres, "sqeuclidean")) @ coefficients + intercept


def svr(values, embedding, width, price, final=False):
    lags, inputs, targets = _pairs(values, *embedding)
    gamma, (cost, epsilon) = 1 / (width * len(lags)), price
    model = SVR(gamma=gamma, C=cost, epsilon=epsilon, tol=min(epsilon, 1e-3), max_iter=100_000)
    model.fit(inputs, targets)
    return _feed_back(
        _gaussian_sum(model.support_vectors_, model.dual_coef_[0], gamma, model.intercept_), lags
    )


def kernel_ridge(values, embedding, width, ridge, final=False):
    lags, inputs, targets = _pairs(values, *embedding)
    gamma = 1 / (width * len(lags))
    model = KernelRidge(alpha=ridge, kernel="rbf", gamma=gamma).fit(inputs, targets)
    return _feed_back(_gaussian_sum(inputs, model.dual_coef_, gamma), lags)


def parroting(values, length, final=False):
    """Finds the stretch most like the last `length` values, and copies what followed it."""
    _, inputs, targets = _pairs(values, length, 1)

    def run(histories, steps):
        best = cdist(histories[:, : -length - 1 : -1], inputs[:-50]).argmin(axis=1)
        return np.array([np.resize(targets[row:], steps) for row in best])

    return run


_EMBEDDINGS = [(2, 1), (3, 1), (4, 1), (6, 1), (9, 1), (14, 1), (20, 1), (4, 3), (6, 2), (10, 2), (10, 3)]
_SHAPES = [
    (2, 2),
    (2, 3),
    (2, 5),
    (3, 3),
    (3, 5),
    (4, 2),
    (4, 3),
    (4, 5),
    (6, 2),
    (6, 3),
    (6, 4),
    (10, 2),
    (10, 3),
]
_STEADYING = [(1e-12, 0), (1e-6, 0), (1e-2, 0), (1e-9, 1e-4), (1e-6, 1e-3), (1e-4, 1e-2), (1e-2, 3e-2)]
"""Pairs of a ridge and a training noise."""
PEERS = {
    "Simplex": (simplex, [(1, 2, 3, 4, 6, 9, 14, 20), (1, 2, 3)]),
    "S-map": (s_map, [(2, 3, 4, 6, 9, 14), (1, 3), (3, 8, 16, 32)]),
    "Echo state": (
        echo_state,
        [(0.3, 0.7, 1.1), (0.4, 1.0), (0.2, 0.6, 1.8), [*_STEADYING, (1e-9, 0), (1e-4, 0)]],
    ),
    "NVAR": (nvar, [_SHAPES, (1, 2, 3), _STEADYING]),
    "SVR": (svr, [_EMBEDDINGS, (0.4, 2), ((1e3, 1e-4), (100, 0.01), (5, 0.01))]),
    "Parroting": (parroting, [(1, 2, 3, 4, 6, 9, 14, 20, 30, 50)]),
    "Kernel ridge": (kernel_ridge, [_EMBEDDINGS, (0.4, 1.5, 6), (1e-12, 1e-9, 1e-6, 1e-4, 1e-2)]),
}


_RANDOMISED = ("Echo state", "NVAR")
_FINALISTS, _SEEDS = 5, 3


def tuned(name: str, training: np.ndarray, exponent: float) -> Run:
    """The peer with its best settings, in the series' own units."""
    fit, grid = PEERS[name]
    centre, spread = training.mean(), training.std()
    values = (training - centre) / spread

    def rank(choice):
        errors = validation_errors(fit(values[: 3 * len(values) // 4], *choice), values, exponent)
        # The quarter is too short for the valid time alone to tell good settings apart. But the randomised
        # peers can start very accurately and then blow up, which the size of the error alone rewards.
        failed = np.mean(errors == THRESHOLD) if name in _RANDOMISED else 0
        return failed, np.log(errors).mean()

    best, *runners_up = sorted(product(*grid), key=rank)
    if name in _RANDOMISED:
        finalists = product([best, *runners_up][:_FINALISTS], range(_SEEDS))
        best = min(((*choice, seed) for choice, seed in finalists), key=rank)
    run = fit(values, *best, final=True)
    return lambda histories, steps: centre + spread * run((histories - centre) / spread, steps)
