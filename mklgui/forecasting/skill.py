"""What held-out runs showed of a model: its errors, those of knowing nothing, and how to widen its cloud."""

from dataclasses import replace
from functools import lru_cache
from typing import Self

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.monitor import Monitor
from mklgui.core.spec import Spec
from mklgui.core.thread_pool import side_by_side
from mklgui.forecasting.backtest import Backtest, backtest, cloud_of
from mklgui.forecasting.calibration import Calibration
from mklgui.forecasting.contributions import Contributions
from mklgui.forecasting.folds import Folds
from mklgui.forecasting.horizon import HorizonErrors, steps_within
from mklgui.forecasting.method import Method
from mklgui.forecasting.record import Record
from mklgui.forecasting.rule import Rule

_CLEAR_GAIN = 0.9
"""A method counts as better than a baseline when its errors are under this share of the baseline's."""
_LARGE_GAIN = 0.75
_LOST = 0.8
_ROUNDING = 1e-12
_LONGEST_RUN = 750
_CLOUD_WORK = 1e8
"""Kernel values for the clouds of one backtest: under a second."""
_ONE_BLOCK = 4
"""Runs in one block overlap, and so tell less. Their paths count as this many times the work."""
_SAMPLES = 9, 19
"""The fewest samples whose extremes mark out an 80% band, and a 90% one."""


class Skill(Spec):
    errors: HorizonErrors
    persistence: HorizonErrors
    """Of repeating the last value, from the same origins."""
    climate: HorizonErrors | None = None
    """Of always giving the series' median or, if that does better, its mean."""
    calibration: Calibration | None = None
    contributions: Contributions = Contributions()

    @classmethod
    def of(cls, runs: Backtest) -> Self:
        errors, calibration = runs.errors(), None
        if runs.cloud is not None:
            origins = np.unique(runs.origins[runs.fair])
            # Runs that start close together share most of their errors.
            count = 1 + np.minimum(np.diff(origins) / max(min(runs.cloud.shape[2], 20) / 2, 1), 1).sum()
            calibration = Calibration.of(runs.cloud[runs.fair], runs.actual[runs.fair], errors, count)
        earlier = runs.record.values[: max(runs.origins.min(), len(runs.record) // 2)]
        middles = (runs.errors(middle(earlier, axis=0)) for middle in (np.nanmedian, np.nanmean))
        persistence, climate = runs.errors(runs.last_values), min(middles, key=lambda each: each.nrmse.mean())
        return cls(errors=errors, persistence=persistence, climate=climate, calibration=calibration)

    def after(self, earlier: "Skill | None") -> Self:
        """With a calibration that also counts the runs of an earlier measurement."""
        if earlier is None:
            return self
        both = earlier.calibration and self.calibration and earlier.calibration.joined(self.calibration)
        return self.replace(calibration=both or self.calibration, contributions=earlier.contributions)

    @property
    def yardstick(self) -> Floats:
        """The series' spread or, if it is less, how far a wandering series moves in the horizons tested."""
        if self.errors.extent is not None:
            return self.errors.scale
        return np.asarray(np.clip(self.persistence.typical[-1], 1e-9 * self.errors.scale, self.errors.scale))

    @property
    def beats_persistence(self) -> bool:
        return beats(self.errors, self.persistence)

    @property
    def beats_climate(self) -> bool:
        return self.climate is None or beats(self.errors, self.climate)

    @property
    def usual_steps(self) -> int:
        """How long a forecast from anywhere can be relied on. None can be without skill."""
        skilful = self.beats_persistence and self.beats_climate
        return steps_within(self.errors.typical, self.yardstick) * skilful


@lru_cache(maxsize=16)  # Each redraw asks again, for every chart and row.
def beats(errors: HorizonErrors, baseline: HorizonErrors) -> bool:
    """Whether the errors are clearly lower over the first steps, or over all that are reliable.

    Later horizons hold few independent errors, so a lead there has to be large to count.
    """
    measured = min(errors.steps, baseline.steps)
    ratios = np.log((errors.nrmse[:measured] + 1e-300) / (baseline.nrmse[:measured] + 1e-300))
    first = ratios[: max(10, errors.reliable_steps)]
    early = np.average(first, weights=1 / np.arange(1, len(first) + 1))
    return bool(early < np.log(_CLEAR_GAIN) or (early < np.log(0.98) and ratios.mean() < np.log(_LARGE_GAIN)))


def assess(method: Method, record: Record, monitor: Monitor) -> Skill:
    """On the method's own folds, so that the same method always gets the same bands."""
    folds = method.folds(record)
    first = backtest(method, record, folds, monitor=monitor)
    longest = min(_LONGEST_RUN * method.framing.stride, 3 * len(record) // 4)
    if _forgets_its_start(first):
        longest = folds.steps
    # Where runs are short or cheap, more are made, and where they are dear, only one for each block.
    work = _path_cost(first.rule, folds) * len(folds.origins) * _steps_needed(first, longest)
    folds = folds.with_more_runs(min(4, int(_CLOUD_WORK // (work * _SAMPLES[0]))), record)
    if work > _CLOUD_WORK and len(folds.starts) > 1:
        folds = folds.replace(origins=folds.origins[:: len(folds.origins) // len(folds.starts)])
    skill = Skill.of(in_full(first, folds, longest, monitor))
    return skill.replace(contributions=Contributions.of(first, monitor))


def _forgets_its_start(runs: Backtest) -> bool:
    """A driven system's errors level off. Past its block, a run would show those of the training rows."""
    if not runs.record.inputs.size:
        return False
    errors = runs.errors().nrmse
    return bool(_ROUNDING < errors[len(errors) // 2 :].mean() < 3 * errors[: len(errors) // 2 + 1].mean())


def in_full(
    first: Backtest, folds: Folds, longest: int, monitor: Monitor, fewest_sampled: int = 20
) -> Backtest:
    """Runs that go on until their errors have grown, with as large and as long a cloud as the work allows."""
    rule, record, origins, steps = first.rule, first.record, folds.origins, _steps_needed(first, longest)
    affordable = _CLOUD_WORK / (max(_path_cost(rule, folds), 500) * len(origins))
    samples = _SAMPLES[affordable >= _SAMPLES[1] * steps]
    sampled_steps = min(max(int(affordable / samples), fewest_sampled), steps)
    unchanged = steps == first.steps and len(origins) == len(first.origins)
    runs, cloud = side_by_side(
        lambda: first if unchanged else Backtest.of(rule, record, origins, steps, monitor),
        lambda: cloud_of(rule, record, origins, samples, sampled_steps, monitor),
        rule.is_heavy,
    )
    return replace(runs, cloud=cloud)


def _path_cost(rule: Rule, folds: Folds) -> int:
    return rule.cost * (_ONE_BLOCK if len(folds.starts) == 1 else 1)


def _steps_needed(first: Backtest, longest: int) -> int:
    """In chaos each digit lasts as long as the last. Runs that have lost a bounded series can stop."""
    errors = first.errors()
    if errors.extent is not None and errors.nrmse[errors.steps // 2 :].mean() > _LOST:
        return first.steps
    digits_left = max(-np.log10(errors.nrmse.max() + 1e-300), 0)
    room = int((first.record.ends(first.origins) - first.origins).max())
    return max(min(round(first.steps * (3 + 1.6 * digits_left)), longest, room), first.steps)
