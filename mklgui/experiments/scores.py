"""Scores pooled over many free runs, with their intervals, and whether two runs clearly differ."""

from typing import Literal, NamedTuple, Self

import numpy as np

from mklgui.core.arrays import Floats, StoredFloats, StoredIntegers
from mklgui.core.spec import Spec
from mklgui.forecasting import Backtest, Skill
from mklgui.forecasting.backtest import crps
from mklgui.forecasting.horizon import quantile

Verdict = Literal["better", "worse", "no clear difference", "not comparable"]

_LEVEL = 0.95


class Interval(NamedTuple):
    value: float
    margin: float | None
    """Half the width of a 95% interval. None where too few runs are independent."""


class Scores(Spec):
    """Each entry is one free run's mean over `steps`, from one of `origins` in the test part."""

    origins: StoredIntegers
    steps: int
    crps: StoredFloats
    """In standard deviations of the series."""
    squared: StoredFloats
    """In the series' units, shaped (runs, channels), like `persistence`."""
    persistence: StoredFloats
    inside: StoredFloats
    """The share of values inside the cloud's middle four fifths."""
    scale: StoredFloats

    @classmethod
    def of(cls, runs: Backtest, steps: int, skill: Skill | None) -> Self:
        """The clouds are stretched by `skill`, which was measured before the test part."""
        assert runs.cloud is not None
        seen = np.isfinite(runs.actual[:, :steps].sum(axis=2)).any(axis=1)
        cloud, actual = np.moveaxis(runs.cloud[seen, :, :steps], 1, 0).copy(), runs.actual[seen, :steps]
        if skill is not None and skill.calibration is not None:
            skill.calibration.stretch(cloud, skill.errors)
        inside = (quantile(cloud, 0.1) <= actual) & (actual <= quantile(cloud, 0.9))
        return cls(
            origins=runs.origins[seen],
            steps=steps,
            crps=np.nanmean(crps(np.moveaxis(cloud, 0, 1), actual) / runs.scale, axis=(1, 2)),
            squared=np.nanmean((runs.central[seen, :steps] - actual) ** 2, axis=1),
            persistence=np.nanmean((runs.last_values[seen] - actual) ** 2, axis=1),
            inside=np.nanmean(np.where(np.isnan(actual), np.nan, inside), axis=(1, 2)),
            scale=runs.scale,
        )

    def mean(self, by_run: Floats) -> Interval:
        """Runs that overlap share their errors, so the variance is Newey and West's."""
        from scipy.special import stdtrit

        overlap = np.maximum(1 - np.abs(self.origins[:, None] - self.origins) / self.steps, 0)
        independent, centred = len(by_run) ** 2 / overlap.sum(), by_run - by_run.mean()
        if independent < 2:
            return Interval(float(by_run.mean()), None)
        variance = centred @ overlap @ centred / len(by_run) ** 2 * independent / (independent - 1)
        return Interval(
            float(by_run.mean()), float(stdtrit(independent - 1, 0.5 + _LEVEL / 2) * variance**0.5)
        )

    def rmse(self, relative: bool = False, of_persistence: bool = False) -> Interval:
        """The first channel's or, if `relative`, that of them all in standard deviations."""
        squared = self.persistence if of_persistence else self.squared
        mean, margin = self.mean(np.mean(squared / self.scale**2, axis=1) if relative else squared[:, 0])
        return Interval(mean**0.5, margin and margin / (2 * mean**0.5))

    def is_comparable(self, other: "Scores") -> bool:
        """Whether both are of runs from the same origins in the same series."""
        same_runs = self.steps == other.steps and np.array_equal(self.origins, other.origins)
        return same_runs and np.array_equal(self.persistence, other.persistence)

    def against(self, other: "Scores") -> Verdict:
        """Diebold and Mariano's test, on the CRPS of runs from the same origins."""
        if not self.is_comparable(other):
            return "not comparable"
        # Logs, because a few lost runs would otherwise hide a lead of many digits in all the rest.
        own, theirs = (np.log(np.maximum(each.crps, 0) + 1e-15) for each in (self, other))
        lead, margin = self.mean(theirs - own)
        if margin is None or abs(lead) <= margin or (lead > 0) != (self.crps.mean() < other.crps.mean()):
            return "no clear difference"
        return "better" if lead > 0 else "worse"
