"""Whether a series looks different played backwards.

Chaos with friction does. Gaussian noise and sums of sines do not, through whatever distortion they are seen.
"""

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.dynamics.sections import is_smooth, return_map

BLOCKS = 25
LAGS_IN_DELAYS = (0.25, 0.5, 1, 2, 3, 4)


def irreversibility(values: Floats, delay: float) -> float:
    """The largest lean of a standardised series towards one direction of time, in standard errors."""
    bounded = np.tanh(values / 2)
    leans = [0.0]
    for lag in {max(1, round(delay * share)) for share in LAGS_IN_DELAYS}:
        before, after = bounded[:-lag], bounded[lag:]
        odd = before * after * (after - before)
        # The first cancels on an attractor that is its own mirror image, such as Lorenz's.
        for terms in odd, odd * (after + before):
            leans.append(_lean(terms))
    if is_smooth(values):
        # Swings that grow slowly and collapse at once, as a laser's do, show only from peak to peak.
        leans += [_lean(np.sign(np.diff(return_map(sign * values, True))[:, 0])) for sign in (1, -1)]
    return max(leans)


def _lean(terms: Floats) -> float:
    if len(present := terms[np.isfinite(terms)]) < BLOCKS:
        return 0.0
    means = np.array([block.mean() for block in np.array_split(present, BLOCKS)])
    return float(abs(means.mean()) * BLOCKS**0.5 / (means.std(ddof=1) + 1e-12))
