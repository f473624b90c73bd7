import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mklgui.core.errors import Refusal
from mklgui.data import Dataset, Duffing, Equations, Henon, Lorenz, Simulation
from mklgui.data.equations import FUNCTIONS, Mistake, parse, updater
from mklgui.experiments import Experiment, SeriesTask
from mklgui.experiments.sweep_settings import find_setting, with_settings

ROSSLER = "x' = -y - z\ny' = x + a*y\nz' = 0.2 + z*(x - 5.7)\na = 0.2\nx(0) = 1"


def orbit(system, length=40, step=None):
    data = Simulation(system=system, length=length, step=step, transient=0).generate()
    return data.matrix(data.names)


@pytest.mark.parametrize(
    ("text", "system"),
    [
        (
            "dx/dt = σ·(y − x); dy/dt = 28*x - x*z - y; z′ = x*y - 8/3*z\nσ = 10, x(0) = 1, z(0) = -1",
            Lorenz(),
        ),
        ("x[n+1] = 1 - 1.4*x[n]² + y[n]  # folds\r\ny <- 0.3*x", Henon()),
        ("x'' = x - x**3 - 0.3*x' + drive\ndrive = 0.5*cos(1.2*t)\nx(0) = 1", Duffing(integration_step=0.01)),
    ],
)
def test_typed_systems_match_the_built_in_ones(text, system):
    step = system.sampling_step(None)
    assert orbit(Equations(text=text), 30, step) == pytest.approx(orbit(system, 30, step), abs=1e-8)


@pytest.mark.parametrize(
    ("expression", "value"),
    [("-x^2", -9), ("2^x^2", 512), ("2^-1", 0.5), ("12/x/2", 2), ("1 - x - -1", -1), ("mod(-x, 2)", 1)],
)
def test_arithmetic_has_the_usual_precedence(expression, value):
    assert orbit(Equations(text=f"x(n+1) = {expression}\nx(0) = 3"), 2)[1, 0] == value


@pytest.mark.parametrize("name", FUNCTIONS)
def test_functions_agree_on_floats_and_arrays(name):
    rules = parse(f"x <- {name}({', '.join(['x', '0.3'][: FUNCTIONS[name].arguments])})")
    many = updater(rules, {}, 1, on_arrays=True)(np.array([0.7]), 0.0)[0]
    assert many == pytest.approx([updater(rules, {}, 1)(0.7, 0.0)[0]])


@pytest.mark.parametrize(
    ("text", "marked", "cause"),
    [
        ("x' = -x\ny' = xy", "xy", r"Line 2, column 6: .*write x\*y"),
        ("x' = 2x", "x", "operator is missing"),
        ("x' = s(1 - x)\ns = 2", "s", "not a function"),
        ("x' = (1 - x", "(", "not closed"),
        ("x' = 1 -\ny' = 1", "\n", "missing"),
        ("x' = 1\ny <- y", "y", "mix a flow with a map"),
        ("x' = 1\nx = 2", "x", r"write x\(0\)"),
        ("x' = a\na = b + x\nb = a", "a", "defined by itself"),
        ("x = 4*x*(1 - x)", "x", r"x\(n\+1\)"),
        ("x' = a\na = 1/0", "1/0", "no finite value"),
        ("x' = a\na = 9^9^9^9", "9^9^9^9", "no finite value"),
        ("x' = a\na = 0,5", "5", "take a point"),
        ("x' = 1\ny(0) = 1", "y", "no equation"),
        ("x' = copy\ncopy = 1", "copy", "reserved"),
        ("x' = open(x)", "open", "not a function"),
        ("x' = x.real", ".", "no meaning"),
        ("x' = __name__", "_", "no meaning"),
        ("x' = " + "(" * 200 + "x" + ")" * 200, "(", "too long"),
        ("x' = " + "x+" * 2000 + "x", "+", "too long"),
        ("#" * 6000, "", "limit is 5,000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_marked_where_it_is(text, marked, cause):
    with pytest.raises(Mistake, match=cause) as caught:
        parse(text)
    assert text[caught.value.start : caught.value.end] == marked


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"xxa()+-*/^,=\n'²t", "2", "0", "log(", "pow(", " in [", "x(0)", "y' ="])))
def test_any_text_runs_or_is_refused(words):
    with contextlib.suppress(Refusal):
        assert np.isfinite(orbit(Equations().replace(text="a = 2\nx' = " + "".join(words)), 3)).all()


@pytest.mark.parametrize("rule", ["1/(x - x)", "(-x)^0.5", "log(-x)", "floor(x + 2)^floor(x + 2)"])
def test_an_orbit_with_no_value_is_refused(rule):
    with pytest.raises(Refusal, match="no value"):
        orbit(Equations(text=f"x <- {rule}"))


def test_a_simulation_that_would_take_too_long_is_refused_at_once():
    with pytest.raises(Refusal, match="is limited to"):
        Simulation(system=Equations(text=ROSSLER), step=100, length=1_000_000).generate()


def test_setting_a_parameter_rewrites_its_line_and_keeps_its_range():
    system = Equations(text="x' = a - b*x\na = 1/2  # feed\nb = 2 in [1, 5]").with_parameters(a=0.7, b=3)
    assert system.text == "x' = a - b*x\na = 0.7 in [0.25, 0.75]  # feed\nb = 3.0 in [1, 5]"


def test_a_parameter_can_be_swept_and_saved():
    data = Simulation(system=Equations(text=ROSSLER), length=50, step=0.4).generate()
    experiment = Experiment(data=data, task=SeriesTask(columns=("x",)))
    swept = with_settings(experiment, {find_setting(experiment, "a").key: 0.1}).data
    typed = Equations(text=ROSSLER.replace("a = 0.2", "a = 0.1"))
    assert swept.columns == data.origin.replace(system=typed).generate().columns
    assert Dataset.model_validate_json(swept.model_dump_json()) == swept
