"""A kernel machine that scales its own data: what everything above `MKLSVR` fits and saves."""

from numpy.typing import ArrayLike

from mklgui.core.arrays import Floats, Integers
from mklgui.core.monitor import Monitor
from mklgui.core.spec import Spec
from mklgui.models.arrays import input_array, training_arrays
from mklgui.models.expansion import Expansion, History, Snapshot, fit_expansion
from mklgui.models.scaling import Scaler
from mklgui.models.settings import MachineSettings
from mklgui.solvers import Hint, Route, Status

__all__ = ["Machine", "Snapshot", "fit_machine"]


class Machine(Spec):
    """Takes and gives values in their original units."""

    settings: MachineSettings
    input_scaler: Scaler
    target_scaler: Scaler
    expansion: Expansion

    def predict(self, X: ArrayLike) -> Floats:
        return self.target_scaler.restore(self.expansion.predict(self._scaled(X)))

    def shares(self, X: ArrayLike) -> Floats:
        """A row for each active kernel. They and `intercept` add up to the prediction."""
        return self.expansion.shares(self._scaled(X)) * self.target_scaler.spread

    def outside_domain(self, X: ArrayLike) -> int:
        return self.expansion.outside_domain(self._scaled(X))

    def _scaled(self, X: ArrayLike) -> Floats:
        return self.input_scaler.apply(input_array(X, len(self.input_scaler.centre)))

    @property
    def intercept(self) -> float:
        return float(self.target_scaler.centre + self.target_scaler.spread * self.expansion.intercept)

    @property
    def weights(self) -> Floats:
        """One for each of `settings.active_kernels`."""
        return self.expansion.weights

    @property
    def support(self) -> Integers:
        """Which of the training rows are support vectors."""
        return self.expansion.support

    @property
    def gap(self) -> float:
        return self.expansion.gap

    @property
    def objective(self) -> float:
        """In scaled units."""
        return self.expansion.objective

    @property
    def status(self) -> Status:
        return self.expansion.status

    @property
    def converged(self) -> bool:
        return self.status is Status.CONVERGED

    @property
    def route(self) -> Route:
        return self.expansion.route

    @property
    def history(self) -> History:
        return self.expansion.history

    @property
    def notes(self) -> tuple[str, ...]:
        return self.expansion.notes


def fit_machine(
    settings: MachineSettings,
    X: ArrayLike,
    y: ArrayLike,
    monitor: Monitor | None = None,
    *,
    hint: Hint | None = None,
) -> Machine:
    """Scale X and y from the rows given, and solve. Each iteration is reported with a `Snapshot`."""
    inputs, targets = training_arrays(X, y)
    input_scaler = Scaler.learn(inputs, settings.scaling)
    target_scaler = Scaler.learn(targets, settings.scaling)

    def machine(expansion: Expansion) -> Machine:
        return Machine(
            settings=settings, input_scaler=input_scaler, target_scaler=target_scaler, expansion=expansion
        )

    scaled = input_scaler.apply(inputs), target_scaler.apply(targets)
    return fit_expansion(settings, *scaled, monitor, machine, hint=hint)
