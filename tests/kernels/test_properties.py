"""One suite for every kernel, with settings drawn from their declarations."""

from typing import get_args

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from mklgui.core.errors import Refusal
from mklgui.core.spec import settings_of
from mklgui.kernels import (
    KERNELS,
    PRESETS,
    FittedKernel,
    definiteness,
    fit_kernel,
    gram_matrices,
    gram_products,
    shape_curve,
)

pytestmark = pytest.mark.parametrize("family", KERNELS)
seeds = st.integers(0, 10**6)


def draw(family, seed, reach=0.99):
    random = np.random.default_rng(seed)
    values = {}
    for name, hints in settings_of(family).items():
        annotation = family.model_fields[name].annotation
        if choices := get_args(annotation):
            values[name] = choices[random.integers(len(choices))]
        elif hints.usual and hints.log:
            values[name] = float(np.exp(random.uniform(*np.log(hints.usual))))
        elif hints.usual:
            values[name] = annotation(random.uniform(*hints.usual))
    return family(**values), random.uniform(-reach, reach, (random.integers(2, 70), random.integers(1, 6)))


def assert_positive_semidefinite(matrix):
    values = np.linalg.eigvalsh(matrix)
    assert values[0] >= -1e-11 * values[-1]


@settings(max_examples=12)
@given(seed=seeds, reach=st.sampled_from([0.99, 1.5, 50]))
def test_symmetry_diagonal_and_definiteness_inside_and_outside_the_domain(family, seed, reach):
    kernel, X = draw(family, seed, reach)
    matrix = kernel(X)
    close = {"rtol": 1e-9, "atol": 1e-12 * np.abs(matrix).max()}
    assert np.isfinite(matrix).all()
    assert_allclose(matrix, matrix.T, **close)
    assert_allclose(kernel.diagonal(X), np.diag(matrix), **close)
    assert_allclose(kernel(X[:1], X), matrix[:1], **close)
    if kernel.positive_semidefinite:
        assert_positive_semidefinite(matrix)


@settings(max_examples=12)
@given(seed=seeds, reach=st.sampled_from([0.9, 3]), normalization=st.sampled_from(["trace", "cosine"]))
def test_a_fitted_kernel_is_valid_on_training_and_new_points_together(family, seed, reach, normalization):
    kernel, X = draw(family, seed, reach)
    fitted = fit_kernel(kernel, X, normalization)
    everything = np.vstack([X, 1.7 * X])
    matrix = fitted(everything)
    close = {"rtol": 1e-7, "atol": 1e-9 * np.abs(matrix).max()}
    assert_positive_semidefinite(matrix)
    assert_allclose(fitted(everything, X), matrix[:, : len(X)], **close)
    assert_allclose(fitted.diagonal(everything), np.diag(matrix), **close)
    # Repair leaves nothing of a sigmoid that is negative everywhere.
    if matrix.any():
        assert np.trace(fitted(X)) == pytest.approx(len(X))
    restored = FittedKernel.model_validate_json(fitted.model_dump_json())
    assert_allclose(restored(everything), matrix, **close)


def test_widths_divide_the_inputs(family):
    X = np.random.default_rng(0).uniform(-0.4, 0.4, (9, 2))
    assert_allclose(family(widths=(0.5, 3))(X), family()(X / [0.5, 3]))
    with pytest.raises(Refusal, match="3 widths, but there are 2 inputs"):
        family(widths=(1, 1, 1))(X)


def test_sharing_distances_between_kernels_changes_nothing(family):
    X, Z = np.random.default_rng(1).uniform(-1.2, 1.2, (2, 60, 3))
    kernels = [family(), family(widths=(1, 2, 3)), *(k for preset in PRESETS.values() for k in preset)]
    fitted = [fit_kernel(kernel, X) for kernel in kernels]
    assert_allclose(gram_matrices(fitted, Z, X), [kernel(Z, X) for kernel in fitted])
    values = np.linspace(-1, 2, len(X))
    assert_allclose(gram_products(fitted, Z, X, values), gram_matrices(fitted, Z, X) @ values, atol=1e-9)


def test_no_rows_give_an_empty_matrix(family):
    X = np.random.default_rng(1).uniform(-1.2, 1.2, (5, 3))
    fitted = fit_kernel(family(), X)
    assert fitted(X[:0], X).shape == (0, 5)
    assert fitted(X, X[:0]).shape == (5, 0)


def test_the_editor_gets_a_formula_a_shape_and_a_true_verdict(family):
    kernel = family()
    x, values = shape_curve(kernel, anchor=0.3)
    assert_allclose(values, kernel([[0.3]], x[:, None])[0])
    assert kernel.formula
    assert kernel.describe() not in [other().describe() for other in KERNELS if other is not family]
    X = np.random.default_rng(2).uniform(-1, 1, (500, 3))
    assert definiteness(kernel, X).positive_semidefinite == kernel.positive_semidefinite
