"""Kernels against other libraries and the printed equations."""

import numpy as np
import pytest
from numpy.polynomial import chebyshev
from numpy.testing import assert_allclose
from scipy import special
from scipy.spatial.distance import cdist
from sklearn.gaussian_process import kernels as gp
from sklearn.metrics import pairwise

from mklgui.kernels import (
    Cauchy,
    Gaussian,
    GeneralizedChebyshev,
    Linear,
    Matern,
    ModifiedChebyshev,
    OrthogonalChebyshev,
    Polynomial,
    Sigmoid,
    Wavelet,
    squared_distances,
)

random = np.random.default_rng(0)
X, Z = random.uniform(-1, 1, (70, 3)), random.uniform(-1, 1, (50, 3))
X[0] = [1 - 1e-9, -1 + 1e-9, 0.95]
x, z = X[:, None], Z[None]
inner, xx, zz = X @ Z.T, (x**2).sum(-1), (z**2).sum(-1)
POLYNOMIALS = {1: special.eval_chebyt, 2: special.eval_chebyu}


@pytest.mark.parametrize(
    ("kernel", "expected"),
    [
        (Linear(), pairwise.linear_kernel(X, Z)),
        (Gaussian(sigma=0.7), gp.RBF(0.7)(X, Z)),
        *((Matern(sigma=0.7, nu=nu), gp.Matern(0.7, nu=nu)(X, Z)) for nu in (0.5, 1.5, 2.5)),
        (Cauchy(sigma=0.7), gp.RationalQuadratic(0.7 / np.sqrt(2), alpha=1)(X, Z)),
        (Polynomial(degree=4, gamma=0.3, coef0=2), pairwise.polynomial_kernel(X, Z, 4, 0.3, 2)),
        (Sigmoid(gamma=0.3, coef0=-1), pairwise.sigmoid_kernel(X, Z, 0.3, -1)),
        (Wavelet(dilation=0.8), (np.cos(1.75 * (x - z) / 0.8) * np.exp(-((x - z) ** 2) / 1.28)).prod(-1)),
    ],
)
def test_classic_kernels(kernel, expected):
    assert_allclose(kernel(X, Z), expected, rtol=1e-10, atol=1e-13)


def test_equations_9_and_10_which_list_orders_0_to_2():
    each_input = (1 + x * z + (2 * x**2 - 1) * (2 * z**2 - 1)) / np.sqrt(1 - x * z)
    kernel = OrthogonalChebyshev(order=2)
    assert_allclose(kernel(X[:, :1], Z[:, :1]), each_input[..., 0], atol=1e-12)
    assert_allclose(kernel(X, Z), each_input.prod(-1), atol=1e-12)


def test_equation_12_and_equation_13_with_the_gaussian_as_a_factor():
    series = 1 + inner + (2 * xx - 1) * (2 * zz - 1) + inner * (4 * xx - 3) * (4 * zz - 3)
    assert_allclose(GeneralizedChebyshev(order=3)(X, Z), series / np.sqrt(3 - inner), atol=1e-12)
    gaussian = pairwise.rbf_kernel(X, Z, gamma=0.4)
    assert_allclose(ModifiedChebyshev(order=3, gamma=0.4)(X, Z), series * gaussian, atol=1e-12)


@pytest.mark.parametrize("order", [0, 1, 4, 9])
def test_first_kind_against_numpy(order):
    series = (chebyshev.chebvander(x, order) * chebyshev.chebvander(z, order)).sum(-1)
    assert_allclose(
        OrthogonalChebyshev(order=order)(X, Z), (series / np.sqrt(1 - x * z)).prod(-1), atol=1e-10
    )


@pytest.mark.parametrize("order", [0, 1, 4, 9])
def test_second_kind_against_scipy(order):
    series = sum(special.eval_chebyu(i, x) * special.eval_chebyu(i, z) for i in range(order + 1))
    weight = np.sqrt((1 - x**2) * (1 - z**2) / (1 - x * z))
    assert_allclose(OrthogonalChebyshev(order=order, kind=2)(X, Z), (series * weight).prod(-1), atol=1e-9)


@pytest.mark.parametrize("kind", [1, 2])
def test_a_vector_polynomial_is_the_scalar_one_of_its_length_along_its_direction(kind):
    cosine = inner / np.sqrt(xx * zz)
    scalar = POLYNOMIALS[kind]
    series = sum(scalar(i, np.sqrt(xx)) * scalar(i, np.sqrt(zz)) * cosine ** (i % 2) for i in range(6))
    taper = np.sqrt((3 - xx) * (3 - zz)) if kind == 2 else 1
    assert_allclose(GeneralizedChebyshev(order=5, kind=kind)(X, Z), series * taper / np.sqrt(3 - inner))
    assert_allclose(ModifiedChebyshev(order=5, kind=kind)(X, Z), series * pairwise.rbf_kernel(X, Z, gamma=1))


def test_the_two_forms_that_the_manual_rejects_are_indeed_indefinite():
    root = np.sqrt(3 - Z @ Z.T)
    gaussian = pairwise.rbf_kernel(Z, gamma=1)
    assert np.linalg.eigvalsh(ModifiedChebyshev()(Z) / gaussian**2)[0] < -1
    assert np.linalg.eigvalsh(ModifiedChebyshev(kind=2)(Z) / gaussian * root)[0] < -1


@pytest.mark.parametrize("offset", [0, 1e6])
@pytest.mark.parametrize("rows", [5, 200])
def test_distances_keep_their_digits_for_nearly_equal_points(rows, offset):
    points = offset + np.random.default_rng(rows).normal(size=(rows, 4))
    points = np.vstack([points, points + 1e-9, points[:1] + 1e4])
    assert_allclose(squared_distances(points, points), cdist(points, points, "sqeuclidean"), rtol=1e-10)
