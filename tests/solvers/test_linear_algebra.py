import numpy as np
import pytest

from mklgui.kernels import Gaussian, Linear, Matern, fit_kernel
from mklgui.solvers.grams import TrueGrams
from mklgui.solvers.low_rank import factorise
from mklgui.solvers.problem import Problem
from mklgui.solvers.working_set import WorkingSet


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


@pytest.mark.parametrize("moved", [3, 40, 400])
@pytest.mark.parametrize("weights", [(0, 1, 0), (0.5, 0, 0.5), (0.2, 0.3, 0.5)])
def test_a_certificate_that_spares_idle_kernels_equals_the_whole_one(moved, weights):
    grams, matrices = grams_of([Linear(), Gaussian(), Matern()], 400)
    rng = np.random.default_rng(moved)
    problem = Problem(rng.normal(size=400), C=1, epsilon=0.1)
    working = WorkingSet(problem, grams, 1e-7, None)
    dual = rng.uniform(-0.01, 0.01, 400) * (rng.random(400) < 0.7)
    before = working.certified(dual, np.array([0.0, 1, 0]), problem.origin(3))
    dual = dual + np.r_[rng.uniform(-0.01, 0.01, moved), np.zeros(400 - moved)]
    point = working.certified(dual, np.array(weights, float), before)
    whole = problem.certify(dual, point.weights, matrices @ dual)
    np.testing.assert_allclose(point.energies, whole.energies, atol=1e-12)
    np.testing.assert_allclose(point.residuals, whole.residuals, atol=1e-12)
    assert point.gap == pytest.approx(whole.gap)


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
