import numpy as np
import pytest

from benchmarks.exploring import ROUTES, recordings
from mklgui import Forecaster
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.data import Dataset, Henon, Logistic, Simulation, join_recordings
from mklgui.experiments import Experiment, SeriesTask, run
from mklgui.experiments.exploring.butterfly import clouds
from mklgui.experiments.exploring.climate import climates
from mklgui.experiments.exploring.horizons import horizons, steps_to_grow
from mklgui.experiments.exploring.route import controls
from mklgui.experiments.exploring.scene import Scene, Space
from mklgui.experiments.wording import Names, Quantity
from mklgui.forecasting.methods.ensemble import ChebyshevMachine, KernelEnsemble
from mklgui.forecasting.methods.linear import Autoregression

HENON = Simulation(system=Henon(), length=500).generate()
POLYNOMIAL = KernelEnsemble(members=(ChebyshevMachine(lags=1, features=20),))


def fitted(data, method, **task):
    experiment = Experiment(data=data, task=SeriesTask(**task), method=method)
    return Scene(experiment, run(experiment))


@pytest.fixture(scope="module")
def henon():
    return fitted(HENON, POLYNOMIAL, columns=("x", "y"))


def test_delays_make_up_the_lacking_coordinates():
    points = Space(("x",), 2).points(np.arange(6.0)[:, None])
    assert np.isnan(points[3, 2])
    assert points[5].tolist() == [5, 3, 1]


def test_the_users_names_and_units_label_the_space():
    own = Names.of(HENON)
    names = own.replace(columns=(("x", Quantity(name="Current", unit="mA")), own.columns[1]))
    assert Scene(Experiment.on(HENON), None, names).space.names[:2] == ("Current (mA)", "y")


def test_both_clouds_follow_the_data_and_spread_at_the_lyapunov_rate(henon):
    found = clouds(henon, 0.3, Monitor())
    row = 1 + round(0.3 * 498)
    for cloud in found.values():
        assert cloud.points[0, :10, :2] == pytest.approx(HENON.matrix("xy")[row : row + 10], abs=1e-6)
    assert 3 < found["Equations"].lasts < 20 < found["Model"].lasts


def test_the_horizon_is_the_time_for_an_error_to_grow_fortyfold(henon):
    assert steps_to_grow(np.array([0, 1, 0.5, 3, 3.1]), 2, 4).tolist() == [3, 2, 1, 1]
    found = horizons(henon, Monitor())
    assert found["Equations"].steps.mean() == pytest.approx(np.log(40) / 0.419, rel=0.15)
    assert found["Model"].steps.mean() == pytest.approx(henon.result.model.skill.usual_steps, rel=0.15)
    cycle = Scene(Experiment.on(Simulation(system=Logistic(r=3.5), length=100).generate()))
    assert horizons(cycle, Monitor())["Equations"].steps.size == 0


def test_a_true_model_keeps_the_climate_and_a_linear_one_loses_it(henon):
    assert climates(henon, Monitor()).changed == ()
    linear = climates(fitted(HENON, "autoregression", columns=("x",)), Monitor())
    assert linear.dies_out
    assert len(linear.changed) == 3


def test_recordings_at_five_values_give_the_doublings_between_them():
    data = join_recordings(recordings("Logistic"), {"r": ROUTES["Logistic"][1]})
    (control,) = controls(fitted(data, POLYNOMIAL, columns=("x",), inputs=("r",), test_fraction=0))
    diagram = control.diagram(control.span, Monitor())
    assert [value for value, _ in diagram.doublings[:2]] == pytest.approx([3, 1 + 6**0.5], rel=0.01)
    assert control.measured()[2.8] == pytest.approx(1 - 1 / 2.8)
    assert control.series(2.9, Monitor()) == pytest.approx(1 - 1 / 2.9, abs=1e-3)


def test_measured_data_with_no_model_say_what_is_needed():
    scene = Scene(Experiment.on(Dataset.from_array(HENON.column("x").values)))
    with pytest.raises(Refusal, match="Press Auto"):
        clouds(scene, 0.5, Monitor())
    with pytest.raises(Refusal, match="several values of a constant"):
        controls(scene)


def test_a_forecaster_has_the_exponents_of_what_it_learned():
    chaotic = Forecaster(method=POLYNOMIAL).fit(HENON.matrix("xy"))
    assert chaotic.lyapunov_exponents() == pytest.approx([0.419, -1.623], rel=0.05)
    kicks, red = np.random.default_rng(0).normal(size=2000), [0.0]
    for kick in kicks:
        red.append(0.8 * red[-1] + kick)
    linear = Forecaster(method=Autoregression(season=0, most_lags=1)).fit(red)
    assert linear.lyapunov_exponents() == pytest.approx([np.log(0.8)], rel=0.2)
