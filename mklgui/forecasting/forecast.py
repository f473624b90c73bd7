"""One forecast: a central run, and the calibrated cloud of sampled paths around it."""

from dataclasses import replace
from statistics import NormalDist
from typing import Any

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.core.memory import cached_property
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
_BEND, _FAR_BEYOND = 0.65, 0.04
"""Growth that has doubled the range may well have stopped, as an S-curve does. A note tells of it from a
quarter of a range on."""
_MARGIN = 0.25
"""How far past the range that it has shown, in such ranges, a bounded series' paths may go."""


class Forecast:
    """In the series' own units and shape. The cloud is made when it is first needed."""

    def __init__(
        self,
        rule: Rule,
        start: Start,
        unseen: int,
        skill: Skill | None,
        level: float,
        lowest: Floats,
        surprise: Floats | None = None,
    ) -> None:
        """The first `unseen` steps of `start` cross a gap. `surprise` is the miss on the last row."""
        if not 0 < level < 1:
            raise Refusal(f"The band's level must lie between 0 and 1, such as 0.9, not {level:g}.", "level")
        self.level, self.skill, self.unseen = level, skill, unseen
        self._rule, self._start, self._lowest, self._surprise = rule, start, lowest, surprise
        paths, astray = rule.launch(start)
        self._central = np.maximum(paths[0], lowest)
        strays = np.flatnonzero(astray[0]) if astray is not None else ()
        self._astray = 0 if surprise is not None else next(iter(strays), None)
        self.seen: Floats | None = None
        """The lowest and highest values so far, for a series with no known inputs to explain a move."""
        self.passed_over = 0
        """How many spikes near the end of the history were treated as gaps."""
        self.most_samples = _SAMPLES[1]
        self.slide: Floats | None = None
        """How far the series has lately been pulling away from the model in each step."""
        self.misfit: Floats | None = None
        """The typical error at each step, where the model fits the history far worse than its tests."""
        self.flat = False
        """Whether to drop the axis of channels."""
        self.names: tuple[str, ...] = ()
        self.times: Any = None
        """For a pandas series, the index of the rows forecast."""

    def doubt_from(self, step: int) -> None:
        """Take it to be off known ground from this step on. It must come before the cloud is read."""
        self._astray = min(step + self.unseen, len(self._central) if self._astray is None else self._astray)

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
        return max(min(steps, steps if self._astray is None else int(self._astray)) - self.unseen, 0)

    @property
    def at_least(self) -> bool:
        """Whether it was still reliable where the forecast, or the test of it, ended."""
        tested = min(len(self._central), self.skill.errors.steps) if self.skill else 0
        return self.reliable_steps == tested - self.unseen > 0

    @property
    def astray_from(self) -> int | None:
        """The first step, counting from 0, at which the run is outside the states seen in training."""
        return None if self._astray is None else max(int(self._astray) - self.unseen, 0)

    @property
    def notes(self) -> tuple[str, ...]:
        notes = []
        if self.passed_over:
            notes.append("A lone spike near the end was passed over, as if it were missing.")
        if self.slide is not None:
            notes.append("The last rows have been pulling away from the model, so the band is wider.")
        elif self.misfit is not None and self._surprise is None:
            notes.append("The model errs far more here than in its tests, so the band is wider.")
        if self._surprise is not None:
            notes.append("The last row is far from what the model expected, so the band is wider.")
        elif (step := self.astray_from) is not None:
            notes.append(
                f"From step {step + 1:,} the forecast is outside the states seen in training. "
                "The model may hold it near them, so the band is wider from there."
            )
        seen, beyond = self.seen, self._beyond
        if seen is not None and beyond is not None and (beyond > _FAR_BEYOND * np.ptp(seen, axis=0)).any():
            notes.append("The forecast goes far beyond the values seen, so the band is wider there.")
        return tuple(notes)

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
            if self._astray is not None:
                _widen(cloud[:, self._astray :], self._doubt_astray(skill))
            if self.slide is not None:
                # The slide may go on, or the series may stop where it is.
                moved = np.abs(self._central - self._start.histories[0, -1]) / TYPICAL_DEVIATIONS
                _widen(cloud, np.hypot(moved, self.slide * np.arange(1, len(moved) + 1)[:, None]))
            if self.misfit is not None:
                _widen(cloud, self.misfit)
            if (beyond := self._beyond) is not None:
                _widen(cloud, beyond)
            if (extent := skill.errors.extent) is not None:
                # Step by step, so that a later input changes nothing before it.
                central, held = self._central[: self._astray], cloud[:, : self._astray]
                low = np.minimum(extent[0], np.minimum.accumulate(central))
                high = np.maximum(extent[1], np.maximum.accumulate(central))
                held.clip(low - _MARGIN * (high - low), high + _MARGIN * (high - low), out=held)
        return np.asarray(np.maximum(cloud, self._lowest, out=cloud))

    @cached_property
    def _beyond(self) -> Floats | None:
        """The doubt that a drift goes on. It is slight near the values seen, and grows as the square."""
        if self.seen is None or self.skill is None or self.skill.errors.extent is not None:
            return None
        distance = np.abs(self._central - self._central.clip(*self.seen))
        ranges = distance / (np.ptp(self.seen, axis=0) + 1e-300)
        return _BEND * distance * np.minimum(ranges, 1) if distance.any() else None

    def _doubt_astray(self, skill: Skill) -> Floats:
        """Off known ground, the model is taken to know no more than persistence does."""
        central = self._central[self._astray :]
        doubt = skill.persistence.typical_at(len(central))
        if (extent := skill.errors.extent) is not None:
            # A bounded series is as likely to stay in its range as to follow the run out of it.
            doubt = doubt + np.abs(central - central.clip(extent[0], extent[1]))
        return doubt if self._surprise is None else np.maximum(doubt, np.abs(self._surprise))


def _widen(cloud: Floats, least: Floats) -> None:
    """In place, until its deviation is at least this."""
    scores = [NormalDist().inv_cdf((rank + 1) / (len(cloud) + 1)) for rank in range(len(cloud))]
    shuffled = np.random.default_rng(0).permutation(scores)[:, None, None]
    cloud += shuffled * np.sqrt(np.maximum(least**2 - cloud.var(axis=0), 0))
