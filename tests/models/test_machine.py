import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mklgui.core.errors import Refusal
from mklgui.kernels import Gaussian, Linear, OrthogonalChebyshev, Sigmoid
from mklgui.models import MKLSVR, Machine, MachineSettings, Scaler, fit_machine

X = np.random.default_rng(0).uniform(-1, 1, (70, 2))
y = np.sin(3 * X[:, 0]) + X[:, 1]
MODES = ("symmetric", "unit", "standard")


@pytest.mark.parametrize("scaling", MODES)
@given(st.integers(-150, 150), st.floats(-1000, 1000))
def test_scaling_meets_its_range_at_any_size(scaling, power, shift):
    values = (X + shift) * 10.0**power
    scaler = Scaler.learn(values, scaling)
    scaled = scaler.apply(values)
    measures = (np.mean, np.std) if scaling == "standard" else (np.min, np.max)
    expected = [-1, 1] if scaling == "symmetric" else [0, 1]
    np.testing.assert_allclose(np.transpose([f(scaled, axis=0) for f in measures]), [expected] * 2, atol=1e-9)
    np.testing.assert_allclose(scaler.restore(scaled), values, rtol=1e-9)


@pytest.mark.parametrize("scaling", MODES)
def test_a_column_that_varies_only_by_rounding_is_constant(scaling):
    values = np.array([[0.3, 0, 1], [0.1 + 0.2, 0, np.nan], [0.3, 0, 3]])
    scaled = Scaler.learn(values, scaling).apply(values)
    np.testing.assert_allclose(scaled[:, :2], 0, atol=1e-15)
    assert scaled[2, 2] == 1


@pytest.mark.parametrize("scaling", MODES)
def test_units_do_not_matter(scaling):
    settings = MachineSettings(scaling=scaling)
    plain, odd = fit_machine(settings, X, y), fit_machine(settings, X * [1e-9, 1e7] + [0, 5e7], 1e5 * y - 3)
    expected = 1e5 * plain.predict(X / 2) - 3
    np.testing.assert_allclose(odd.predict(X / 2 * [1e-9, 1e7] + [0, 5e7]), expected, atol=1)


def test_it_is_the_estimator_on_scaled_data():
    def scaled(values):
        return 2 * (values - values.min(axis=0)) / np.ptp(values, axis=0) - 1

    machine = fit_machine(MachineSettings(weighting="sparse"), X, y)
    model = MKLSVR().fit(scaled(X), scaled(y))
    np.testing.assert_array_equal(machine.support, model.support_)
    expected = (model.predict(scaled(X)) + 1) / 2 * np.ptp(y) + y.min()
    np.testing.assert_allclose(machine.predict(X), expected, atol=1e-6)


def test_shares_add_up_and_skip_kernels_that_are_off():
    kernels = (Linear(), Gaussian(sigma=9, enabled=False), Gaussian(sigma=0.5), Gaussian(sigma=30))
    machine = fit_machine(MachineSettings(kernels=kernels), X, y)
    many = np.random.default_rng(1).uniform(-1, 1, (5000, 2))
    shares = machine.shares(many)
    assert shares.shape == (3, 5000)
    np.testing.assert_allclose(shares.sum(axis=0) + machine.intercept, machine.predict(many), atol=1e-10)
    np.testing.assert_allclose(machine.predict(many[-1:]), machine.predict(many)[-1:], atol=1e-10)
    assert machine.predict(many[:0]).shape == (0,)


def test_all_kernels_off_is_refused_beside_the_editor():
    with pytest.raises(Refusal) as refused:
        fit_machine(MachineSettings(kernels=(Linear(enabled=False),)), X, y)
    assert refused.value.setting == "kernels"


@pytest.mark.parametrize("epsilon", [0.01, 5])
def test_a_saved_machine_predicts_the_same(epsilon):
    settings = MachineSettings(kernels=(Sigmoid(), OrthogonalChebyshev()), epsilon=epsilon)
    machine = fit_machine(settings, X, y)
    loaded = Machine.model_validate_json(machine.model_dump_json())
    assert loaded == machine
    assert loaded.converged
    assert any("repaired" in note for note in loaded.notes)
    np.testing.assert_array_equal(loaded.predict(2 * X), machine.predict(2 * X))


def test_a_saved_machine_whose_parts_disagree_is_rejected():
    expansion = fit_machine(MachineSettings(), X, y).expansion
    with pytest.raises(Refusal, match="do not match"):
        expansion.replace(coefficients=expansion.coefficients[1:])


def test_chebyshev_kernels_stay_finite_past_the_training_range_and_count_it():
    machine = fit_machine(MachineSettings(kernels=(OrthogonalChebyshev(),)), X, y)
    beyond = np.array([[0, 0], [1.5, 0], [0, -40]])
    assert (machine.outside_domain(X), machine.outside_domain(beyond)) == (0, 2)
    assert np.isfinite(machine.predict(beyond)).all()
