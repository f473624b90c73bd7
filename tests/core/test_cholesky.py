import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import cython_lapack

from mklgui.core import cholesky
from mklgui.core.errors import Cancelled
from mklgui.core.monitor import Monitor


def positive_definite(size):
    root = np.random.default_rng(size).normal(size=(size, size))
    return root @ root.T + np.eye(size)


@pytest.mark.parametrize("size", [1, 40, 384, 450])
def test_it_agrees_with_numpy_at_once_and_in_blocks(size, monkeypatch):
    monkeypatch.setattr(cholesky, "_AT_ONCE", 100)
    matrix, right = positive_definite(size), np.random.default_rng(0).normal(size=(size, 3))
    factor, lower = np.tril(matrix), np.linalg.cholesky(matrix)
    cholesky.factorise(factor, Monitor().check)
    assert_allclose(np.tril(factor), lower, atol=1e-10)
    for given in right, right[:, 0]:
        assert_allclose(matrix @ cholesky.solve(factor, given), given, atol=1e-10)
    assert_allclose(lower @ cholesky.solve_triangular(factor, right), right, atol=1e-10)
    assert_allclose(lower.T @ cholesky.solve_triangular(factor, right, transposed=True), right, atol=1e-10)
    cholesky.invert_triangle(whitening := factor.copy())
    assert_allclose(np.tril(whitening), np.linalg.inv(lower), atol=1e-10)
    cholesky.invert(factor)
    assert_allclose(np.tril(factor), np.tril(np.linalg.inv(matrix)), atol=1e-10)


def test_a_band_is_solved_as_its_whole_matrix_is():
    matrix = np.triu(np.tril(positive_definite(30), 4), -4) + 100 * np.eye(30)
    band = np.column_stack([np.pad(np.diag(matrix, -below), (0, below)) for below in range(5)])
    lower, right = np.linalg.cholesky(matrix), np.random.default_rng(0).normal(size=(30, 3))
    cholesky.factorise_band(band)
    assert_allclose(lower @ cholesky.solve_band(band, right), right, atol=1e-12)
    assert_allclose(lower.T @ cholesky.solve_band(band, right, transposed=True), right, atol=1e-12)


def test_an_indefinite_matrix_is_an_error():
    with pytest.raises(np.linalg.LinAlgError):
        cholesky.factorise(-positive_definite(5))


def test_a_large_factorisation_can_be_cancelled():
    monitor = Monitor()
    monitor.cancel()
    with pytest.raises(Cancelled):
        cholesky.factorise(np.eye(2001), monitor.check)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("dpotrf", "char int d int int"),
        ("dpotri", "char int d int int"),
        ("dpotrs", "char int int d int d int int"),
        ("dtrtri", "char char int d int int"),
        ("dpbtrf", "char int int d int int"),
        ("dtbtrs", "char char char int int int d int d int int"),
        ("dgeqrt", "int int int d int d int d int"),
        ("dorgqr", "int int int d int d d int int"),
        ("dtrtrs", "char char char int int d int d int int"),
    ],
)
def test_scipy_declares_the_arguments_that_are_passed(name, arguments):
    """ctypes checks nothing, so a SciPy with 64-bit integers must be noticed here."""
    declared = repr(cython_lapack.__pyx_capi__[name]).partition("(")[2].partition(")")[0]
    assert [kind.removesuffix(" *").rpartition("_")[2] for kind in declared.split(", ")] == arguments.split()
