"""Blocks held out inside the training values, and the free runs that start in them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.forecasting.series import complete, complete_lengths

_BLOCKS = 16
_RUNS_IN_BLOCK = 2


@dataclass(frozen=True)
class Folds:
    """Blocks may overlap, since each is left out of a fit of its own."""

    starts: Integers
    stops: Integers
    origins: Integers
    """The same number for each block, block by block."""
    steps: int
    """How long a run stays inside its block."""

    @classmethod
    def of(cls, values: Floats, history: int) -> Self:
        """Every origin follows `history` complete rows."""
        lengths = complete_lengths(complete(values))
        steps = int(np.clip(np.count_nonzero(lengths) // 16, 3, 80))
        ready = np.flatnonzero(lengths > history)
        ready = ready[: max(len(ready) - steps + 1, (len(ready) + 1) // 2)]
        blocks = min(_BLOCKS, len(ready))
        apart = min(max(1, steps // 3), len(ready) // blocks)
        offsets = apart * np.arange(_RUNS_IN_BLOCK if len(ready) >= 2 * blocks else 1)
        firsts = np.linspace(0, len(ready) - 1 - offsets[-1], blocks).astype(np.int64)
        origins = ready[firsts[:, None] + offsets]
        # The rows just before an origin go too: in use, the model has not learned from the history either.
        return cls(origins[:, 0] - steps // 6, origins[:, -1] + steps, origins.ravel(), steps)

    def held_out(self, rows: Integers) -> list[slice]:
        """For each block, which of the sorted `rows` lie in it."""
        firsts, lasts = np.searchsorted(rows, (self.starts, self.stops)).tolist()
        return [slice(first, last) for first, last in zip(firsts, lasts, strict=True)]
