"""A history that a model fits far worse than its tests did, such as a noisier one, or another regime.

The held-out errors say nothing of a forecast from there, so the model is measured on that history itself.
"""

from statistics import NormalDist

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.core.gaps import complete
from mklgui.forecasting.backtest import Backtest
from mklgui.forecasting.horizon import TYPICAL_DEVIATIONS, TYPICAL_LEVEL
from mklgui.forecasting.method import Predictor
from mklgui.forecasting.record import Record
from mklgui.forecasting.skill import Skill
from mklgui.kernels.inspection import spread_rows

_FAR = 4.0
"""A row is far where it is missed by over this many held-out RMS errors."""
_RECENT_ROWS, _MAJORITY = 12, 4
"""A history misfits where, since one of its last rows, far ones outnumber the others by this many.
A far row counts once more for each digit that it loses, so a gross miss is enough alone."""
_ROUNDING = 1e-11
"""Of the series' spread."""
_MOST_ROWS, _MOST_RUNS = 100, 24


def misfit(predictor: Predictor, skill: Skill, history: Record, steps: int) -> Floats | None:
    """The typical error to expect at each of `steps`, or None where the held-out errors still apply."""
    history = history.tail(predictor.window + _MOST_ROWS)
    ahead = min(predictor.steps_ahead, skill.errors.steps)
    limit = np.maximum(_FAR * skill.errors.rmse[:ahead].max(axis=0), _ROUNDING * skill.errors.scale)
    stop = int(np.flatnonzero(history.lengths)[-1]) + 1

    def majorities(count: int) -> tuple[Integers, Integers]:
        """The predictable ones among the last rows, and the far rows' lead from each to the end."""
        first = max(stop - count, history.starts[-1])
        misses = np.abs(history.values[first:stop] - predictor.direct(history, first, stop))
        seen = complete(misses)
        excess = (misses[seen] / limit).max(axis=1)
        votes = np.where(excess > 1, 1 + np.log10(excess.clip(1, 10 ** (_MAJORITY - 1))).astype(int), -1)
        return first + np.flatnonzero(seen), np.cumsum(votes[::-1])[::-1]

    if majorities(_RECENT_ROWS)[1].max(initial=0) < _MAJORITY:
        return None
    rows, leads = majorities(_MOST_ROWS)
    since = int(np.argmax(leads))
    runs = Backtest.of(predictor, history, spread_rows(rows[since:], _MOST_RUNS), stop - int(rows[since]))
    # A free run may filter its history first, and so do better than a direct prediction.
    if (np.nanmedian(np.abs(runs.central - runs.actual)[:, :ahead], axis=(0, 1)) <= limit).all():
        return None
    errors = runs.errors()
    # The largest of n errors marks out only the level n / (n + 1), which for a few is under the typical one.
    reached = NormalDist().inv_cdf(0.5 + min(errors.runs / (errors.runs + 1), TYPICAL_LEVEL) / 2)
    return _carried_on(errors.typical * TYPICAL_DEVIATIONS / reached, skill, steps)


def _carried_on(measured: Floats, skill: Skill, steps: int) -> Floats:
    """Past the history's length, errors grow as the model's do from that size, and at least as the square."""
    later, usual = np.arange(len(measured), steps), skill.errors.typical
    reached = np.count_nonzero(usual < measured[-1], axis=0)
    as_usual = np.take_along_axis(
        usual, np.minimum(later[:, None] - len(measured) + reached, len(usual) - 1), 0
    )
    grown = np.maximum(as_usual, measured[-1] * ((later[:, None] + 1) / len(measured)) ** 2)
    lost = np.maximum(skill.persistence.typical_at(steps)[later], measured[-1])
    return np.concatenate([measured[:steps], np.minimum(grown, lost)])
