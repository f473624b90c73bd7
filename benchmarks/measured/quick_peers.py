"""Four simple probabilistic forecasters, each tuned by its CRPS on the last quarter of the training rows."""

from itertools import product

import numpy as np
from scipy.linalg import solve
from scipy.spatial.distance import cdist
from sklearn.ensemble import ExtraTreesRegressor

from benchmarks.measured.protocol import DECILES, Task, around, crps

VALIDATION_ORIGINS = 150
WINDOWS = (3, 6, 12, 24, 48, 96)


def _examples(values, lags, horizon):
    origins = np.arange(lags, len(values) - horizon + 1)
    return around(values, origins, -lags, 0), around(values, origins, 0, horizon)


class _Tuned:
    """`fit` returns a function from windows to deciles, or to points, which held-out errors then widen."""

    grid: tuple[tuple, ...]
    """The first setting is the number of lags."""

    def __init__(self, task: Task) -> None:
        self.horizon, self.centre, self.spread = task.horizon, task.training.mean(), task.training.std()
        values = self._standardised(task.training)
        split = min(3 * len(values) // 4, len(values) - self.horizon - 12)
        origins = np.unique(np.linspace(split, len(values) - self.horizon, VALIDATION_ORIGINS).astype(int))
        actual = around(values, origins, 0, self.horizon)

        def trial(choice):
            predicted = self.fit(values[:split], *choice)(around(values, origins, -choice[0], 0))
            offsets = 0.0
            if predicted.ndim == 2:
                offsets = np.quantile(actual - predicted, DECILES, axis=0).T
            return crps(np.atleast_3d(predicted) + offsets, actual), choice, offsets

        choices = [choice for choice in product(*self.grid) if choice[0] <= (split - self.horizon) / 3]
        _, self.choice, self.offsets = min(map(trial, choices), key=lambda tried: tried[0])
        self.learn(task.training)

    def _standardised(self, rows):
        return (rows - self.centre) / self.spread

    def learn(self, rows):
        self.predict = self.fit(self._standardised(rows), *self.choice)

    def deciles(self, histories):
        windows = self._standardised(np.array([history[-self.choice[0] :] for history in histories]))
        return self.centre + self.spread * (np.atleast_3d(self.predict(windows)) + self.offsets)


class Linear(_Tuned):
    """An autoregression, iterated."""

    grid = ((2, 4, 8, 16, 32, 64, 128, 200, 400),)

    def fit(self, values, lags):
        windows, following = _examples(values, lags, 1)
        design = np.column_stack([windows, np.ones(len(windows))])
        weights = solve(design.T @ design + 1e-6 * np.eye(lags + 1), design.T @ following[:, 0])

        def predict(queries):
            path = np.pad(queries, ((0, 0), (0, self.horizon)))
            for step in range(self.horizon):
                path[:, lags + step] = path[:, step : lags + step] @ weights[:-1] + weights[-1]
            return path[:, lags:]

        return predict


class Analogues(_Tuned):
    """The deciles of what followed the nearest windows."""

    grid = (WINDOWS, (5, 10, 20, 50))

    def fit(self, values, lags, count):
        windows, futures = _examples(values, lags, self.horizon)

        def predict(queries):
            nearest = np.argsort(cdist(queries, windows), axis=1)[:, :count]
            return np.moveaxis(np.quantile(futures[nearest], DECILES, axis=1), 0, -1)

        return predict


class Ridge(_Tuned):
    """Kernel ridge regression with an exponential kernel, for all steps at once."""

    grid = (WINDOWS, (1, 4), (1e-3, 0.1, 1))
    MOST_WINDOWS = 3000

    def fit(self, values, lags, width, ridge):
        windows, futures = _examples(values, lags, self.horizon)
        stride = -(-len(windows) // self.MOST_WINDOWS)
        windows, futures = windows[::-stride], futures[::-stride]

        def kernel(queries):
            squares = (queries**2).sum(axis=1)[:, None] + (windows**2).sum(axis=1) - 2 * queries @ windows.T
            return np.exp(-np.sqrt(np.abs(squares) / lags) / width)

        mean = futures.mean(axis=0)
        weights = solve(kernel(windows) + ridge * np.eye(len(windows)), futures - mean, assume_a="pos")
        return lambda queries: mean + kernel(queries) @ weights


class Forest(_Tuned):
    """Extremely randomised trees for all steps at once, read as a quantile forest (Meinshausen, 2006)."""

    grid = ((6, 12, 24, 48, 96), (3, 10))
    STEPS_SPLIT_ON = 12
    """Neighbouring steps ask for the same splits, and each one costs time."""

    def fit(self, values, lags, leaf):
        windows, futures = _examples(values, lags, self.horizon)
        steps = np.linspace(0, self.horizon - 1, self.STEPS_SPLIT_ON).astype(int)
        forest = ExtraTreesRegressor(100, min_samples_leaf=leaf, max_features=1 / 3, random_state=0)
        leaves = forest.fit(windows, futures[:, steps]).apply(windows)

        def deciles(query_leaves):
            together = leaves == query_leaves
            near = together.any(axis=1)
            weights = (together[near] / together[near].sum(axis=0)).sum(axis=1)
            return np.quantile(futures[near], DECILES, axis=0, weights=weights, method="inverted_cdf").T

        return lambda queries: np.array([deciles(row) for row in forest.apply(queries)])


QUICK_PEERS = {"Linear": Linear, "Analogues": Analogues, "Ridge": Ridge, "Forest": Forest}
