"""The extended Kalman filter on the window of a free run."""

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.forecasting.start import draws

_SURPRISE = 12.0
"""An observation this many variances from the prediction is not put down to noise."""
_SPIKE = 64.0
"""One this far out is passed over, unless the row before was too."""
_ADRIFT = 6.0
"""A filtered window this many noise variances from the rows observed, on average, has lost them."""


class WindowFilter:
    """Each run's last rows, newest first, and the covariance of their errors."""

    def __init__(self, rows: Floats, noise: Floats | None) -> None:
        runs, lags, _ = rows.shape
        self.state = rows[:, ::-1].reshape(runs, -1).copy()
        self.covariance = np.zeros((runs, self.state.shape[1], self.state.shape[1]))
        self._was_far = np.zeros(rows[:, 0].shape, bool)
        if noise is not None:
            self.covariance += np.diag(np.tile(noise, lags))

    def push(self, row: Floats) -> None:
        self.state = np.concatenate([row, self.state[:, : -row.shape[1]]], axis=1)

    def scatter(self, copies: int, random: np.random.Generator) -> None:
        """Replace each run with that many draws from its doubt."""
        if self.covariance.any():
            self.state = draws(self.state, self.covariance, copies, random)
        else:
            self.state = np.repeat(self.state, copies, axis=0)
        self.covariance = np.repeat(self.covariance, copies, axis=0)

    def restart(self, runs: Integers, windows: Floats) -> None:
        self.state[runs], self.covariance[runs] = windows[:, : self.state.shape[1]], 0.0

    def propagate(self, gradient: Floats, variance: Floats, largest: float) -> None:
        """Carry the covariance past a pushed row. It is capped, since a lost run is no longer linear."""
        channels = variance.shape[1]
        old, new = self.covariance, np.empty_like(self.covariance)
        across = gradient @ old
        newest = across @ gradient.transpose(0, 2, 1) + variance[..., None] * np.eye(channels)
        new[:, :channels, :channels] = newest
        new[:, :channels, channels:] = across[..., :-channels]
        new[:, channels:, :channels] = across[..., :-channels].transpose(0, 2, 1)
        new[:, channels:, channels:] = old[:, :-channels, :-channels]
        new *= largest / np.maximum(np.abs(newest).max(axis=(1, 2), keepdims=True), largest)
        self.covariance = new

    def observe(self, row: Floats, noise: Floats) -> None:
        runs, size = self.state.shape
        newest = np.arange(len(noise))
        surprise = row - self.state[:, newest]
        expected = self.covariance[:, newest, newest] + noise
        is_far = surprise**2 > _SPIKE * expected
        is_spike, self._was_far = is_far & ~self._was_far, is_far
        # Any other surprise means that the model has slipped, so the observation must outweigh it.
        slip = np.maximum(surprise**2 / _SURPRISE - expected, 0)
        self.covariance[:, newest, newest] += np.where(is_spike, 0.0, slip)
        picks = np.broadcast_to(np.eye(len(noise), size), (runs, len(noise), size))
        self.correct(picks, surprise, np.where(is_spike, surprise**2, noise))

    def restart_if_adrift(self, rows: Floats, noise: Floats) -> None:
        """`rows` are those observed in the window, oldest first."""
        observed, variances = rows[:, ::-1].reshape(self.state.shape), np.tile(noise, rows.shape[1])
        misfits = (self.state - observed) ** 2 / variances
        # The cap keeps one spike from counting as drift, and a short window's mean varies more by chance.
        adrift = np.minimum(misfits, 25).mean(axis=1) > _ADRIFT * (1 + 10 / misfits.shape[1])
        self.state[adrift], self.covariance[adrift] = observed[adrift], np.diag(variances)

    def correct(self, gradients: Floats, misfits: Floats, variances: Floats) -> Floats:
        """Kalman's update for measurements of `gradients` · error. Returns how far the state moved."""
        across = gradients @ self.covariance
        expected = across @ gradients.transpose(0, 2, 1)
        diagonal = np.einsum("rii->ri", expected)
        diagonal[:] = np.abs(diagonal) * (1 + 1e-10) + variances
        gains = np.linalg.solve(expected, across).transpose(0, 2, 1)
        shift: Floats = (gains @ misfits[..., None])[..., 0].clip(-1, 1)
        self.state += shift
        covariance = self.covariance - gains @ across
        self.covariance = (covariance + covariance.transpose(0, 2, 1)) / 2
        return shift
