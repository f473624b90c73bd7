import numpy as np
import pytest
from numpy.testing import assert_allclose

from mklgui.core.qr import factors_of, triangle_of


@pytest.mark.parametrize("shape", [(1, 1), (9, 1), (40, 32), (300, 75), (70, 70), (5, 8)])
def test_the_factors_are_numpys(shape):
    matrix = np.random.default_rng(0).normal(size=shape)
    basis, triangle = np.linalg.qr(matrix)
    assert_allclose(triangle_of(matrix), triangle, atol=1e-11)
    if shape[0] >= shape[1]:
        for ours, theirs in zip(factors_of(matrix), (basis, triangle), strict=True):
            assert_allclose(ours, theirs, atol=1e-11)
