from itertools import islice

import numpy as np
import pytest

from mklgui.core.errors import Cancelled, Refusal
from mklgui.core.monitor import Monitor
from mklgui.data import SYSTEM_PRESETS, Equations, Simulation
from mklgui.dynamics.sections import poincare_section, return_map
from mklgui.dynamics.stepping import bifurcation_diagram, system_stepper

LOGISTIC = system_stepper(SYSTEM_PRESETS["Logistic"], "r")


@pytest.mark.parametrize(
    "title", ["Duffing", "Ikeda", "Mackey-Glass, τ = 17", "Mackey-Glass map (Zhang and Hu)"]
)
def test_a_stepper_continues_the_simulation(title):
    simulation = SYSTEM_PRESETS[title].replace(transient=50)
    stepper = system_stepper(simulation)
    expected = list(islice(simulation.system.orbit(simulation.sampling_step), 51, 61))
    assert stepper.run(stepper.visited(1), 10)[0][0] == pytest.approx(np.array(expected), abs=2e-3)


def test_the_logistic_diagram_has_its_closed_forms():
    diagram = bifurcation_diagram(LOGISTIC, 2.5, 4.1, 321)
    assert [value for value, _ in diagram.doublings[:2]] == pytest.approx([3, 1 + 6**0.5], abs=0.006)
    assert diagram.points[0] == pytest.approx(1 - 1 / 2.5)
    assert diagram.exponents[[0, 300]] == pytest.approx([np.log(0.5), np.log(2)], abs=0.01)
    assert np.isnan(diagram.points[-1]).all()


def test_a_flows_diagram_shows_its_maxima_or_its_rest():
    hopf = Equations(
        text="x' = a*x - y - x*(x^2 + y^2)\ny' = x + a*y - y*(x^2 + y^2)\na = 1", integration_step=0.1
    )
    diagram = bifurcation_diagram(system_stepper(Simulation(system=hopf, step=0.4), "a"), -0.5, 1, 3)
    assert diagram.points[:, -1] == pytest.approx([0, 0.5, 1], abs=1e-3)
    assert diagram.exponents / 0.4 == pytest.approx([-0.5, 0, 0], abs=1e-2)


def test_a_diagram_fills_in_as_it_runs_and_can_be_cancelled():
    monitor = Monitor(lambda progress: progress.partial.points.size and monitor.cancel())
    with pytest.raises(Cancelled):
        bifurcation_diagram(LOGISTIC, 3, 4, monitor=monitor)
    with pytest.raises(Refusal, match="It has r"):
        system_stepper(SYSTEM_PRESETS["Logistic"], "q")
    with pytest.raises(Refusal, match="too slow"):
        system_stepper(Simulation(system=Equations(text="x <- 0.5*x"), step=8000, transient=0))


def test_sections_fall_between_the_samples():
    angle = 0.5 * np.arange(200)
    crossings = poincare_section(np.column_stack([np.sin(angle), np.cos(angle)]), 0, 0.6)
    assert crossings == pytest.approx(np.tile([0.6, 0.8], (len(crossings), 1)), abs=1e-3)
    wave = np.where(np.arange(200) == 100, np.nan, np.sin(angle))
    assert return_map(wave, True) == pytest.approx(np.ones((14, 2)), abs=1e-3)
