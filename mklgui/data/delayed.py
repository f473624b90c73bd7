"""The systems with a delay, whose state is a stretch of their own past."""

from collections import deque
from collections.abc import Iterator
from functools import partial
from typing import Any, Literal

from mklgui.core.spec import setting
from mklgui.data.integrators import Kicks, State, delay_orbit
from mklgui.data.system import System, integration_setting, start_setting


def feedback(beta: Any, n: Any, x: Any) -> Any:
    """Mackey and Glass's production term, on floats or arrays."""
    return beta * x / (1.0 + abs(x) ** n)


class Delayed(System):
    @property
    def coordinates(self) -> tuple[str, ...]:
        return ("x",)

    @property
    def is_flow(self) -> bool:
        return isinstance(self, MackeyGlass)


class MackeyGlass(Delayed):
    type: Literal["mackey-glass"] = "mackey-glass"
    label = "Mackey-Glass"
    formula = "x′ = βx(t − τ) / (1 + x(t − τ)ⁿ) − γx"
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

    def orbit(self, step: float, kicks: Kicks = None) -> Iterator[State]:
        return delay_orbit(
            partial(feedback, self.beta, self.n),
            self.gamma,
            self.tau,
            self.x0,
            step,
            self.integration_step,
            kicks,
        )


class MackeyGlassMap(Delayed):
    type: Literal["mackey-glass-map"] = "mackey-glass-map"
    label = "Mackey-Glass map"
    formula = "x(t + 1) = (1 − γ)x(t) + βx(t − τ) / (1 + x(t − τ)ⁿ)"

    tau: int = setting(30, "τ", "The delay. Raise it for more complex chaos.", ge=1, le=1000, usual=(14, 40))
    beta: float = setting(0.2, "β", "The strength of the delayed feedback.", ge=0, usual=(0.15, 0.3))
    gamma: float = setting(0.1, "γ", "The share of x lost at each step.", ge=0, usual=(0.05, 0.15))
    n: float = setting(10.0, "n", "How sharply the feedback falls once x passes 1.", gt=0, usual=(7, 15))
    x0: float = start_setting(1.2, "x")

    def orbit(self, step: float, kicks: Kicks = None) -> Iterator[State]:
        past = deque([self.x0] * (self.tau + 1), maxlen=self.tau + 1)
        updates = range(self.updates_per_sample(step))
        while True:
            yield (past[-1],)
            for _ in updates:
                new = (1.0 - self.gamma) * past[-1] + feedback(self.beta, self.n, past[0])
                past.append(new + next(kicks)[0] if kicks else new)
