"""Fixed-step Runge-Kutta integration of an equation with a delay."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence

State = tuple[float, ...]
Kicks = Iterator[Sequence[float]] | None


def steps_within(interval: float, longest: float) -> int:
    """The fewest equal steps, none over `longest`, that fill an interval. Rounding error adds none."""
    return max(1, math.ceil(interval / longest - 1e-9))


def delay_orbit(
    feedback: Callable[[float], float],
    decay: float,
    tau: float,
    start: float,
    interval: float,
    longest: float,
    kicks: Kicks = None,
) -> Iterator[State]:
    """x at times 0, interval, …, where x′ = feedback(x(t − τ)) − decay x, and x = start up to time 0.

    The step divides τ, so that the kinks which the constant past leaves in x fall between steps.
    """
    steps = steps_within(tau, longest)
    h = tau / steps
    x, before = start, feedback(start)
    ahead = deque([(before, before)] * steps)
    taken = sample = 0
    while True:
        midway, after = ahead.popleft()
        k1 = before - decay * x
        k2 = midway - decay * (x + h / 2 * k1)
        k3 = midway - decay * (x + h / 2 * k2)
        k4 = after - decay * (x + h * k3)
        new = x + h / 6 * (k1 + 2.0 * (k2 + k3) + k4)
        if kicks:
            new += next(kicks)[0]
        slopes = h * k1, h * (after - decay * new)
        ahead.append((feedback(_hermite(0.5, x, new, *slopes)), feedback(new)))
        while (part := sample * interval / h - taken) < 1.0:
            yield (_hermite(part, x, new, *slopes),)
            sample += 1
        x, before, taken = new, after, taken + 1


def _hermite(part: float, left: float, right: float, left_slope: float, right_slope: float) -> float:
    """The cubic through two values with given slopes, `part` of the way from the first to the second."""
    rise = right - left
    return left + part * (
        rise + (1.0 - part) * ((1.0 - part) * (left_slope - rise) + part * (rise - right_slope))
    )
