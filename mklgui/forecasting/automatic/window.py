"""The Kalman filter on the window of a free run."""

import numpy as np

from mklgui.core.arrays import Floats

_SURPRISE = 12.0
"""An observation this many variances from the prediction is not put down to noise."""
_ADRIFT = 6.0
"""A filtered window this many noise variances from the rows observed, on average, has lost them."""


class Window:
    """Each run's last rows, newest first, and the covariance of their errors."""

    def __init__(self, rows: Floats, noise: Floats | None) -> None:
        runs, lags, _ = rows.shape
        self.state = rows[:, ::-1].reshape(runs, -1).copy()
        self.covariance = np.zeros((runs, self.state.shape[1], self.state.shape[1]))
        if noise is not None:
            self.covariance += np.diag(np.tile(noise, lags))

    def push(self, row: Floats) -> None:
        self.state = np.concatenate([row, self.state[:, : -row.shape[1]]], axis=1)

    def spread(self, gradient: Floats, variance: Floats, largest: float) -> None:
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
        # An observation far from the prediction means the model has slipped, so it must outweigh the model.
        expected = self.covariance[:, newest, newest] + noise
        self.covariance[:, newest, newest] += np.maximum(surprise**2 / _SURPRISE - expected, 0)
        picks = np.broadcast_to(np.eye(len(noise), size), (runs, len(noise), size))
        self.correct(picks, surprise, np.broadcast_to(noise, row.shape))

    def restart_if_adrift(self, observed: "Window") -> None:
        misfits = (self.state - observed.state) ** 2 / np.diag(observed.covariance[0])
        adrift = misfits.mean(axis=1) > _ADRIFT * (1 + 10 / misfits.shape[1])
        self.state[adrift], self.covariance[adrift] = observed.state[adrift], observed.covariance[adrift]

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
