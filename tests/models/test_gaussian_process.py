"""Gaussian-process fits, against plain formulas and other libraries. Each radial kernel takes part."""

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge

from mklgui.core.monitor import Monitor
from mklgui.kernels import RADIAL_KERNELS, Gaussian
from mklgui.models.gaussian_process import ChebyshevFit, Prior, fit_exactly, fit_nystrom, maximise_evidence
from mklgui.models.gaussian_process.gram import Gram

X, Y, QUERIES = (
    np.random.default_rng(seed).standard_normal(shape)
    for seed, shape in enumerate([(147, 6), (147, 2), (4, 6)])
)
METRIC = 0.4 * np.eye(6) + 0.05 * np.random.default_rng(3).standard_normal((6, 6))
BLOCKS = [slice(17, 42), slice(87, 97)]


@pytest.fixture(params=RADIAL_KERNELS)
def kind(request):
    return request.param


@pytest.fixture(params=[False, True], ids=["plain", "mirrored"])
def prior(kind, request):
    return Prior(kernel=kind.unit().with_metric(METRIC).replace(mirrored=request.param), ridge=0.01)


def gram(prior, A, B, metric=METRIC):
    shape, mirrored = type(prior.kernel).unit(), prior.kernel.mirrored
    radial = shape(A @ metric, B @ metric) - mirrored * shape(A @ metric, -B @ metric)
    return radial + prior.linear * (A @ B.T + (not mirrored)) / A.shape[1]


def test_each_fold_is_kernel_ridge_without_its_block(prior):
    fits = fit_exactly(prior, X, Y, BLOCKS)
    predicted = [
        fits.whole.estimate(QUERIES).value,
        *np.split(fits.by_fold.estimate(np.tile(QUERIES, (2, 1))).value, 2),
    ]
    for block, value in zip([slice(0), *BLOCKS], predicted, strict=True):
        kept = np.delete(X, block, axis=0)
        ridge = KernelRidge(prior.ridge, kernel="precomputed").fit(
            gram(prior, kept, kept), np.delete(Y, block, axis=0)
        )
        assert value == pytest.approx(ridge.predict(gram(prior, QUERIES, kept)), abs=1e-8)


def test_a_fits_gradient_is_its_slope(prior):
    fit = fit_nystrom(prior, X, Y, np.full(6, 0.01)).whole
    gradient = fit.estimate(QUERIES, True).gradient
    for index, nudge in enumerate(1e-5 * np.eye(6)):
        above, below = (fit.estimate(QUERIES + sign * nudge).value for sign in (1, -1))
        assert gradient[..., index] == pytest.approx((above - below) / 2e-5, abs=1e-5)


def test_the_metrics_gradient_is_the_evidences_slope(prior):
    y = Y[:, :1]

    def covariance(stretch):
        return gram(prior, X, X, METRIC @ (np.eye(6) + stretch)) + 0.01 * np.eye(len(X))

    def cost(stretch):
        matrix = covariance(stretch)
        return (np.linalg.slogdet(matrix)[1] + (y.T @ np.linalg.solve(matrix, y)).item()) / 2

    workspace, inverse = Gram(len(X), len(prior.signs)), np.linalg.inv(covariance(0))
    workspace.factorise(prior, X)
    direction = np.random.default_rng(3).standard_normal((6, 6))
    slope = (cost(1e-6 * direction) - cost(-1e-6 * direction)) / 2e-6
    assert np.sum(workspace.metric_gradient(prior, inverse, inverse @ y) * direction) == pytest.approx(
        slope, rel=1e-4
    )


def test_the_evidence_mutes_the_inputs_that_do_not_matter():
    inputs = np.random.default_rng(0).uniform(-1, 1, (200, 4))
    targets = np.cos(3 * inputs[:, 2:3]) + 0.02 * np.random.default_rng(1).standard_normal((200, 1))
    prior = Prior(kernel=Gaussian.unit().with_metric(np.eye(4)), ridge=1e-3)
    learned = maximise_evidence(prior, inputs, targets, 12, Monitor())
    widths = learned.prior.kernel.widths
    assert np.delete(widths, 2).min() > 5 * widths[2]
    assert learned.cost == pytest.approx(np.log(0.02), abs=0.3)


def test_a_chebyshev_ratio_recovers_a_rational_function():
    def rule(points):
        return 4.1 / (1 + points[:, :1] ** 2) - 2.8 + 0.05 * points[:, 1:]

    query = np.array([[0.5, -0.7]])
    estimate = ChebyshevFit(X[:, :2], rule(X[:, :2]), 60, ratio=True).fits().whole.estimate(query, True)
    assert estimate.value == pytest.approx(rule(query), abs=1e-9)
    assert estimate.gradient[0, 0] == pytest.approx([-4.1 / 1.25**2, 0.05], abs=1e-5)


@pytest.mark.parametrize(("ratio", "mirrored"), [(False, False), (False, True), (True, False), (True, True)])
def test_a_chebyshev_fits_gradient_is_its_slope(ratio, mirrored):
    inputs, queries = X[:, :3], QUERIES[:, :3] / 2
    targets = np.sin(inputs @ METRIC[:3, : 2 - ratio])
    fit = ChebyshevFit(inputs, targets, 110, ratio, mirrored).fits(BLOCKS).by_fold
    nudged = [
        fit.estimate(queries + nudge).value - fit.estimate(queries - nudge).value
        for nudge in 1e-5 * np.eye(3)
    ]
    assert fit.degree >= 3
    assert fit.estimate(queries, True).gradient == pytest.approx(np.dstack(nudged) / 2e-5, abs=1e-7)


def test_each_chebyshev_fold_is_least_squares_without_its_block():
    x, queries = X[:, 0], np.array([[0.4], [0.8]])
    y = 3.6 * x * (1 - x) + 0.01 * Y[:, 0]
    by_fold = ChebyshevFit(x[:, None], y[:, None], 3).fits(BLOCKS).by_fold
    expected = [
        np.polyval(np.polyfit(np.delete(x, block), np.delete(y, block), 2), query)
        for block, query in zip(BLOCKS, queries, strict=True)
    ]
    assert by_fold.estimate(queries).value == pytest.approx(np.array(expected), abs=1e-10)
