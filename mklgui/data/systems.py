"""The built-in systems. A new one is a class here and a place in `AnySystem`."""

import math
from collections import deque
from collections.abc import Iterator
from typing import Annotated, Literal, get_args

from pydantic import Field

from mklgui.core.spec import setting
from mklgui.data.integrators import State, Velocity, delay_orbit
from mklgui.data.system import Continuous, Flow, Map, System, integration_setting, start_setting


class Lorenz(Flow):
    type: Literal["lorenz"] = "lorenz"
    label = "Lorenz"
    formula = "x′ = σ(y − x),  y′ = x(ρ − z) − y,  z′ = xy − βz"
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

    def velocity(self) -> Velocity:
        sigma, rho, beta = self.sigma, self.rho, self.beta
        return lambda x, y, z: (sigma * (y - x), x * (rho - z) - y, x * y - beta * z)


class Rossler(Flow):
    type: Literal["rossler"] = "rossler"
    label = "Rössler"
    formula = "x′ = −y − z,  y′ = x + ay,  z′ = b + z(x − c)"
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

    def velocity(self) -> Velocity:
        a, b, c = self.a, self.b, self.c
        return lambda x, y, z: (-y - z, x + a * y, b + z * (x - c))


class Chua(Flow):
    type: Literal["chua"] = "chua"
    label = "Chua"
    formula = "x′ = α(y − x − m₁x − ½(m₀ − m₁)(|x + 1| − |x − 1|)),  y′ = x − y + z,  z′ = −βy"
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

    def velocity(self) -> Velocity:
        alpha, beta, m1, bend = self.alpha, self.beta, self.m1, (self.m0 - self.m1) / 2
        return lambda x, y, z: (
            alpha * (y - x - m1 * x - bend * (abs(x + 1.0) - abs(x - 1.0))),
            x - y + z,
            -beta * y,
        )


class MackeyGlass(Continuous):
    type: Literal["mackey-glass"] = "mackey-glass"
    label = "Mackey-Glass"
    formula = "x′ = βx(t − τ) / (1 + x(t − τ)ⁿ) − γx"
    coordinates = ("x",)
    usual_step = 4.0
    published = (
        ({"tau": 17, "beta": 0.2, "gamma": 0.1, "n": 10}, 0.0055),
        ({"tau": 30, "beta": 0.2, "gamma": 0.1, "n": 10}, 0.0071),
    )

    tau: float = setting(17.0, "τ", "The delay. Chaos starts near 16.8.", ge=0.1, le=1000, usual=(14, 40))
    beta: float = setting(0.2, "β", "The strength of the delayed feedback.", ge=0, usual=(0.15, 0.3))
    gamma: float = setting(0.1, "γ", "How quickly x decays.", ge=0, usual=(0.05, 0.15))
    n: float = setting(10.0, "n", "How sharply the feedback falls once x passes 1.", gt=0, usual=(7, 15))
    x0: float = start_setting(1.2, "x")
    integration_step: float = integration_setting(0.25)

    def updates_per_sample(self, step: float) -> int:
        return super().updates_per_sample(step * max(1.0, self.integration_step / self.tau))

    def orbit(self, step: float) -> Iterator[State]:
        beta, n = self.beta, self.n
        return delay_orbit(
            lambda x: beta * x / (1.0 + abs(x) ** n),
            self.gamma,
            self.tau,
            self.x0,
            step,
            self.integration_step,
        )


class MackeyGlassMap(Map):
    type: Literal["mackey-glass-map"] = "mackey-glass-map"
    label = "Mackey-Glass map"
    formula = "x(t + 1) = (1 − γ)x(t) + βx(t − τ) / (1 + x(t − τ)ⁿ)"
    coordinates = ("x",)

    tau: int = setting(30, "τ", "The delay. Raise it for more complex chaos.", ge=1, le=1000, usual=(14, 40))
    beta: float = setting(0.2, "β", "The strength of the delayed feedback.", ge=0, usual=(0.15, 0.3))
    gamma: float = setting(0.1, "γ", "The share of x lost at each step.", ge=0, usual=(0.05, 0.15))
    n: float = setting(10.0, "n", "How sharply the feedback falls once x passes 1.", gt=0, usual=(7, 15))
    x0: float = start_setting(1.2, "x")

    def iterates(self) -> Iterator[State]:
        past = deque([self.x0] * (self.tau + 1), maxlen=self.tau + 1)
        while True:
            old, x = past[0], past[-1]
            yield (x,)
            past.append((1.0 - self.gamma) * x + self.beta * old / (1.0 + abs(old) ** self.n))


class Henon(Map):
    type: Literal["henon"] = "henon"
    label = "Hénon"
    formula = "x ← 1 − ax² + y,  y ← bx"
    coordinates = ("x", "y")
    published = (({"a": 1.4, "b": 0.3}, 0.419),)

    a: float = setting(1.4, "a", "How hard the map folds. Chaos starts near 1.06.", usual=(1.0, 1.4))
    b: float = setting(0.3, "b", "The share of area that each step keeps.", usual=(0.1, 0.3))
    x0: float = start_setting(0.1, "x")
    y0: float = start_setting(0.1, "y")

    def iterates(self) -> Iterator[State]:
        x, y = self.x0, self.y0
        while True:
            yield x, y
            x, y = 1.0 - self.a * x * x + y, self.b * x


class Ikeda(Map):
    type: Literal["ikeda"] = "ikeda"
    label = "Ikeda"
    formula = "x ← 1 + u(x cos θ − y sin θ),  y ← u(x sin θ + y cos θ),  θ = 0.4 − 6 / (1 + x² + y²)"
    coordinates = ("x", "y")
    published = (({"u": 0.9}, 0.507),)

    u: float = setting(0.9, "u", "The share of light kept on each round of the cavity.", usual=(0.6, 0.9))
    x0: float = start_setting(0.1, "x")
    y0: float = start_setting(0.1, "y")

    def iterates(self) -> Iterator[State]:
        x, y = self.x0, self.y0
        while True:
            yield x, y
            angle = 0.4 - 6.0 / (1.0 + x * x + y * y)
            cos, sin = math.cos(angle), math.sin(angle)
            x, y = 1.0 + self.u * (x * cos - y * sin), self.u * (x * sin + y * cos)


class Logistic(Map):
    type: Literal["logistic"] = "logistic"
    label = "Logistic"
    formula = "x ← rx(1 − x)"
    coordinates = ("x",)
    published = (({"r": 4}, math.log(2)),)

    r: float = setting(
        4.0, "r", "The growth rate. Chaos starts near 3.57; past 4, x escapes.", usual=(3.5, 4)
    )
    x0: float = start_setting(0.1, "x")

    def iterates(self) -> Iterator[State]:
        x = self.x0
        while True:
            yield (x,)
            x = self.r * x * (1.0 - x)


AnySystem = Annotated[
    Lorenz | Henon | MackeyGlass | MackeyGlassMap | Rossler | Chua | Ikeda | Logistic,
    Field(discriminator="type"),
]
SYSTEMS: tuple[type[System], ...] = get_args(get_args(AnySystem)[0])
