import numpy as np
import pytest
from numpy.testing import assert_allclose

from mklgui.core.errors import Refusal
from mklgui.kernels import (
    GeneralizedChebyshev,
    Linear,
    ModifiedChebyshev,
    OrthogonalChebyshev,
    Polynomial,
    Sigmoid,
    fit_kernel,
)
from mklgui.models.machine import fit_machine
from mklgui.models.settings import MachineSettings
from mklgui.models.svr import MKLSVR

SINGULAR = [family(kind=kind) for family in (OrthogonalChebyshev, GeneralizedChebyshev) for kind in (1, 2)]
BOUNDED = [*SINGULAR, ModifiedChebyshev(), ModifiedChebyshev(kind=2)]
each_bounded = pytest.mark.parametrize("kernel", BOUNDED, ids=lambda kernel: kernel.describe())


@pytest.mark.parametrize("kernel", SINGULAR)
def test_a_point_beyond_the_edge_is_mirrored(kernel):
    Z = np.array([[0.2, -0.5], [0.7, 0.1]])
    expected = 2 * kernel([[0.9, 0.3]], Z) - kernel([[0.6, 0.2]], Z)
    assert_allclose(kernel([[1.2, 0.4]], Z), expected)
    assert np.isfinite(kernel([[1.0, -1.0], [1e300, 0.0]])).all()
    assert kernel.outside_domain([[1.0, 0], [0.999, 0], [0, -7]]) == 2


@each_bounded
def test_training_points_inside_the_domain_are_left_as_given(kernel):
    X = np.random.default_rng(0).uniform(-0.999, 0.999, (40, 2))
    fitted = fit_kernel(kernel, X, "none")
    assert_allclose(fitted(X), kernel(X))
    assert not fitted.notes


@each_bounded
def test_raw_inputs_far_outside_the_domain_are_still_learned(kernel):
    X = np.linspace(300, 900, 60)[:, None]
    between = (X[1:] + X[:-1]) / 2
    model = MKLSVR([kernel], C=1e4, epsilon=1e-3).fit(X, np.sin(X[:, 0] / 150))
    assert_allclose(model.predict(between), np.sin(between[:, 0] / 150), atol=0.01)
    assert "60 of 60 training points" in fit_kernel(kernel, X).notes[0]


@each_bounded
def test_a_rising_series_carries_on_rising_past_its_training_range(kernel):
    months = np.arange(400)
    series = 315 + 0.12 * months + 3 * np.sin(months * np.pi / 6)
    X, y = np.column_stack([series[2:-1], series[1:-2], series[:-3]]), series[3:]
    machine = fit_machine(MachineSettings(kernels=(kernel,)), X[:300], y[:300])
    held_at_the_edge = np.abs(y[300:] - y[:300].max()).mean()
    assert np.abs(machine.predict(X[300:]) - y[300:]).mean() < held_at_the_edge / 3
    assert machine.outside_domain(X[300:]) == (X[300:] > X[:300].max(axis=0)).any(axis=1).sum()
    assert machine.outside_domain(X[:300]) == 0


@each_bounded
def test_a_fit_has_no_jump_at_the_edge(kernel):
    X = np.linspace(-1, 1, 20)[:, None]
    values = fit_kernel(kernel, X)(np.linspace(0.9, 4, 20_000)[:, None], X)
    assert np.abs(np.diff(values, axis=0)).max() < 0.01


@each_bounded
def test_on_mauna_loa_the_rule_beats_holding_the_highest_training_value(kernel, shared):
    series = np.loadtxt(shared / "data/field/co2_mm_mlo.txt")[:, 4]
    X, y = np.lib.stride_tricks.sliding_window_view(series[:-1], 6), series[6:]
    machine = fit_machine(MachineSettings(kernels=(kernel,)), X[:534:2], y[:534:2])
    assert np.abs(machine.predict(X[534:]) - y[534:]).mean() < np.abs(y[534:] - y[:534].max()).mean()


def test_repair_sets_the_negative_eigenvalues_to_zero_and_says_so():
    X = np.random.default_rng(0).normal(size=(50, 3))
    kernel = Sigmoid(gamma=1, coef0=-0.5)
    values, vectors = np.linalg.eigh(kernel(X))
    fitted = fit_kernel(kernel, X, "none")
    assert values[0] < -1
    assert_allclose(fitted(X), vectors * values.clip(0) @ vectors.T, atol=1e-8)
    assert "repaired" in fitted.notes[0]


def test_a_repaired_kernel_is_mirrored_beyond_its_training_range():
    X = np.linspace(10, 12, 30)[:, None]
    fitted = fit_kernel(Sigmoid(gamma=0.01, coef0=-1), X)
    beyond, edge, mirrored = fitted(np.array([[12.5], [12.0], [11.5]]), X)
    assert_allclose(beyond, 2 * edge - mirrored)
    assert fitted.outside_domain(X + 0.1) == 2


def test_cosine_normalisation_is_equation_8_and_survives_the_origin():
    X = np.array([[3.0, 4.0], [0.0, 0.0], [1.0, 0.0]])
    assert_allclose(fit_kernel(Linear(), X, "cosine")(X), [[1, 0, 0.6], [0, 0, 0], [0.6, 0, 1]])


def test_overflow_is_refused_by_name():
    with pytest.raises(Refusal, match=r"Polynomial.*overflows"):
        fit_kernel(Polynomial(degree=20), np.full((3, 2), 1e30))
