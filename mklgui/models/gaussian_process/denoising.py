"""An errors-in-variables Gaussian process, for a series whose past values predict its next.

With measurement noise the inputs are wrong as well as the targets. About the current estimate of the clean
series, the residuals are then B·noise for a banded B that holds the model's gradients, so the noise adds
σ² B Bᵀ to the Gram matrix. One solve gives both a better model and a cleaner series: a Gauss-Newton step.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.models.gaussian_process.evidence import Evidence
from mklgui.models.gaussian_process.gram import Gram, bands
from mklgui.models.gaussian_process.posterior import Posterior
from mklgui.models.gaussian_process.prior import Prior

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True)
class NoisyPairs:
    """As they were observed. Each input starts with the `lags` rows before its target, newest first."""

    series: Floats
    rows: Integers
    lags: int
    X: Floats
    Y: Floats

    def step(
        self, posterior: Posterior, clean_inputs: Floats, prior: Prior, noise: Floats | None, gram: Gram
    ) -> tuple[Evidence, Floats]:
        """From a fit and the inputs as it sees them, to a better fit and the series as that one sees it."""
        X, size = clean_inputs, self.lags * self.series.shape[1]
        slopes = np.concatenate([posterior.estimate(X[band], True).gradient for band in bands(len(X))])
        linearised = self.Y - (slopes @ (self.X - X)[..., None])[..., 0]
        mixings = _noise_mixing(slopes[..., :size], self.rows, len(self.series))
        evidence = Evidence(prior, X, linearised, gram, noise, [(B @ B.T).tocoo() for B in mixings])
        return evidence, self.series - noise * np.column_stack([B.T @ evidence.duals[:, 0] for B in mixings])


def _noise_mixing(gradients: Floats, rows: Integers, length: int) -> "list[csr_array]":
    """B: for each channel, how its noise at every row enters every residual."""
    from scipy.sparse import csr_array

    count, channels, _ = gradients.shape
    own = np.broadcast_to(np.eye(channels), (count, channels, channels))
    entries = np.concatenate([own, -gradients], axis=2).reshape(count * channels, -1, channels)
    span = entries.shape[1]
    places = (np.repeat(rows, channels)[:, None] - np.arange(span)).ravel()
    starts = span * np.arange(count * channels + 1)
    return [
        csr_array((entries[..., channel].ravel(), places, starts), shape=(count * channels, length))
        for channel in range(channels)
    ]
