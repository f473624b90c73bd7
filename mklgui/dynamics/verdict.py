"""From the measures to one word and its reason.

Noise can fake each sign of chaos alone: its neighbours part, and a distorted cycle is nonlinear. So chaos
needs the signs together.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.dynamics.divergence import Divergence
from mklgui.dynamics.exponents import Exponents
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
MANY_DELAYS = 200
"""In a shorter record, weak chaos has not had the time to lose its phase."""
AMPLE_GROWTH = 10
"""In e-folds over the record. The models of a torus show up to a few, from shear and their own errors."""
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
    exponents: Exponents | None


def judge(evidence: Evidence) -> tuple[Verdict, str]:
    points, delays, spectrum = evidence.points, evidence.delays, evidence.spectrum
    parting, test = evidence.divergence, evidence.surrogate_test
    ratio = test.ratio if test and test.nonlinear else 1.0
    gain = f"A nonlinear forecast has {_percent(ratio)} of the error that it has on surrogate noise"
    repeats = spectrum.repeating_share
    # Noise may come in bursts, so a series with no structure has to be far more uneven to count.
    if evidence.unevenness > (5 if spectrum.period or repeats >= 0.5 or ratio < SLIGHT else 50):
        return "inconclusive", (
            "The size of the swings changes greatly along the record, as in a transient, and every measure "
            "here assumes steady motion. Crop the series to a steady part."
        )

    diverges = parting is not None and parting.rise() > 1.2 and parting.rise(parting.window) > 0.9
    models = evidence.exponents
    if models and _models_show_chaos(evidence, models, ratio, diverges):
        return "chaotic", (
            f"Models fitted to the series have {_percent(models.gain)} of a linear model's error, so a rule "
            "drives it. Under that rule, small differences grow exponentially."
        )
    if parting and diverges and evidence.unfolds and _convincing(evidence, parting, ratio):
        if models and _models_settle(models):
            return "inconclusive", (
                "Nearby orbits part, but models fitted to the series settle down when they run free. "
                "It may be a cycle that noise keeps disturbing."
            )
        return "chaotic", f"Nearby orbits part exponentially. {gain}, so a rule drives the series."
    if delays < MANY_DELAYS and _may_be_chaos(evidence, ratio):
        return "inconclusive", (
            "The series follows a nonlinear rule, but makes too few swings to show whether small "
            "differences keep growing. Record for longer."
        )

    unexplained_rule = ratio < (CLEAR if diverges else STRONG) and repeats < 0.99
    if repeats >= 0.5 and not unexplained_rule:
        strongest = f", the strongest every {spectrum.strongest:.4g} steps" if spectrum.strongest else ""
        strongest += f" and all together every {spectrum.period:.4g}" if spectrum.multiple > 1 else ""
        return "periodic", (
            f"Cycles that keep their phase hold {repeats:.0%} of the variance{strongest}. "
            "Nothing in the rest shows the exponential divergence of chaos."
        )

    if test is None or parting is None or np.isfinite(points).sum() < 150:
        return "inconclusive", "There are too few unbroken values to tell chaos from noise. Record more."
    if delays < 2 * FEWEST_DELAYS and _smooth(points):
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
    if models and models.gain < SLIGHT:
        return "inconclusive", (
            f"A nonlinear model has {_percent(models.gain)} of a linear one's error, but the series does not "
            "clearly beat its surrogates. It may be distorted noise, or need a longer or cleaner record."
        )
    cycle = f", including its loose cycle of {spectrum.period:.3g} steps" if spectrum.period else ""
    return "stochastic", (
        f"The series is about as predictable as random noise with the same spectrum and values{cycle}. "
        "Chaos of high dimension, or sampled too sparsely, would look the same."
    )


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else "under 1%"


def _models_show_chaos(evidence: Evidence, models: Exponents, ratio: float, diverges: bool) -> bool:
    """The second witness. It sees chaos that is too weak, too bursty or too folded for neighbours to show."""
    stretches = models.interval[0] > 0 and models.least_along * models.steps >= AMPLE_GROWTH
    if not stretches or models.gain > (0.75 if diverges else DECISIVE) or evidence.delays < FEWEST_DELAYS:
        return False
    irreversible = irreversibility(evidence.points, len(evidence.points) / evidence.delays) >= IRREVERSIBLE
    broad = evidence.spectrum.repeating_share <= ALL_LINES
    # A poor model of a tangled torus stretches too, but it does not keep going when it runs free.
    if models.sustained is not None and models.sustained * models.steps >= AMPLE_GROWTH:
        return irreversible or (broad and ratio < DECISIVE)
    return irreversible and broad and diverges and not _models_settle(models)


def _models_settle(models: Exponents) -> bool:
    damped = models.sustained is not None and models.sustained * models.steps < -AMPLE_GROWTH
    return damped and models.interval[0] <= 0.5 * abs(models.largest)


def _may_be_chaos(evidence: Evidence, ratio: float) -> bool:
    """Whether a short record follows a rule, and either stretches or fails to repeat exactly."""
    models, smooth = evidence.exponents, _smooth(evidence.points)
    if models is not None:
        along = models.least_along * models.steps
        free = along if models.sustained is None else models.sustained * models.steps
        if models.gain < CLEAR and (along > AMPLE_GROWTH or (smooth and free > 0.5)):
            return True
    return smooth and ratio < CLEAR and evidence.spectrum.repeating_share <= ALL_LINES


def _convincing(evidence: Evidence, parting: Divergence, ratio: float) -> bool:
    """The weaker the evidence of a rule, the longer the record and the straighter the curve have to be."""
    points, delays = evidence.points, evidence.delays
    if ratio >= CLEAR or parting.line[0] <= 0 or evidence.spectrum.repeating_share > ALL_LINES:
        return False
    # Squared noise or a tangled torus beats the surrogates too, but by less, and it is the same backwards.
    if ratio >= DECISIVE and irreversibility(points, len(points) / delays) < IRREVERSIBLE:
        return False
    length, steadiness = (FEWEST_DELAYS, 0.6) if ratio < STRONG else (MANY_DELAYS, 0.75)
    return delays >= length and parting.steadiness > steadiness


def _smooth(points: Floats) -> bool:
    """Whether each change tends to continue the last, as it does not in a random walk."""
    changes = np.nan_to_num(np.diff(points))
    return bool(changes[1:] @ changes[:-1] > 0.6 * (changes @ changes))
