"""This is where the winner is chosen: the simplest method that is not clearly beaten on the same runs."""

from collections.abc import Sequence

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.forecasting.auto import constants
from mklgui.forecasting.auto.trials import Search, Trial


def best_baseline(search: Search, trials: Sequence[Trial]) -> Trial:
    """The first of `trials`, which go from simple to complex, that the best does not clearly beat.

    Squared errors are pooled over the runs. Logs of single runs would favour persistence, which is very close
    whenever the series happens to pause.
    """
    squared, steps = np.array([trial.runs.squared_errors() for trial in trials]), search.folds.steps
    running = np.nancumsum(squared, axis=2) / np.arange(1, steps + 1) + trials[0].runs.resolution ** 2
    blocks = running.reshape(len(trials), len(search.folds.starts), -1, steps).mean(axis=2)
    blocks = blocks[:, _fair_blocks(search, trials)]
    pooled = blocks.mean(axis=1, keepdims=True)
    # Each block's part in the log of the pooled error, to first order, shows how much is down to chance.
    losses = 0.5 * (np.log(pooled) + blocks / pooled).mean(axis=2)
    best = losses[np.argmin(losses.mean(axis=1))]
    beaten = [_is_clear(search, own - best, constants.BASELINE_ERRORS) for own in losses]
    return trials[beaten.index(False)]


def winner(search: Search, baseline: Trial, found: Trial) -> Trial:
    """`found`, if it is clearly better."""
    return found if _is_clear(search, gains(search, baseline, found), constants.SEARCH_ERRORS) else baseline


def gains(search: Search, baseline: Trial, found: Trial) -> Floats:
    """How much lower the search's loss is in each block."""
    handicap = constants.DRIFT_HANDICAP if search.framing.difference else constants.SEARCH_HANDICAP
    by_run = baseline.runs.log_errors(search.steps) - found.runs.log_errors(search.steps) - handicap
    return np.asarray(
        by_run.reshape(len(search.folds.starts), -1).mean(axis=1)[_fair_blocks(search, [baseline])]
    )


def _fair_blocks(search: Search, trials: Sequence[Trial]) -> np.typing.NDArray[np.bool_]:
    fair = min((trial.runs.fair for trial in trials), key=np.count_nonzero)
    return np.asarray(fair.reshape(len(search.folds.starts), -1).any(axis=1))


def _is_clear(search: Search, gains: Floats, standard_errors: float) -> bool:
    chance = standard_errors * gains.std() / np.sqrt(len(gains))
    least = constants.LEAST_GAIN + constants.LEAST_GAIN_ROWS / np.count_nonzero(search.record.lengths)
    return bool(gains.mean() > max(chance, least))
