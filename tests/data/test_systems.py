import numpy as np
import pytest
from scipy.integrate import solve_ivp

from mklgui.core.errors import Cancelled, Refusal
from mklgui.core.monitor import Monitor
from mklgui.core.spec import settings_of
from mklgui.data import (
    SYSTEM_PRESETS,
    SYSTEMS,
    Chua,
    Duffing,
    Equations,
    Henon,
    Ikeda,
    Logistic,
    Lorenz,
    Lorenz96,
    MackeyGlass,
    MackeyGlassMap,
    Pendulum,
    Rossler,
    Simulation,
)
from mklgui.data.dataset import Dataset


def orbit(system, length, step=None):
    dataset = Simulation(system=system, length=length, step=step, transient=0).generate()
    return dataset.matrix(system.coordinates)


def chua(t, x, y, z):
    diode = -8 / 7 * x if abs(x) < 1 else -5 / 7 * x - 3 / 7 * np.sign(x)
    return 9 * (y - x - diode), x - y + z, -100 / 7 * y


@pytest.mark.parametrize(
    ("system", "velocity", "length"),
    [
        (Lorenz(), lambda t, x, y, z: (10 * (y - x), 28 * x - x * z - y, x * y - 8 * z / 3), 60),
        (Rossler(), lambda t, x, y, z: (-y - z, x + 0.2 * y, 0.2 + x * z - 5.7 * z), 100),
        (Chua(), chua, 40),
        (Duffing(), lambda t, x, v: (v, x - x**3 - 0.3 * v + 0.5 * np.cos(1.2 * t)), 50),
        (Pendulum(g=0.9), lambda t, v, a: (0.9 * np.cos(2 * t / 3) - v / 2 - np.sin(a), v), 50),
        (Lorenz96(), lambda t, *x: (np.roll(x, -1) - np.roll(x, 2)) * np.roll(x, 1) - x + 8, 40),
    ],
)
def test_flows_follow_an_independent_integrator(system, velocity, length):
    ours, times = orbit(system, length), system.usual_step * np.arange(length)
    exact = solve_ivp(
        lambda t, s: velocity(t, *s), (0, times[-1]), ours[0], "DOP853", times, rtol=1e-11, atol=1e-12
    )
    assert np.abs(ours - exact.y.T).max() < 5e-4 * ours.std()


@pytest.mark.parametrize(("tau", "step"), [(17, 4), (17.3, 0.1)])
def test_the_delay_equation_follows_the_method_of_steps(tau, step):
    pieces = [lambda t: np.array([1.2])]
    for k in range(6):

        def velocity(t, x, past=pieces[-1]):
            return 0.2 * past(t - tau) / (1 + past(t - tau) ** 10) - 0.1 * x

        span = (k * tau, (k + 1) * tau)
        pieces.append(
            solve_ivp(velocity, span, pieces[-1](span[0]), dense_output=True, rtol=1e-10, atol=1e-12).sol
        )
    times = np.arange(0, 100, step)
    exact = [pieces[1 + int(t // tau)](t) for t in times]
    assert orbit(MackeyGlass(tau=tau), len(times), step) == pytest.approx(np.array(exact), abs=1e-6)


def test_the_papers_lorenz_takes_one_runge_kutta_step_per_sample():
    def f(s):
        return np.array([16 * (s[1] - s[0]), s[0] * (45.92 - s[2]) - s[1], s[0] * s[1] - 4 * s[2]])

    start, h = np.array([1.0, 0.0, -1.0]), 0.01
    k1 = f(start)
    k2 = f(start + h / 2 * k1)
    k3 = f(start + h / 2 * k2)
    expected = start + h / 6 * (k1 + 2 * k2 + 2 * k3 + f(start + h * k3))
    ours = orbit(Lorenz(sigma=16, rho=45.92, beta=4), 2, h)
    assert ours == pytest.approx(np.array([start, expected]), rel=1e-14)


def test_maps_obey_their_equations():
    x = orbit(Henon(), 200)[:, 0]
    assert x[2:] == pytest.approx(1 - 1.4 * x[1:-1] ** 2 + 0.3 * x[:-2])
    x = orbit(MackeyGlassMap(tau=20), 200)[:, 0]
    assert x[21:] == pytest.approx(0.9 * x[20:-1] + 0.2 * x[:-21] / (1 + x[:-21] ** 10))
    z = orbit(Ikeda(), 200) @ [1, 1j]
    assert z[1:] == pytest.approx(1 + 0.9 * z[:-1] * np.exp(0.4j - 6j / (1 + abs(z[:-1]) ** 2)))
    assert orbit(Logistic(), 20)[:, 0] == pytest.approx(
        np.sin(2.0 ** np.arange(20) * np.arcsin(0.1**0.5)) ** 2
    )


@pytest.mark.parametrize("title", SYSTEM_PRESETS)
def test_a_preset_keeps_moving_and_survives_json(title):
    simulation = SYSTEM_PRESETS[title].replace(length=300)
    dataset = simulation.generate()
    assert len(dataset) == 300
    assert dataset.columns[0].values[-100:].std() > 0.1
    assert dataset.origin == simulation
    assert dataset.time.step == simulation.sampling_step
    assert Dataset.model_validate_json(dataset.model_dump_json()) == dataset


@pytest.mark.parametrize("kind", SYSTEMS)
def test_the_usual_range_of_every_parameter_stays_bounded(kind):
    for name, hints in settings_of(kind).items():
        for value in hints.usual or ():
            assert np.abs(orbit(kind(**{name: value}), 400)).max() < 1000


def test_the_exponent_is_given_only_for_published_parameters():
    def exponent(system, step=None):
        return Simulation(system=system, step=step, length=20, transient=5).generate().lyapunov_per_step

    assert exponent(Lorenz(x0=3, beta=2.6667), 0.1) == pytest.approx(0.0906)
    assert exponent(Henon(), 2) == pytest.approx(0.838)
    assert exponent(Lorenz(rho=29)) is None


def test_an_orbit_at_rest_says_so_and_has_no_exponent():
    dataset = Simulation(system=Logistic(x0=0.5)).generate()
    assert dataset.lyapunov_per_step is None
    assert "comes to rest" in dataset.notes[0]


def test_a_map_reports_the_whole_step_that_it_took():
    dataset = Simulation(system=Henon(), step=2.2, length=5, transient=0).generate()
    assert dataset.time.step == 2
    assert SYSTEM_PRESETS["Hénon"].generate().time.duration(16) is None
    assert "not 2.2" in dataset.notes[0]
    assert np.array_equal(dataset.column("x").values, orbit(Henon(), 10)[::2, 0])


def test_noise_is_seeded_and_scaled_to_each_coordinate():
    def table(**changes):
        return Simulation(system=Henon(), **changes).generate().matrix("xy")

    clean, noisy = table(), table(noise=0.1)
    assert (noisy - clean).std(axis=0) / clean.std(axis=0) == pytest.approx(0.1, rel=0.05)
    assert np.array_equal(noisy, table(noise=0.1))
    assert not np.array_equal(noisy, table(noise=0.1, seed=1))


@pytest.mark.parametrize(
    "system",
    [
        Henon(a=2),
        Logistic(r=4.1),
        Ikeda(u=3),
        Chua(x0=20),
        Lorenz(rho=1e5),
        Rossler(a=2),
        MackeyGlassMap(gamma=5),
    ],
)
def test_an_orbit_that_escapes_is_refused(system):
    with pytest.raises(Refusal, match="runs off to infinity"):
        Simulation(system=system).generate()


def test_a_step_that_would_take_hours_is_refused():
    with pytest.raises(Refusal, match="Shorten the step"):
        Simulation(step=1e5).generate()


def test_a_long_simulation_can_be_cancelled():
    monitor = Monitor(lambda progress: progress.fraction > 0 and monitor.cancel())
    with pytest.raises(Cancelled):
        Simulation(length=5_000_000).generate(monitor)


@pytest.mark.parametrize("system", [Henon(a=0, b=0.5), MackeyGlassMap(beta=0, gamma=0.5)])
def test_dynamic_noise_is_carried_on_by_the_rule(system):
    x = Simulation(system=system, dynamic_noise=0.1, length=20_000).generate().column("x").values
    lag = 2 if isinstance(system, Henon) else 1
    assert np.corrcoef(x[lag:], x[:-lag])[0, 1] == pytest.approx(0.5, abs=0.03)


def test_dynamic_noise_in_a_flow_gives_the_variance_of_ornstein_and_uhlenbeck():
    noisy = Simulation(system=Equations(text="x' = -2*x"), step=0.1, length=20_000, dynamic_noise=0.3)
    x = noisy.generate().column("x").values
    assert x.var() == pytest.approx(0.3**2 / 0.1 / (2 * 2), rel=0.08)
    assert np.array_equal(x[:50], noisy.replace(length=50).generate().column("x").values)


def test_noise_that_throws_the_orbit_out_is_named_as_the_cause():
    with pytest.raises(Refusal, match="dynamic noise"):
        Simulation(system=Logistic(), dynamic_noise=0.05).generate()
