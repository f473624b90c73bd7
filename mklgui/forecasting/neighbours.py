"""Forecasts by analogy: what followed the most similar stretches of the past."""

from typing import Literal

import numpy as np

from mklgui.core.arrays import Floats, StoredFloats
from mklgui.core.monitor import Monitor
from mklgui.dynamics import Embedding
from mklgui.forecasting.predictor import Predictor, counted
from mklgui.forecasting.series import spread_of

_MOST_ROWS = 20_000


class NeighbourPredictor(Predictor):
    type: Literal["neighbours"] = "neighbours"
    embedding: Embedding
    count: int
    library: StoredFloats

    @property
    def label(self) -> str:
        return "Nearest neighbours"

    @property
    def window(self) -> int:
        return self.embedding.span

    def run(self, histories: Floats, steps: int, monitor: Monitor | None = None) -> Floats:
        from scipy.spatial import KDTree

        spread = spread_of(self.library)
        rows = self.embedding.usable_rows(self.library)
        tree = KDTree(self.embedding.inputs(self.library / spread, rows))
        ranks = list(range(1, min(self.count, len(rows)) + 1))
        runs, known, channels = histories.shape
        path = np.concatenate([histories, np.empty((runs, steps, channels))], axis=1)
        for step in counted(steps, monitor):
            row = known + step
            distances, nearest = tree.query(
                (path[:, row - self.embedding.lags] / spread).reshape(runs, -1), ranks
            )
            weights = np.exp(-distances / np.maximum(np.asarray(distances)[:, :1], 1e-12))
            weights /= weights.sum(axis=1, keepdims=True)
            path[:, row] = np.einsum("rn,rnc->rc", weights, self.library[rows[nearest]])
        return path[:, known:]


def neighbours(values: Floats, embedding: Embedding, count: int) -> NeighbourPredictor:
    return NeighbourPredictor(embedding=embedding, count=count, library=values[-_MOST_ROWS:])
