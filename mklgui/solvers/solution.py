"""How a solve ends, and what it shows on the way."""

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
