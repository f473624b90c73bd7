"""What the methods for series that are partly chance have in common."""

import numpy as np

from mklgui.forecasting.folds import Folds
from mklgui.forecasting.method import BlockMethod
from mklgui.forecasting.record import Record

LONGEST_JUDGED = 60
_SHARE_JUDGED = 6


class StochasticMethod(BlockMethod):
    def folds(self, record: Record) -> Folds:
        """In a short series the blocks are longer than usual, since skill here fades over whole cycles."""
        folds, rows = super().folds(record), int(np.count_nonzero(record.tail(self.framing.recent).lengths))
        steps = min(rows // _SHARE_JUDGED, LONGEST_JUDGED * self.framing.stride)
        if steps <= folds.steps:
            return folds
        stops = np.minimum(folds.stops + steps - folds.steps, record.ends(folds.stops - 1))
        return folds.replace(stops=stops, steps=steps)
