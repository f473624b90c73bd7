"""How a model does on rows that it has not learned from, and where they stop behaving like it."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from mklgui.core.arrays import Floats, Integers
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.data import TimeAxis
from mklgui.experiments.applying.matching import Match
from mklgui.experiments.evaluation import SplitSeries
from mklgui.experiments.result import Prediction, SeriesResult
from mklgui.experiments.scores import Scores
from mklgui.forecasting import Model, Skill
from mklgui.forecasting.horizon import TYPICAL_DEVIATIONS, TYPICAL_LEVEL, quantile
from mklgui.forecasting.report import counted

_MOST_ROWS = 20_000
"""Only the latest rows are judged, so that following a long file stays quick."""
_FEWEST_ROWS = 20
_STRETCH, _FAR = 15, 3.0
"""Rows depart where most of so many in a row are missed by over so many of the model's usual errors. Normal
errors do that once in 10¹⁷ stretches, which leaves room for heavy tails."""
_NEGLIGIBLE = 0.003
"""Of the series' spread. Without noise, errors range over many digits with the state."""
_WORSE = 1.5
"""With errors this many times those that it was tested with, a model's band is measured again.
Chance in a short test can give as much, so the user is warned only from `_FAR` times."""
_UNRELATED = 100.0
"""With errors this many times as large, no stretch of the model's own cloud gives them. They set the band."""


@dataclass(frozen=True)
class Judgement:
    scores: Scores | None = None
    """Of free runs from many of the new rows."""
    one_step_rmse: float | None = None
    """The first column's, over `rows` new rows."""
    usual_rmse: float | None = None
    """The same on the run's own data."""
    rows: int = 0
    departures: tuple[range, ...] = ()
    """The stretches of rows that do not behave like the model."""
    departed: bool = False
    """Whether the last of those lasts to the end."""
    worse: float | None = None
    """By what factor its errors have grown, if they clearly have."""
    skill: Skill | None = None
    """What to trust a forecast past the last row by: the model's own, unless these rows belie it."""

    @classmethod
    def of(cls, result: SeriesResult, match: Match, monitor: Monitor) -> Self:
        model = result.model
        record, first = match.record, max(match.learned, len(match.record) - _MOST_ROWS)
        if first == len(record):
            return cls(skill=model.skill)
        monitor.report("Scoring the new rows")
        misses = np.abs(record.values[first:] - model.predictor.direct(record, first, len(record), monitor))
        seen = np.flatnonzero(np.isfinite(misses).all(axis=1))
        if not len(seen):
            return cls(skill=model.skill)
        usual = _usual_miss(result)
        departures = () if usual is None else _departures(misses[seen] > _limit(usual, model), first + seen)
        departed = bool(departures) and departures[-1].stop > first + seen[-1]
        scores, skill = _runs(model, match, first + int(seen[0]), monitor)
        worse = _worse(model.skill, skill)
        if departed:
            skill = _runs(model, match, departures[-1].start, monitor)[1]
        rmse = float(np.sqrt(np.mean(misses[seen, 0] ** 2)))
        trusted = skill if departed or worse or model.skill is None else model.skill
        if trusted is not None and (_worse(model.skill, trusted) or 1) > _UNRELATED:
            trusted = trusted.replace(calibration=None)
        return cls(
            scores,
            rmse,
            None if usual is None else float(usual[0]),
            len(seen),
            departures,
            departed,
            worse,
            trusted,
        )

    def warning(self, time: TimeAxis) -> list[str]:
        """What must be said before any forecast."""
        if self.departed:
            since = _moment(time, self.departures[-1].start)
            return [f"Since {since}, the data have not behaved like the model."]
        if self.worse and self.worse > _FAR:
            factor = float(f"{self.worse:.2g}")
            return [f"On these data the model errs {factor:,g} times as much as in its tests."]
        return []

    def notes(self, time: TimeAxis) -> list[str]:
        notes = []
        if (error := self.one_step_rmse) is not None:
            before = f" (usually {self.usual_rmse:.3g})" if self.usual_rmse else ""
            notes.append(f"On {counted(self.rows, 'new row')}, the one-step RMSE is {error:.3g}{before}.")
        if (scores := self.scores) is not None:
            own, last = (scores.rmse(of_persistence=each).value for each in (False, True))
            notes.append(
                f"Free runs of {counted(scores.steps, 'step')} there have an RMSE of {own:.3g}; "
                f"repeating the last value has {last:.3g}."
            )
        if ended := self.departures[: len(self.departures) - self.departed]:
            start, end = _moment(time, ended[-1][0]), _moment(time, ended[-1][-1])
            more = f", and {counted(len(ended) - 1, 'time')} before" * (len(ended) > 1)
            notes.append(f"The data did not behave like the model from {start} to {end}{more}.")
        return notes


def track_record(forecasts: tuple[Prediction, ...], values: Floats, assumed: bool) -> list[str]:
    """A note on how earlier forecasts fared against the values that have come since."""
    inside = count = 0
    for each in forecasts:
        truth = values[each.start : each.start + len(each.values)]
        if each.lower is not None and each.upper is not None:
            inside += int(np.sum((each.lower[: len(truth)] <= truth) & (truth <= each.upper[: len(truth)])))
            count += int(np.isfinite(truth).sum())
    if not count:
        return []
    caveat = ", with the inputs that were assumed then" * assumed
    return [f"Earlier forecasts' bands held {inside / count:.0%} of {counted(count, 'value')}{caveat}."]


def _moment(time: TimeAxis, row: int) -> str:
    label = time.labels([row])[0]
    return label if time.is_date else f"{label} {time.unit}" if time.unit else f"{time.name} {label}"


def _runs(model: Model, match: Match, first: int, monitor: Monitor) -> tuple[Scores | None, Skill | None]:
    if len(match.record) - first >= _FEWEST_ROWS:
        with suppress(Refusal):
            series = SplitSeries(match.series, match.task, match.record, first, match.later)
            runs, scored = series.test_runs(model, monitor)
            return Scores.of(runs, scored, model.skill), Skill.of(runs)
    return None, None


def _usual_miss(result: SeriesResult) -> Floats | None:
    """Held-out runs start from filtered values, and direct predictions from noisy ones, so both count."""
    if (skill := result.model.skill) is None:
        return None
    direct = result.direct
    misses = np.abs(result.actual[direct.rows] - direct.values)
    # As the typical error is, so that a spike does not count.
    typical = np.nan_to_num(quantile(misses, TYPICAL_LEVEL)) / TYPICAL_DEVIATIONS
    return np.asarray(np.max([typical, skill.errors.rmse[0], skill.errors.typical[0]], axis=0))


def _limit(usual: Floats, model: Model) -> Floats:
    assert model.skill is not None
    return np.asarray(np.maximum(_FAR * usual, _NEGLIGIBLE * model.skill.yardstick))


def _departures(beyond: NDArray[np.bool_], rows: Integers) -> tuple[range, ...]:
    far = np.asarray(beyond.any(axis=1))
    # Each stretch with a majority of far rows, and then only from its first such row to its last.
    ends = np.convolve(far, np.ones(_STRETCH))[: len(far)] > _STRETCH / 2
    covered = np.convolve(ends, np.ones(_STRETCH))[_STRETCH - 1 :] > 0
    found = []
    for start, stop in np.flatnonzero(np.diff(np.r_[False, covered, False])).reshape(-1, 2):
        inside = rows[start:stop][far[start:stop]]
        found.append(range(inside[0], (rows[-1] if stop == len(rows) else inside[-1]) + 1))
    return tuple(found)


def _worse(before: Skill | None, now: Skill | None) -> float | None:
    if before is None or now is None:
        return None
    steps = min(before.errors.steps, now.errors.steps, max(before.usual_steps, 10))
    floor = 1e-12 * before.errors.scale
    logs = np.log((now.errors.typical[:steps] + floor) / (before.errors.typical[:steps] + floor))
    factor = float(np.exp(logs.mean(axis=0).max()))
    return factor if factor > _WORSE else None
