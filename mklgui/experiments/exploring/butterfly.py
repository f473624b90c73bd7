"""The butterfly effect: a cloud of equally likely futures, spreading from one place."""

from dataclasses import dataclass

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.core.memory import cached_property
from mklgui.core.monitor import Monitor
from mklgui.core.threads import one_blas_thread
from mklgui.dynamics.stepping.systems import SAMPLES
from mklgui.experiments.exploring.scene import NO_MODEL, Scene, Source
from mklgui.forecasting.as_system import ModelStepper
from mklgui.forecasting.horizon import RELIABLE_ERROR

DOUBT = 0.01
"""How well a system's start is known, in deviations: a good measurement."""
_MEMBERS, _FEWEST_STEPS, _MOST_STEPS = 300, 30, 1500


@dataclass(frozen=True, eq=False)
class Cloud:
    points: Floats
    """In the scene's space, shaped (members, steps, 3). The first member is unperturbed."""
    spread: Floats
    """Their standard deviation at each step, over that of the series."""

    @classmethod
    def of(cls, scene: Scene, paths: Floats, before: Floats) -> "Cloud":
        """`before` are the rows that lead up to the paths, for delay coordinates."""
        whole = np.concatenate([np.broadcast_to(before, (len(paths), *before.shape)), paths], axis=1)
        variances = np.ma.masked_invalid(paths / scene.scales).var(axis=0).mean(axis=1)
        return cls(scene.space.points(whole)[:, len(before) :], np.sqrt(variances.filled(np.nan)))

    @cached_property
    def lasts(self) -> int | None:
        """The steps for which it is tight enough to be a forecast. None if it stays so."""
        loose = np.flatnonzero(~(self.spread <= RELIABLE_ERROR))
        return int(loose[0]) if loose.size else None


@one_blas_thread()
def clouds(scene: Scene, start: float, monitor: Monitor) -> dict[Source, Cloud]:
    """From `start` of the way along the series."""
    if not scene.steppers:
        raise Refusal(NO_MODEL)
    model = scene.steppers.get("Model")
    known = model.rows if isinstance(model, ModelStepper) else scene.record.rows_after(0)
    known = known[: max(np.searchsorted(known, SAMPLES), 1)] if scene.simulation else known
    row = int(known[round(start * (len(known) - 1))])
    found: dict[Source, Cloud] = {}
    if scene.result:
        found["Model"] = _forecast(scene, row, monitor)
    if scene.simulation:
        found = {"Equations": _perturbed(scene, row, found.get("Model"), monitor), **found}
    return found


def _forecast(scene: Scene, row: int, monitor: Monitor) -> Cloud:
    assert scene.result
    model, record = scene.result.model, scene.record
    steps = int(np.clip(2 * model.skill.usual_steps + 20 if model.skill else 0, _FEWEST_STEPS, _MOST_STEPS))
    inputs = ModelStepper(model.predictor, record).inputs_from(np.array([row]), steps)[0]
    paths = model.forecast(record.head(row), steps, inputs, monitor=monitor).paths
    return Cloud.of(scene, paths[:_MEMBERS], record.values[max(row - 2 * scene.space.lag, 0) : row])


def _perturbed(scene: Scene, row: int, model: Cloud | None, monitor: Monitor) -> Cloud:
    stepper = scene.steppers["Equations"]
    lead = 2 * scene.space.lag
    before, state = stepper.run(stepper.visited(SAMPLES)[[min(max(row - 1 - lead, 0), SAMPLES - 1)]], lead)
    errors = np.random.default_rng(0).standard_normal((1, _MEMBERS, len(stepper.scales)))
    errors[:, 0] = 0
    least = len(model.spread) if model else _FEWEST_STEPS
    steps = max(min(_MOST_STEPS, stepper.most_steps), least)
    paths = scene.seen(
        "Equations", stepper.follow(stepper.displaced(state, DOUBT * errors)[0], steps, monitor)
    )
    cloud = Cloud.of(scene, paths, scene.seen("Equations", before)[0])
    shown = max(3 * (cloud.lasts or 100), least)
    return Cloud(cloud.points[:, :shown], cloud.spread[:shown])
