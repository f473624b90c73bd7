import numpy as np
import pytest

from mklgui.core.errors import Refusal
from mklgui.data import SYSTEM_PRESETS, Equations, Simulation
from mklgui.dynamics import lyapunov_spectrum
from mklgui.dynamics.stepping.tangents import kaplan_yorke


def states(title, length, noise=0.0):
    data = SYSTEM_PRESETS[title].replace(length=length, noise=noise).generate()
    return data.matrix(data.names)


def test_full_states_give_the_published_spectra():
    assert lyapunov_spectrum(states("Hénon", 1000)).values == pytest.approx([0.419, -1.623], rel=0.05)
    lorenz = lyapunov_spectrum(states("Lorenz", 1500))
    assert lorenz.values / 0.05 == pytest.approx([0.906, 0, -14.57], rel=0.1, abs=0.05)
    assert lorenz.dimension == pytest.approx(2.06, abs=0.02)


def test_noise_and_gaps_leave_the_exponent_and_add_no_spurious_ones():
    x = states("Lorenz", 2000, noise=0.02)[:, 0]
    x[300::400] = np.nan
    found = lyapunov_spectrum(x)
    assert found.interval[0] < 0.906 * 0.05 < found.interval[1] < 1.4 * found.interval[0]
    assert len(found.values) <= 2
    assert found.dimension_range[0] <= 2.06 <= found.dimension_range[1]


def test_a_map_that_lingers_is_not_given_the_windows_of_a_flow():
    holmes = Equations(text="x <- y; y <- -0.2*x + 2.77*y - y^3; x(0) = 1.6")
    x = Simulation(system=holmes, length=800).generate().column("x").values
    assert lyapunov_spectrum(x).largest == pytest.approx(0.595, rel=0.05)


def test_noise_has_no_exponents_and_a_constant_is_refused():
    assert lyapunov_spectrum(np.random.default_rng(0).normal(size=400)) is None
    with pytest.raises(Refusal, match="does not vary"):
        lyapunov_spectrum(np.ones((100, 2)))


@pytest.mark.parametrize(("exponents", "dimension"), [([1, 0, -4], 2.25), ([-1, -2], 0), ([1, -0.5], None)])
def test_kaplan_and_yorkes_formula(exponents, dimension):
    assert kaplan_yorke(np.array(exponents)) == dimension
