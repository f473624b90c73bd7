"""From the measures to one word and its reason.

Noise can fake each sign of chaos alone: its neighbours part, and a distorted cycle is nonlinear. So chaos
needs the signs together.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.dynamics.divergence import Divergence
from mklgui.dynamics.reversal import irreversibility
from mklgui.dynamics.spectrum import Spectrum
from mklgui.dynamics.surrogates import SurrogateTest

Verdict = Literal["chaotic", "periodic", "stochastic", "inconclusive"]

# Levels of the surrogate test's ratio: how much of a linear forecast's error a nonlinear one leaves.
DECISIVE, STRONG, CLEAR, SLIGHT = 0.2, 0.35, 0.6, 0.85
IRREVERSIBLE = 5
"""In standard errors."""
ALL_LINES = 0.999
"""Chaos has a broad spectrum, so at least the rest of the variance must lie outside sharp lines."""
FEWEST_DELAYS = 40
"""About ten swings of the series."""
WRAPS = (
    "The series wraps round like an angle. That throws nearby orbits apart, but its rate of turning shows no "
    "chaos. Unwrap it, and diagnose its differences."
)


@dataclass(frozen=True)
class Evidence:
    points: Floats
    """The series as the neighbour searches saw it."""
    delays: float
    """Its length, in delays."""
    unevenness: float
    unfolds: bool
    """Whether some dimension leaves hardly any false neighbours."""
    spectrum: Spectrum
    divergence: Divergence | None
    surrogate_test: SurrogateTest | None


def judge(evidence: Evidence) -> tuple[Verdict, str]:
    points, delays, spectrum = evidence.points, evidence.delays, evidence.spectrum
    parting, test = evidence.divergence, evidence.surrogate_test
    ratio = test.ratio if test and test.nonlinear else 1.0
    gain = f"A nonlinear forecast has {ratio:.0%} of the error that it has on surrogate noise"
    repeats = spectrum.repeating_share
    # Noise may come in bursts, so a series with no structure has to be far more uneven to count.
    if evidence.unevenness > (5 if spectrum.period or repeats >= 0.5 or ratio < SLIGHT else 50):
        return "inconclusive", (
            "The size of the swings changes greatly along the record, as in a transient, and every measure "
            "here assumes steady motion. Crop the series to a steady part."
        )

    diverges = parting is not None and parting.rise() > 1.2 and parting.rise(parting.window) > 0.9
    if parting and diverges and evidence.unfolds and _convincing(evidence, parting, ratio):
        return "chaotic", (
            f"Nearby orbits part exponentially, doubling their distance every "
            f"{np.log(2) / parting.line[0]:,.1f} steps. {gain}, so a rule drives the series."
        )

    unexplained_rule = ratio < (CLEAR if diverges else STRONG) and repeats < 0.99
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
    cycle = f", including its loose cycle of {spectrum.period:.3g} steps" if spectrum.period else ""
    return "stochastic", (
        f"The series is about as predictable as random noise with the same spectrum and values{cycle}. "
        "Chaos of high dimension, or sampled too sparsely, would look the same."
    )


def _convincing(evidence: Evidence, parting: Divergence, ratio: float) -> bool:
    """The weaker the evidence of a rule, the longer the record and the straighter the curve have to be."""
    points, delays = evidence.points, evidence.delays
    if ratio >= CLEAR or parting.line[0] <= 0 or evidence.spectrum.repeating_share > ALL_LINES:
        return False
    # Squared noise or a tangled torus beats the surrogates too, but by less, and it is the same backwards.
    if ratio >= DECISIVE and irreversibility(points, len(points) / delays) < IRREVERSIBLE:
        return False
    length, steadiness = (FEWEST_DELAYS, 0.6) if ratio < STRONG else (5 * FEWEST_DELAYS, 0.75)
    return delays >= length and parting.steadiness > steadiness


def _smooth(points: Floats) -> bool:
    """Whether each change tends to continue the last, as it does not in a random walk."""
    changes = np.nan_to_num(np.diff(points))
    return bool(changes[1:] @ changes[:-1] > 0.6 * (changes @ changes))
