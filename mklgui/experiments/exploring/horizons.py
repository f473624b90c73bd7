"""How far ahead the series can be forecast from each place on its attractor."""

from dataclasses import dataclass

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.core.threads import one_blas_thread
from mklgui.dynamics.stepping.tangents import FEWEST_E_FOLDS, Tangents
from mklgui.experiments.exploring.butterfly import DOUBT
from mklgui.experiments.exploring.scene import NO_MODEL, Scene, Source
from mklgui.forecasting.horizon import RELIABLE_ERROR

_RUNS, _PLACES, _WARM_UP, _LONGEST = 24, 250, 50, 1200


@dataclass(frozen=True, eq=False)
class Horizons:
    points: Floats
    steps: Floats
    """For each point. Empty where small errors do not grow."""


@one_blas_thread()
def horizons(scene: Scene, monitor: Monitor) -> dict[Source, Horizons]:
    if not scene.steppers:
        raise Refusal(NO_MODEL)
    return {source: _horizons(scene, source, monitor) for source in scene.steppers}


def _horizons(scene: Scene, source: Source, monitor: Monitor) -> Horizons:
    """The steps until a small error, lined up with the unstable direction, has grown by a set factor.

    For the equations that takes `DOUBT` to `RELIABLE_ERROR`. For a model it is the growth within the steps
    that its held-out runs were usually reliable for.
    """
    stepper, skill = scene.steppers[source], scene.result and scene.result.model.skill
    usual = max(skill.usual_steps if skill else 0, 1) if source == "Model" else None
    block = stepper.block // 2 if usual else 1
    steps = min(_WARM_UP + _PLACES + (2 * usual if usual else _LONGEST), 2 * _LONGEST)
    steps = steps if usual else min(steps, max(2 * stepper.most_steps, _WARM_UP + 2 * _PLACES))
    tangents, parts = Tangents(stepper, stepper.scattered(_RUNS)), []
    for done in range(0, steps, block):
        monitor.report("Following small errors", done / steps)
        parts.append(tangents.advance(block))
    paths = np.concatenate([path for path, _ in parts], axis=1)
    grown = np.repeat(np.hstack([growth for _, growth in parts]) / block, block, axis=1).cumsum(axis=1)
    kept, places = np.isfinite(grown[:, -1]), slice(_WARM_UP, _WARM_UP + _PLACES)
    total = float(np.median(grown[kept, -1] - grown[kept, _WARM_UP])) if kept.any() else 0.0
    if total < FEWEST_E_FOLDS:
        return Horizons(np.empty((0, 3)), np.empty(0))
    allowed = total / (grown.shape[1] - _WARM_UP) * usual if usual else np.log(RELIABLE_ERROR / DOUBT)
    found = [steps_to_grow(run[_WARM_UP:], allowed, _PLACES) for run in grown[kept]]
    points = scene.space.points(scene.seen(source, paths[kept]))[:, places]
    return Horizons(np.concatenate(points), np.concatenate(found))


def steps_to_grow(levels: Floats, rise: float, places: int) -> Floats:
    """From each of the first places, the steps until the level has first risen so far, or else to the end."""
    ahead = np.arange(len(levels)) - np.arange(places)[:, None]
    risen = (levels >= levels[:places, None] + rise) & (ahead > 0)
    risen[:, -1] = True
    return np.asarray(risen.argmax(axis=1) - np.arange(places), np.float64)
