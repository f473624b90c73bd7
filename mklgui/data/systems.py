"""The built-in systems. A new one is a class here and a place in `AnySystem`."""

import math
from typing import Annotated, Literal, get_args

import numpy as np
from pydantic import Field

from mklgui.core.arrays import Floats
from mklgui.core.spec import setting
from mklgui.data.delayed import MackeyGlass, MackeyGlassMap
from mklgui.data.system import BuiltIn, System, Written, integration_setting, start_setting
from mklgui.data.typed import Equations


class Lorenz(BuiltIn):
    type: Literal["lorenz"] = "lorenz"
    label = "Lorenz"
    formula = "x′ = σ(y − x),  y′ = x(ρ − z) − y,  z′ = xy − βz"
    equations = "x' = sigma*(y - x); y' = x*(rho - z) - y; z' = x*y - beta*z"
    main_control = "rho"
    usual_step = 0.05
    published = (
        ({"sigma": 10, "rho": 28, "beta": 8 / 3}, 0.906),
        ({"sigma": 16, "rho": 45.92, "beta": 4}, 1.50),
    )

    sigma: float = setting(10.0, "σ", "How quickly x follows y: the Prandtl number.", gt=0, usual=(5, 20))
    rho: float = setting(28.0, "ρ", "The heating. Classically, chaos starts near 24.7.", usual=(25, 100))
    beta: float = setting(8 / 3, "β", "How quickly z decays.", gt=0, usual=(1, 4))
    x0: float = start_setting(1.0, "x")
    y0: float = start_setting(0.0, "y")
    z0: float = start_setting(-1.0, "z")
    integration_step: float = integration_setting(0.01)


class Rossler(BuiltIn):
    type: Literal["rossler"] = "rossler"
    label = "Rössler"
    formula = "x′ = −y − z,  y′ = x + ay,  z′ = b + z(x − c)"
    equations = "x' = -y - z; y' = x + a*y; z' = b + z*(x - c)"
    main_control = "c"
    usual_step = 0.4
    published = (({"a": 0.2, "b": 0.2, "c": 5.7}, 0.0714),)

    a: float = setting(
        0.2, "a", "How quickly the spiral grows. Raise it for wilder chaos.", usual=(0.1, 0.35)
    )
    b: float = setting(0.2, "b", "The floor under z. Raise it to calm the motion.", usual=(0.1, 2))
    c: float = setting(5.7, "c", "The x at which z spikes. Raising it doubles the period.", usual=(2.5, 10))
    x0: float = start_setting(1.0, "x")
    y0: float = start_setting(1.0, "y")
    z0: float = start_setting(0.0, "z")
    integration_step: float = integration_setting(0.04)


class Chua(BuiltIn):
    type: Literal["chua"] = "chua"
    label = "Chua"
    formula = "x′ = α(y − x − m₁x − ½(m₀ − m₁)(|x + 1| − |x − 1|)),  y′ = x − y + z,  z′ = −βy"
    equations = (
        "x' = alpha*(y - x - m1*x - (m0 - m1)/2*(abs(x + 1) - abs(x - 1))); y' = x - y + z; z' = -beta*y"
    )
    usual_step = 0.15
    published = (({"alpha": 9, "beta": 100 / 7, "m0": -8 / 7, "m1": -5 / 7}, 0.327),)

    alpha: float = setting(
        9.0, "α", "The capacitors' ratio. Raise it to join the two scrolls.", usual=(8, 10)
    )
    beta: float = setting(100 / 7, "β", "Set by the inductor. Raise it to calm the motion.", usual=(13, 17))
    m0: float = setting(-8 / 7, "m₀", "The diode's slope between −1 and 1.", usual=(-1.25, -1.05))
    m1: float = setting(-5 / 7, "m₁", "The diode's slope beyond ±1.", usual=(-0.75, -0.65))
    x0: float = start_setting(0.7, "x")
    y0: float = start_setting(0.0, "y")
    z0: float = start_setting(0.0, "z")
    integration_step: float = integration_setting(0.01)


class Duffing(BuiltIn):
    type: Literal["duffing"] = "duffing"
    label = "Duffing"
    formula = "x′ = v,  v′ = x − x³ − δv + γ cos ωt"
    equations = "x' = v; v' = x - x^3 - delta*v + gamma*cos(omega*t)"
    usual_step = 0.4

    gamma: float = setting(0.5, "γ", "The strength of the drive. Chaos starts near 0.3.", usual=(0.2, 0.65))
    delta: float = setting(0.3, "δ", "The friction. Raise it to calm the motion.", usual=(0.1, 0.5))
    omega: float = setting(1.2, "ω", "The angular frequency of the drive.", usual=(0.8, 1.6))
    x0: float = start_setting(1.0, "x")
    v0: float = start_setting(0.0, "v")
    integration_step: float = integration_setting(0.05)


class Pendulum(BuiltIn):
    """The angular velocity comes first, since it is the coordinate that does not wrap round."""

    type: Literal["pendulum"] = "pendulum"
    label = "Driven pendulum"
    formula = "v′ = g cos ωt − v/q − sin θ,  θ′ = v"
    equations = "v' = g*cos(omega*t) - v/q - sin(theta); theta' = v"
    usual_step = 0.5

    g: float = setting(1.5, "g", "The strength of the drive. Chaos starts near 1.08.", usual=(1, 1.5))
    q: float = setting(2.0, "q", "The quality factor. Raise it for less friction.", gt=0, usual=(1.5, 4))
    omega: float = setting(2 / 3, "ω", "The angular frequency of the drive.", usual=(0.5, 0.8))
    v0: float = start_setting(0.0, "v")
    theta0: float = start_setting(0.2, "θ")
    integration_step: float = integration_setting(0.1)

    def observed(self, states: Floats) -> Floats:
        return np.stack([states[..., 0], (states[..., 1] + np.pi) % (2 * np.pi) - np.pi], axis=-1)


class Lorenz96(Written):
    type: Literal["lorenz-96"] = "lorenz-96"
    label = "Lorenz-96"
    formula = "xᵢ′ = (xᵢ₊₁ − xᵢ₋₂)xᵢ₋₁ − xᵢ + F, on a ring of sites"
    usual_step = 0.05

    forcing: float = setting(8.0, "F", "The forcing. Raise it for wilder weather.", usual=(2, 12))
    sites: int = setting(5, "Sites", "The size of the ring. Each site adds to the dimension.", ge=4, le=64)
    x0: float = start_setting(1.0, "x1")
    integration_step: float = integration_setting(0.0125)

    def as_text(self) -> str:
        x = [f"x{i + 1}" for i in range(self.sites)]
        lines = [
            f"{x[i]}' = ({x[(i + 1) % len(x)]} - {x[i - 2]})*{x[i - 1]} - {x[i]} + forcing"
            for i in range(len(x))
        ]
        return "\n".join([*lines, f"forcing = {self.forcing} in [2, 12]", f"x1(0) = {self.x0}"])


class Henon(BuiltIn):
    type: Literal["henon"] = "henon"
    label = "Hénon"
    formula = "x ← 1 − ax² + y,  y ← bx"
    equations = "x(n+1) = 1 - a*x*x + y; y(n+1) = b*x"
    published = (({"a": 1.4, "b": 0.3}, 0.419),)

    a: float = setting(1.4, "a", "How hard the map folds. Chaos starts near 1.06.", usual=(1.0, 1.4))
    b: float = setting(0.3, "b", "The share of area that each step keeps.", usual=(0.1, 0.3))
    x0: float = start_setting(0.1, "x")
    y0: float = start_setting(0.1, "y")


class Ikeda(BuiltIn):
    type: Literal["ikeda"] = "ikeda"
    label = "Ikeda"
    formula = "x ← 1 + u(x cos θ − y sin θ),  y ← u(x sin θ + y cos θ),  θ = 0.4 − 6 / (1 + x² + y²)"
    equations = (
        "x(n+1) = 1 + u*(x*cos(angle) - y*sin(angle)); y(n+1) = u*(x*sin(angle) + y*cos(angle)); "
        "angle = 0.4 - 6/(1 + x*x + y*y)"
    )
    published = (({"u": 0.9}, 0.507),)

    u: float = setting(0.9, "u", "The share of light kept on each round of the cavity.", usual=(0.6, 0.9))
    x0: float = start_setting(0.1, "x")
    y0: float = start_setting(0.1, "y")


class Logistic(BuiltIn):
    type: Literal["logistic"] = "logistic"
    label = "Logistic"
    formula = "x ← rx(1 − x)"
    equations = "x(n+1) = r*x*(1 - x)"
    published = (({"r": 4}, math.log(2)),)

    r: float = setting(
        4.0, "r", "The growth rate. Chaos starts near 3.57; past 4, x escapes.", usual=(2.8, 4)
    )
    x0: float = start_setting(0.1, "x")


AnySystem = Annotated[
    Lorenz
    | Henon
    | MackeyGlass
    | MackeyGlassMap
    | Rossler
    | Chua
    | Ikeda
    | Logistic
    | Duffing
    | Pendulum
    | Lorenz96
    | Equations,
    Field(discriminator="type"),
]
SYSTEMS: tuple[type[System], ...] = get_args(get_args(AnySystem)[0])
