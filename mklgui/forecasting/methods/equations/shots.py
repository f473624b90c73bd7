"""A field's fit to a series as many short paths, each from a state of its own: multiple shooting.

Only measured coordinates are compared with the series, so hidden ones can become whatever explains it.
Loosely tied segments forgive a poor first guess. Tight ties make one path of them, which pins the field down.
"""

from dataclasses import dataclass

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.core.memory import cached_property
from mklgui.forecasting.methods.equations.field import Field

_OUTLIER = 3.0


@dataclass(frozen=True)
class Shots:
    coefficients: Floats
    """Shaped (dimension, features)."""
    substeps: int
    rows: Integers
    """The series' rows in each segment, shaped (length, segments)."""
    targets: Floats
    """Their values, shaped (length, channels, segments)."""
    starts: Floats
    """Each segment's first state, shaped (dimension, segments)."""
    tie: float = 0.0
    """What a jump from one segment to the next counts for, beside a misfit of the same size."""

    @cached_property
    def paths(self) -> Floats:
        """Shaped (length + 1, dimension, segments). The last state should be the next segment's first."""
        field = Field(self.coefficients[None], self.substeps)
        return np.asarray(field.follow(self.starts[None], len(self.rows) + 1)[0])

    @cached_property
    def ties(self) -> Floats:
        """Segments are not tied across a gap."""
        return np.where(np.append(self.rows[0, 1:] == self.rows[-1, :-1] + 1, False), self.tie, 0.0)

    def compared(self, paths: Floats) -> Floats:
        """What counts of some paths, shaped (..., misfits, segments): their values, and then their ends."""
        measured = paths[..., :-1, : self.targets.shape[1], :].reshape(*paths.shape[:-3], -1, len(self.ties))
        return np.concatenate([measured, self.ties * paths[..., -1, :, :]], axis=-2)

    @cached_property
    def misfits(self) -> Floats:
        wanted = np.vstack([*self.targets, self.ties * np.roll(self.starts, -1, axis=1)])
        return wanted - self.compared(self.paths)

    @cached_property
    def squares(self) -> Floats:
        """Each segment's squared misfit for each value in it."""
        return np.asarray((self.misfits**2).sum(axis=0) / self.targets[..., 0].size + 1e-32)

    @cached_property
    def outlying(self) -> float:
        """Past this square, a segment is probably caught in a wrong state, and counts for less and less."""
        return _OUTLIER * float(np.median(self.squares))

    @property
    def error(self) -> float:
        """The typical misfit, to which a few outlying segments add little."""
        return float(np.sqrt(np.exp(np.log(self.squares + self.outlying).mean()) - self.outlying))
