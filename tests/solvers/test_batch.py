import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.svm import SVR

from mklgui.kernels import MKL_PAPER_SET, Gaussian, fit_kernel, gram_matrices
from mklgui.models.svr import MKLSVR
from mklgui.solvers.batch import solve_batch


def problems(kernels, count, seed):
    random = np.random.default_rng(seed)
    X = random.uniform(-1, 1, (count, 20, 2))
    X[:, 0] = X[:, 1]
    y = np.sin(3 * X[..., 0]) * X[..., 1] + 0.05 * random.normal(size=(count, 20))
    grams = np.array([gram_matrices([fit_kernel(kernel, x) for kernel in kernels], x) for x in X])
    return X, y, grams, random


def fitted_values(solved, grams):
    return (
        np.einsum("pm,pmij,pj->pi", solved.weights, grams, solved.coefficients) + solved.intercepts[:, None]
    )


def test_each_problem_in_the_stack_matches_libsvm():
    _, y, grams, random = problems([Gaussian(sigma=0.6)], 8, 0)
    C, epsilon = 10 ** random.uniform(0, 2, 8), random.uniform(0.01, 0.1, 8)
    solved = solve_batch(grams, y, C, epsilon, tolerance=1e-10)
    for i, ours in enumerate(fitted_values(solved, grams)):
        peer = SVR(kernel="precomputed", C=C[i], epsilon=epsilon[i], tol=1e-9).fit(grams[i, 0], y[i])
        assert_allclose(ours, peer.predict(grams[i, 0]), atol=1e-4)


def test_several_kernels_match_the_ordinary_solver():
    X, y, grams, _ = problems(MKL_PAPER_SET, 4, 1)
    solved = solve_batch(grams, y, np.full(4, 10.0), np.full(4, 0.02), tolerance=1e-10)
    for i, ours in enumerate(fitted_values(solved, grams)):
        model = MKLSVR(MKL_PAPER_SET, C=10, epsilon=0.02).fit(X[i], y[i])
        assert_allclose(ours, model.predict(X[i]), atol=2e-3)
        assert_allclose(solved.weights[i], model.weights_, atol=5e-3)


@pytest.mark.parametrize("kernels", [MKL_PAPER_SET[:1], MKL_PAPER_SET])
def test_the_whole_search_range_is_solved(kernels):
    _, y, grams, random = problems(kernels, 100, 2)
    y[0] = 0.3
    solved = solve_batch(grams, y, 10 ** random.uniform(-2, 6, 100), 10 ** random.uniform(-5, 0, 100))
    assert solved.gaps.max() <= 1e-6


def test_a_broken_problem_is_flagged_and_spares_the_others():
    _, y, grams, _ = problems(MKL_PAPER_SET, 3, 3)
    grams[1] = np.nan
    gaps = solve_batch(grams, y, np.ones(3), np.full(3, 0.01)).gaps
    assert list(gaps <= 1e-6) == [True, False, True]


def test_a_singular_problem_spares_the_others():
    _, y, grams, _ = problems(MKL_PAPER_SET[1:2], 3, 3)
    grams[1] = 2.0**80
    gaps = solve_batch(grams, y, np.ones(3), np.full(3, 0.01)).gaps
    assert list(gaps <= 1e-6) == [True, False, True]
