"""How a solve ends, and what that can tell the next one."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from mklgui.core.arrays import Floats

Route = Literal["interior-point", "working-set", "low-rank", "clarabel"]

TOLERANCE = 1e-6


class Status(StrEnum):
    CONVERGED = "converged"
    """The certified gap is within the tolerance."""
    STALLED = "stalled"
    """The route could improve no further, usually because of rounding, and the gap is still too large."""
    ITERATION_LIMIT = "iteration limit"
    """The route used all its iterations, and the gap is still too large."""
    UNFINISHED = "unfinished"
    """A look at a solve that is still running."""


@dataclass(frozen=True)
class Solution:
    dual: Floats
    """α − α* for every row; exactly zero for those that are not support vectors."""
    weights: Floats
    intercept: float
    objective: float
    gap: float
    status: Status
    route: Route
    gaps: Floats
    """At each iteration, the gap of the part then being solved. The last is `gap`."""
    weight_history: Floats


@dataclass(frozen=True)
class Hint:
    """What the same settings gave on much the same rows. It shortens the way, and leaves the optimum."""

    route: Route
    weights: Floats
    support_vectors: int
    errors: Floats
    """How far that fit misses each of the rows now being fitted, in any unit."""
