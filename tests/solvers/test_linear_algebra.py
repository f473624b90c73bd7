import numpy as np
import pytest

from mklgui.kernels import Gaussian, Linear, Matern, fit_kernel
from mklgui.solvers.grams import TrueGrams
from mklgui.solvers.low_rank import factorise


def never_cancelled():
    pass


def grams_of(kernels, n, inputs=2):
    X = np.random.default_rng(n).uniform(-1, 1, (n, inputs))
    fitted = [fit_kernel(kernel, X) for kernel in kernels]
    return TrueGrams(fitted, X, never_cancelled), np.array([kernel(X) for kernel in fitted])


@pytest.mark.parametrize("support", [0, 5, 300, 450])
def test_tiled_products_equal_whole_ones(support):
    grams, matrices = grams_of([Linear(), Gaussian()], 450)
    rng = np.random.default_rng(0)
    dual = rng.permutation(np.r_[rng.normal(size=support), np.zeros(450 - support)])
    np.testing.assert_allclose(grams.times(dual), matrices @ dual, atol=1e-11)
    rows = np.flatnonzero(dual == 0) if support < 450 else np.arange(450)
    np.testing.assert_allclose(grams.dense(rows).matrices, matrices[:, rows][:, :, rows], atol=1e-13)


def test_factors_are_accurate_small_and_invertible():
    grams, matrices = grams_of([Linear(), Gaussian()], 500)
    factored = factorise(grams, 1e-10, 250)
    assert factored.ranks[0] == 2
    assert factored.ranks[1] < 100
    np.testing.assert_allclose([factor.T @ factor for factor in factored.factors], matrices, atol=1e-10)
    weights, diagonal, right = np.array([0.3, 0.7]), np.linspace(0.1, 1, 500), np.sin(np.arange(500))
    expected = np.linalg.solve(np.tensordot(weights, matrices, 1) + np.diag(diagonal), right)
    np.testing.assert_allclose(factored.inverse(weights, diagonal)(right), expected, atol=1e-6)


def test_a_rough_kernel_has_no_small_factor():
    assert factorise(grams_of([Matern(nu=0.5)], 500)[0], 1e-10, 250) is None
