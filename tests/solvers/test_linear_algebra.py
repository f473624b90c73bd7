from dataclasses import replace

import numpy as np
import pytest

from mklgui.kernels import Gaussian, Linear, Matern, fit_kernel
from mklgui.solvers.grams import TrueGrams
from mklgui.solvers.low_rank import energy_bound, factorise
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


@pytest.mark.parametrize("kernel", [Linear(), Gaussian(sigma=2)])
@pytest.mark.parametrize("margin", [0.01, 1, 1000])
def test_an_energy_bound_is_above_the_energy_and_tightens_with_the_level(kernel, margin):
    grams, (matrix,) = grams_of([kernel], 600)
    dual = np.random.default_rng(0).choice([-1000.0, 1000.0], 600)
    energy = dual @ matrix @ dual / 2
    assert energy <= energy_bound(grams, dual, margin * energy) < energy + 5 * margin * energy


@pytest.mark.parametrize("used", [0, 1, 2])
def test_idle_kernels_energies_are_bounded_only_while_none_deserves_weight(used, monkeypatch):
    monkeypatch.setattr("mklgui.solvers.working_set._WORTH_BOUNDING", 0)
    grams, matrices = grams_of([Gaussian(sigma=0.3), Gaussian(sigma=10), Linear()], 200)
    y = np.sin(5 * grams.X).prod(axis=1) + 0.1 * np.random.default_rng(0).normal(size=200)
    problem, kernels = Problem(y, C=10, epsilon=0.01), np.array([used])
    start = replace(problem.origin(3), weights=np.eye(3)[used])
    point = WorkingSet(problem, grams, 1e-7, lambda *_: None).solve_part(start, np.arange(200), kernels)
    whole = problem.certify(point.dual, point.weights, matrices @ point.dual)
    assert (whole.gap <= 1e-7) == (used == 0)
    assert point.gap == pytest.approx(whole.gap, abs=1e-9)
    assert (point.energies >= whole.energies - 1e-9).all()
    if used:
        np.testing.assert_allclose(point.energies, whole.energies, atol=1e-9)


def test_a_rough_kernel_has_no_small_factor():
    assert factorise(grams_of([Matern(nu=0.5)], 500)[0], 1e-10, 250) is None
