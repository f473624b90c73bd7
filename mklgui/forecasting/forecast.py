"""One forecast: a central run, and the calibrated cloud of sampled paths around it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.core.memory import cached_property
from mklgui.forecasting.doubts import Doubt
from mklgui.forecasting.horizon import (
    TYPICAL_DEVIATIONS,
    TYPICAL_LEVEL,
    ordered_quantile,
    quantile,
    steps_past_brief_misses,
)
from mklgui.forecasting.rule import Rule
from mklgui.forecasting.skill import Skill
from mklgui.forecasting.start import Start
from mklgui.kernels.inspection import spread_rows

LONGEST_FORECAST = 1_000_000

_STEP_WORK = 3e5
"""Kernel values for one step of a cloud, so that 200 steps take under a second."""
_FULL_STEPS = 100
"""A longer forecast has fewer paths, for the same work."""
_SAMPLES = 24, 399
_MOST_NUMBERS = 2e7
"""160 MB."""
_MOST_OVER_USUAL = 2
"""Errors that hover near the limit can keep a cloud under it far longer than any held-out run bore out."""
_ROUNDING = 1e-13
_MARGIN = 0.25
"""How far past the range that it has shown, in such ranges, a bounded series' paths may go."""


@dataclass(eq=False, repr=False)
class Forecast:
    """In the series' own units and shape. The cloud is made when it is first needed."""

    _rule: Rule
    _start: Start
    _central: Floats
    _lowest: Floats
    unseen: int
    """How many steps, at the start of the run, only cross a gap."""
    _astray: int | None
    """The step of the run from which it is off known ground."""
    _doubts: Sequence[Doubt]
    skill: Skill | None
    level: float
    most_samples: int = _SAMPLES[1]
    flat: bool = False
    """Whether to drop the axis of channels."""
    names: tuple[str, ...] = ()
    times: Any = None
    """For a pandas series, the index of the rows forecast."""

    @property
    def mean(self) -> Floats:
        """The central forecast: the unperturbed run."""
        return self._shown(self._central)

    @property
    def lower(self) -> Floats:
        """The band is the cloud's quantiles, widened where need be to hold the central forecast."""
        return np.minimum(self.quantile(0.5 - self.level / 2), self.mean - _ROUNDING * np.abs(self.mean))

    @property
    def upper(self) -> Floats:
        return np.maximum(self.quantile(0.5 + self.level / 2), self.mean + _ROUNDING * np.abs(self.mean))

    def quantile(self, level: float) -> Floats:
        if not 0 < level < 1:
            raise Refusal(f"A quantile must lie between 0 and 1, such as 0.5, not {level:g}.")
        return self._shown(ordered_quantile(self._ordered, level))

    @property
    def paths(self) -> Floats:
        """Shaped (paths, steps) or (paths, steps, channels). The first is unperturbed."""
        return self._shown(np.concatenate([self._central[None], self._cloud]))

    def some_paths(self, count: int) -> Floats:
        """A fair sample of the sampled ones."""
        return self._shown(spread_rows(self._cloud, count))

    @cached_property
    def reliable_steps(self) -> int:
        """How long this forecast, from this state, can be relied on. It is no longer than was tested."""
        skill = self.skill
        if skill is None or not (skill.beats_persistence and skill.beats_climate):
            return 0
        steps = min(len(self._central), skill.errors.steps)
        misses = np.abs(self._cloud[:, :steps] - self._central[:steps])
        steps = steps_past_brief_misses(quantile(misses, TYPICAL_LEVEL) / TYPICAL_DEVIATIONS, skill.yardstick)
        steps = min(steps, _MOST_OVER_USUAL * (skill.usual_steps + 1))
        return max(min(steps, steps if self._astray is None else self._astray) - self.unseen, 0)

    @property
    def at_least(self) -> bool:
        """Whether it was still reliable where the forecast, or the test of it, ended."""
        tested = min(len(self._central), self.skill.errors.steps) if self.skill else 0
        return self.reliable_steps == tested - self.unseen > 0

    @property
    def astray_from(self) -> int | None:
        """The first step, counting from 0, at which the run is outside the states seen in training."""
        return None if self._astray is None else max(self._astray - self.unseen, 0)

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(doubt.note for doubt in self._doubts if doubt.note)

    def to_frame(self) -> Any:
        """A pandas table of the forecast and its band, with its times where the series had them."""
        import pandas as pd

        parts = {"forecast": self.mean, "lower": self.lower, "upper": self.upper}
        if self.flat:
            return pd.DataFrame(parts, self.times)
        names = list(self.names) or None
        return pd.concat(
            {part: pd.DataFrame(each, self.times, names) for part, each in parts.items()}, axis=1
        )

    def _shown(self, values: Floats) -> Floats:
        return values[..., self.unseen :, 0] if self.flat else values[..., self.unseen :, :]

    @cached_property
    def _ordered(self) -> Floats:
        return np.sort(self._cloud, axis=0)

    @cached_property
    def _cloud(self) -> Floats:
        samples = int(np.clip(_STEP_WORK / self._rule.cost, *_SAMPLES))
        affordable = _STEP_WORK * _FULL_STEPS / (self._rule.cost * len(self._central))
        samples = min(samples, max(int(affordable), 2 * _SAMPLES[0]))
        samples = min(samples, self.most_samples, max(9, int(_MOST_NUMBERS / self._central.size)))
        start = replace(self._start, samples=samples, random=np.random.default_rng(0))
        cloud = self._rule.launch(start).paths
        if (skill := self.skill) is not None:
            if skill.calibration is not None:
                skill.calibration.stretch(cloud, skill.errors)
            else:
                # A draft, or a model from an older session, knows only its usual errors.
                _widen(cloud, skill.errors.typical_at(cloud.shape[1]))
            for _, least in self._doubts:
                if least is not None:
                    _widen(cloud[:, -len(least) :], least)
            if (extent := skill.errors.extent) is not None:
                # Step by step, so that a later input changes nothing before it.
                central, held = self._central[: self._astray], cloud[:, : self._astray]
                low = np.minimum(extent[0], np.minimum.accumulate(central))
                high = np.maximum(extent[1], np.maximum.accumulate(central))
                held.clip(low - _MARGIN * (high - low), high + _MARGIN * (high - low), out=held)
        return np.asarray(np.maximum(cloud, self._lowest, out=cloud))


def _widen(cloud: Floats, least: Floats) -> None:
    """In place, until its deviation is at least this."""
    scores = [NormalDist().inv_cdf((rank + 1) / (len(cloud) + 1)) for rank in range(len(cloud))]
    shuffled = np.random.default_rng(0).permutation(scores)[:, None, None]
    cloud += shuffled * np.sqrt(np.maximum(least**2 - cloud.var(axis=0), 0))
