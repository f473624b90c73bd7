"""From the measures to one word and its reason.

Noise can fake each sign of chaos alone: its neighbours part, and a distorted cycle is nonlinear. So chaos
needs the signs together.
"""

from typing import Literal

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.dynamics.divergence import Divergence
from mklgui.dynamics.spectrum import Spectrum
from mklgui.dynamics.surrogates import SurrogateTest

Verdict = Literal["chaotic", "periodic", "stochastic", "inconclusive"]

# Levels of the surrogate test's ratio: how much of a linear forecast's error a nonlinear one leaves.
STRONG, CLEAR, SLIGHT = 0.35, 0.6, 0.85
FEWEST_DELAYS = 40
"""About ten swings of the series."""


def judge(
    points: Floats, delays: float, spectrum: Spectrum, parting: Divergence | None, test: SurrogateTest | None
) -> tuple[Verdict, str]:
    """`points` is the conditioned series, and `delays` its length in delays."""
    ratio = test.ratio if test and test.nonlinear else 1.0
    gain = f"A nonlinear forecast has {ratio:.0%} of the error that it has on surrogate noise"
    if parting and _exponential(parting, ratio) and delays >= FEWEST_DELAYS:
        return "chaotic", (
            f"Nearby orbits part exponentially, doubling their distance every "
            f"{np.log(2) / parting.line[0]:,.1f} steps. {gain}, so a rule drives the series."
        )

    repeats = spectrum.repeating_share
    unexplained_rule = ratio < STRONG and repeats < 0.99
    if (repeats >= 0.5 or ratio < SLIGHT) and _swells_or_fades(points):
        return "inconclusive", (
            "The size of the swings changes greatly along the record, as in a transient, and every measure "
            "here assumes steady motion. Crop the series to a steady part."
        )
    if repeats >= 0.5 and not unexplained_rule:
        strongest = f", the strongest every {spectrum.period:.4g} steps" if spectrum.period else ""
        return "periodic", (
            f"Cycles that keep their phase hold {repeats:.0%} of the variance{strongest}. "
            "Nothing in the rest shows the exponential divergence of chaos."
        )

    if test is None or parting is None or np.isfinite(points).sum() < 150:
        return "inconclusive", "There are too few unbroken values to tell chaos from noise. Record more."
    if delays < FEWEST_DELAYS and _smooth(points):
        return "inconclusive", (
            "The series is smooth but makes only a few swings, too few to see whether it repeats. "
            "Record for longer."
        )
    # A series that wanders has few independent values, so a modest gain is within chance.
    if ratio < (SLIGHT if delays >= FEWEST_DELAYS else STRONG):
        return "inconclusive", (
            f"{gain}, so the series has nonlinear structure. But that and the parting of nearby orbits are "
            "too weak to show chaos: it may be a noisy cycle, or need a longer or cleaner record."
        )
    return "stochastic", (
        "The series is about as predictable as random noise with the same spectrum and values. "
        "Chaos of high dimension, or sampled too sparsely, would look the same."
    )


def _exponential(parting: Divergence, ratio: float) -> bool:
    """The weaker the evidence of a rule, the straighter the divergence has to be."""
    straight = (ratio < STRONG and parting.steadiness > 0.55) or (ratio < CLEAR and parting.steadiness > 0.7)
    return straight and parting.rise > 1.2 and parting.rise_after_window > 0.9 and parting.line[0] > 0


def _swells_or_fades(points: Floats) -> bool:
    spreads = [part.std() for part in np.array_split(points[np.isfinite(points)], 4)]
    return bool(max(spreads) > 4 * min(spreads))


def _smooth(points: Floats) -> bool:
    """Whether each change tends to continue the last, as it does not in a random walk."""
    changes = np.nan_to_num(np.diff(points))
    return bool(changes[1:] @ changes[:-1] > 0.6 * (changes @ changes))
