"""Candidates for a series whose own course is partly chance, or that is skewed, seasonal or drifting."""

import numpy as np

from mklgui.forecasting.auto import constants
from mklgui.forecasting.auto.pooling import Candidates
from mklgui.forecasting.auto.trials import Search, Trial
from mklgui.forecasting.framing import Framing
from mklgui.forecasting.method import Method
from mklgui.forecasting.methods.direct import DirectMachine
from mklgui.forecasting.methods.lattice import LongAutoregression, TimeKernels
from mklgui.forecasting.series import strongest_period

_MOST_OUTPUTS = 192
_MOST_SEPARATE_CHANNELS = 8


def is_clean(search: Search, found: Trial) -> bool:
    """Whether a first look predicts the series so closely that chance can play no part."""
    return not search.framing.difference and _first_error(found) < constants.CLEAN_ERROR


def may_follow_a_rule(pool: Candidates, found: Trial) -> bool:
    """It does not where no kernel on a window predicts the next values much better than a line."""
    if pool.is_outrun_by(found):
        return True
    if pool.search.record.inputs.size:
        # The linear methods here do not see the inputs, so they are no yardstick.
        return bool(np.nanmean(found.runs.squared_errors(1)) < constants.ROUGH_WITH_INPUTS**2)
    return pool.nonlinear_gain() >= constants.SIGN_OF_A_RULE


def candidates(search: Search) -> tuple[list[Method], list[Method]]:
    """A few of each kind, which give a first model, and the rest."""
    first, *others = framings = _framings(search)
    record, channels = search.framed, search.framed.channels
    room, unbroken = len(record) // len(record.starts), 2 * int(np.median(record.lengths[record.lengths > 0]))

    def direct(framing: Framing, span: int, ahead: int, relative: bool = False) -> list[Method]:
        if span > max(0.6 * room, 18):
            return []
        span, ahead = (
            max(min(span, room // 3), 1),
            max(min(ahead, unbroken // 6, _MOST_OUTPUTS // channels), 1),
        )
        # Held-out blocks flatter a machine that knows only the levels so far, where the level drifts on.
        relative |= bool(search.framing.difference)
        return [DirectMachine(framing=framing, span=span, ahead=ahead, relative=relative)]

    linear = [TimeKernels(framing=each) for each in framings[: 3 * (channels <= _MOST_SEPARATE_CHANNELS)]]
    few = [*linear[:1], LongAutoregression(framing=first), *direct(first, 18, 6), *direct(first, 160, 64)]
    rest = [*linear[1:], *direct(first, 18, 24), *direct(first, 54, 32), *direct(first, 54, 32, True)]
    rest += direct(first, 5, 2)
    if (period := strongest_period(search.framed.values)) > 140:
        rest += direct(first, min(period * 11 // 10, 1200), 64)
    else:
        rest += direct(first, 160, 64, True)
    for framing in others[:1]:
        rest += [*direct(framing, 18, 6), *direct(framing, 160, 64)]
    return few, rest


def _framings(search: Search) -> list[Framing]:
    """The likeliest first. A root or a logarithm is tried where the swings may grow with the level."""
    plain, values = search.framing.replace(difference=0), search.record.values
    least, low, middle, high, most = np.nanquantile(values, [0, 0.02, 0.5, 0.98, 1], axis=0)
    skew = float(np.min((high - middle) / np.maximum(middle - low, 1e-3 * (most - least))))
    grows = bool(search.framing.difference and (most > constants.GROWTH * least).all())
    offset = 0.0
    if skew > constants.STRONG_SKEW and not grows and len(least) == 1:
        # Such a series has a floor, like a river's base flow, that need not be 0.
        floor = float(2 * least[0] - middle[0])
        offset = -floor if least[0] < middle[0] and not floor < 0 <= least[0] else 0.0
    skewed = skew > constants.SKEW and (most + offset > constants.LEAST_RATIO * (least + offset)).all()
    if (least + offset < 0).any() or not (grows or skewed):
        return [plain]
    root = plain.replace(power="root", offset=offset)
    zeros = float(0.05 * np.nanmean(values)) if (least + offset == 0).any() else 0.0
    log = plain.replace(power="log", offset=offset + zeros)
    return [root, log, plain] if skew > constants.STRONG_SKEW else [root, plain, log]


def _first_error(trial: Trial) -> float:
    return float(np.sqrt(np.nanmean(trial.runs.squared_errors(1))))
