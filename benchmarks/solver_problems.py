"""The problems that the solver is measured on, and a check of its gap that shares no code with it."""

import time
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from threadpoolctl import ThreadpoolController

from mklgui.data import SYSTEM_PRESETS
from mklgui.kernels import Gaussian, GeneralizedChebyshev, Linear, Matern, ModifiedChebyshev, Polynomial
from mklgui.models import MKLSVR

KERNEL_SETS = {
    3: [Linear(), Gaussian(sigma=1.0), Gaussian(sigma=2.5)],
    6: [Linear(), *(Gaussian(sigma=sigma) for sigma in (0.25, 0.5, 1, 2, 4))],
    12: [
        Linear(),
        *(Polynomial(degree=degree) for degree in (2, 3)),
        *(Matern(sigma=sigma) for sigma in (1, 3)),
        *(Gaussian(sigma=sigma) for sigma in (0.5, 0.7, 1, 1.5, 2, 3, 5)),
    ],
}
LAGS = {"Lorenz": 6, "Hénon": 3}


@cache
def _series(system, length):
    return SYSTEM_PRESETS[system].replace(length=length).generate().columns[0].values


def one_step_problem(system, n, noise):
    """n pairs for predicting the first coordinate one step ahead, scaled to ±1."""
    series = _series(system, n + LAGS[system])
    series = series + noise * series.std() * np.random.default_rng(n).normal(size=len(series))
    windows = sliding_window_view(2 * (series - series.min()) / np.ptp(series) - 1, LAGS[system] + 1)
    return windows[:, :-1].copy(), windows[:, -1].copy()


def timed_fit(model, X, y):
    """Processor seconds on one thread. A quick fit is repeated, and the best of up to five counts."""
    times = []
    with _threads().limit(limits=1):
        while len(times) < 5 and sum(times) < 0.25:
            start = time.process_time()
            model.fit(X, y)
            times.append(time.process_time() - start)
    return min(times)


@cache
def _threads():
    import scipy.linalg  # noqa: F401  (only libraries that are loaded can be limited)

    return ThreadpoolController()


def recomputed_gap(model, X, y):
    """(primal − dual) / primal, from the public attributes and plain kernels at trace n."""
    a, mu, vectors = model.dual_coef_, model.weights_, X[model.support_]
    squared = model.loss == "squared"
    assert abs(a.sum()) <= 1e-12 * np.abs(a).sum()
    assert squared or np.abs(a).max(initial=0) <= model.C
    products = np.zeros((len(mu), len(X)))
    for kernel, product in zip(model.kernels, products, strict=True):
        if len(a):
            product[:] = np.concatenate(
                [kernel(X[at : at + 500], vectors) @ a for at in range(0, len(X), 500)]
            )
            product /= kernel.diagonal(X).mean() or 1
    energies = np.maximum(products[:, model.support_] @ a / 2, 0)
    residuals = y - mu @ products - model.intercept_
    if squared:
        loss, price = residuals @ residuals / 2, a @ a / (2 * model.C)
    else:
        loss, price = np.maximum(np.abs(residuals) - model.epsilon, 0).sum(), model.epsilon * np.abs(a).sum()
    most = energies.max()
    if model.weighting == "equal":
        most = energies.mean()
    elif model.weighting == "lp" and most:
        most *= np.mean((energies / most) ** (model.p / (model.p - 1))) ** (1 - 1 / model.p)
    primal, dual = mu @ energies + model.C * loss, y[model.support_] @ a - price - most
    return (primal - dual) / primal if primal else 0.0


def awkward_problem(seed, rows=(5, 1000)):
    """A seeded problem from the whole range that the solver must survive: a model, X and y."""
    rng = np.random.default_rng(seed)
    n = 2 if rng.random() < 0.03 else round(np.exp(rng.uniform(*np.log(rows))))
    X = rng.uniform(-0.9, 0.9, (n, rng.integers(1, 7)))
    if rng.random() < 0.2:
        X[n // 2 :] = X[rng.integers(0, n // 2, n - n // 2)]
    y = np.sin(X @ rng.normal(0, 1.5, X.shape[1])) + X[:, 0] * X[:, -1] / 2
    y += rng.choice([0, 0, 0.001, 0.03, 0.3]) * rng.normal(size=n)
    if rng.random() < 0.03:
        y[:] = y[0]
    kernels = [_random_kernel(rng) for _ in range(rng.choice([1, 2, 3, 4, 6, 12, 50], p=_KERNEL_COUNTS))]
    if rng.random() < 0.2:
        kernels[-1] = kernels[0]
    wide = 1.1 * np.ptp(y)
    model = MKLSVR(
        kernels,
        C=10 ** rng.uniform(-3, 6),
        epsilon=rng.choice([0, 10 ** rng.uniform(-5, 0), wide], p=[0.15, 0.82, 0.03]),
        loss=str(rng.choice(["epsilon", "squared"], p=[0.85, 0.15])),
        weighting=str(rng.choice(["sparse", "lp", "equal"], p=[0.7, 0.2, 0.1])),
        p=rng.choice([1.01, 1.33, 2, 4, 100]),
    )
    return model, X, y


_KERNEL_COUNTS = [0.2, 0.15, 0.2, 0.15, 0.15, 0.1, 0.05]


def _random_kernel(rng):
    width = 10 ** rng.uniform(-1, 1)
    # On one input the linear kernel has rank one.
    kinds = [
        Gaussian(sigma=width),
        Linear(),
        Polynomial(),
        Matern(),
        GeneralizedChebyshev(),
        ModifiedChebyshev(),
    ]
    return kinds[rng.choice(len(kinds), p=[0.5, 0.15, 0.1, 0.15, 0.05, 0.05])]
