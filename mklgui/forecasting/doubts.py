"""Reasons to trust one forecast less than the held-out runs suggest: a note, a wider band, or both."""

from typing import NamedTuple

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.forecasting.backtest import Backtest
from mklgui.forecasting.horizon import TYPICAL_DEVIATIONS
from mklgui.forecasting.method import Predictor
from mklgui.forecasting.misfit import misfit
from mklgui.forecasting.record import Record
from mklgui.forecasting.skill import Skill

_RECENT_STEPS, _SLIDE = 12, 2.5
"""A run over this many of the last rows has slid if it misses them by this many of its cloud's deviations."""
_SURPRISE = 8.0
"""A last row that is missed by this many typical errors, and by half the spread, may be a glitch."""
_BEND, _FAR_BEYOND = 0.65, 0.04
"""Growth that has doubled the range may well have stopped, as an S-curve does. A note tells of it from a
quarter of a range on."""


class Doubt(NamedTuple):
    note: str
    """Empty where it is slight, or another doubt has told of it."""
    least: Floats | None = None
    """The cloud's least deviation over the last so many steps, shaped (steps, channels)."""


def surprise(predictor: Predictor, skill: Skill, history: Record) -> Floats | None:
    """The miss on the last row, if it is gross."""
    if predictor.steps_ahead > 1:
        return None
    recent = history.tail(max(predictor.direct_window, predictor.long_window) + 1)
    miss = recent.values[-1] - predictor.direct(recent, len(recent) - 1, len(recent))[0]
    limit = np.maximum(_SURPRISE * skill.errors.typical[0], 0.5 * skill.yardstick)
    # A series that often jumps has shown so in its root-mean-square error.
    return miss if (np.abs(miss) > np.maximum(limit, 4 * skill.errors.rmse[0])).any() else None


def off_known_ground(skill: Skill | None, strayed: Floats, step: int, miss: Floats | None) -> Doubt:
    """For a run from where it strays, at this step. There the model knows no more than persistence does."""
    note = (
        f"From step {step + 1:,} the forecast is outside the states seen in training. "
        "The model may hold it near them, so the band is wider from there."
    )
    if skill is None:
        return Doubt(note)
    least = skill.persistence.typical_at(len(strayed))
    if (extent := skill.errors.extent) is not None:
        # A bounded series is as likely to stay in its range as to follow the run out of it.
        least = least + np.abs(strayed - strayed.clip(extent[0], extent[1]))
    if miss is None:
        return Doubt(note, least)
    note = "The last row is far from what the model expected, so the band is wider."
    return Doubt(note, np.maximum(least, np.abs(miss)))


def from_history(
    predictor: Predictor, skill: Skill, history: Record, moves: Floats, surprised: bool
) -> list[Doubt]:
    """Where the model has lately done badly. `moves` are the forecast less the row that it starts from."""
    doubts = []
    if (slide := _slide(predictor, skill, history)) is not None:
        # The slide may go on, or the series may stop where it is.
        least = np.hypot(moves / TYPICAL_DEVIATIONS, slide * np.arange(1, len(moves) + 1)[:, None])
        doubts.append(
            Doubt("The last rows have been pulling away from the model, so the band is wider.", least)
        )
    if (typical := misfit(predictor, skill, history, len(moves))) is not None:
        note = "The model errs far more here than in its tests, so the band is wider."
        doubts.append(Doubt("" if doubts or surprised else note, typical))
    return doubts


def beyond_the_seen(central: Floats, seen: Floats) -> Doubt:
    """That a drift goes on. It is slight between the lowest and highest values, and grows as the square."""
    distance, width = np.abs(central - central.clip(*seen)), np.ptp(seen, axis=0)
    least = _BEND * distance * np.minimum(distance / (width + 1e-300), 1)
    note = "The forecast goes far beyond the values seen, so the band is wider there."
    return Doubt(note if (least > _FAR_BEYOND * width).any() else "", least if distance.any() else None)


def _slide(predictor: Predictor, skill: Skill, history: Record) -> Floats | None:
    """How fast a wandering series has been pulling away from the model, if that is more than chance."""
    if skill.errors.extent is not None or history.lengths[-1] < _RECENT_STEPS + predictor.shortest_window:
        return None
    history = history.tail(predictor.window + _RECENT_STEPS)
    origins = np.array([len(history) - _RECENT_STEPS])
    runs = Backtest.of(predictor, history, origins, _RECENT_STEPS).sampled(20)
    assert runs.cloud is not None
    misses, chance = (runs.actual - runs.central)[0, -3:], runs.cloud[0, :, -1].std(axis=0)
    miss = np.abs(np.median(misses, axis=0))
    return miss / _RECENT_STEPS if (miss > _SLIDE * chance + 1e-6 * skill.yardstick).any() else None
