"""Multiple-kernel support vector regression as a scikit-learn estimator, without needing scikit-learn."""

import inspect
import sys
import warnings
from collections.abc import Hashable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.kernels import Kernel, Normalization
from mklgui.models.arrays import column_labels, in_fitted_order, input_array, require_finite, training_arrays
from mklgui.models.expansion import fit_expansion
from mklgui.models.settings import MachineSettings, Weighting
from mklgui.solvers import TOLERANCE, Loss, Solver, Status


class ConvergenceWarning(UserWarning):
    """A fit ended with a gap above its tolerance."""


def _from_scikit_learn(exception: str) -> Any:
    """Whoever could catch scikit-learn's own errors and warnings has imported them already."""
    return getattr(sys.modules.get("sklearn.exceptions"), exception, None)


class MKLSVR:
    """Support vector regression that learns a weight for each of several kernels.

    X and y are taken as given, so scale them first. With one kernel this is ordinary ε-SVR. `kernels`
    defaults to a linear kernel and Gaussians with σ = 1 and 2.5; `tol` is the gap that counts as converged;
    the other parameters are those of `MachineSettings`. A data frame's columns are matched by name.

    After `fit`, the prediction at x is Σ_j weights_[j] Σ_i dual_coef_[i] kernels_[j](support_vectors_[i], x)
    + intercept_, where `kernels_` are the normalised kernels. `gap_` certifies it, and `status_` says how
    the solve ended.
    """

    _columns: tuple[Hashable, ...] = ()

    def __init__(
        self,
        kernels: Sequence[Kernel] | Kernel | None = None,
        C: float = 1000.0,
        epsilon: float = 0.01,
        *,
        loss: Loss = "epsilon",
        weighting: Weighting = "sparse",
        p: float = 2.0,
        normalization: Normalization = "trace",
        solver: Solver = "auto",
        tol: float = TOLERANCE,
    ) -> None:
        self.kernels = kernels
        self.C = C
        self.epsilon = epsilon
        self.loss = loss
        self.weighting = weighting
        self.p = p
        self.normalization = normalization
        self.solver = solver
        self.tol = tol

    def fit(self, X: ArrayLike, y: ArrayLike, monitor: Monitor | None = None) -> Self:
        settings = self._settings()
        inputs, targets = training_arrays(X, y)
        if np.asarray(y).ndim == 2 and (warning := _from_scikit_learn("DataConversionWarning")):
            warnings.warn("A column-vector y was passed when a 1d array was expected.", warning, stacklevel=2)
        fitted = fit_expansion(settings, inputs, targets, monitor, lambda expansion: expansion, self.tol)
        self.expansion_ = fitted
        self.n_features_in_ = inputs.shape[1]
        self._columns = column_labels(X)
        vars(self).pop("feature_names_in_", None)
        if self._columns and all(isinstance(label, str) for label in self._columns):
            self.feature_names_in_ = np.array(self._columns, object)
        self.kernels_ = fitted.kernels
        self.weights_ = fitted.weights
        self.support_ = fitted.support
        self.support_vectors_ = fitted.vectors
        self.dual_coef_ = fitted.coefficients
        self.intercept_ = fitted.intercept
        self.objective_ = fitted.objective
        self.gap_ = fitted.gap
        self.status_ = fitted.status
        self.route_ = fitted.route
        self.n_iter_ = len(fitted.history.gaps)
        self.notes_ = fitted.notes
        if fitted.status is not Status.CONVERGED:
            warnings.warn(fitted.notes[-1], ConvergenceWarning, stacklevel=2)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        if not hasattr(self, "expansion_"):
            error = _from_scikit_learn("NotFittedError") or Refusal
            raise error("This MKLSVR is not fitted yet. Call fit first.")
        inputs = input_array(in_fitted_order(X, self._columns), self.n_features_in_, type(self).__name__)
        require_finite(inputs, "X")
        return self.expansion_.predict(inputs)

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The coefficient of determination, R²."""
        _, targets = training_arrays(X, y)
        weights = None if sample_weight is None else np.asarray(sample_weight, float)
        error = np.average((targets - self.predict(X)) ** 2, weights=weights)
        variance = np.average((targets - np.average(targets, weights=weights)) ** 2, weights=weights)
        return float(1 - error / variance) if variance else float(error == 0)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        known = self.get_params()
        if unknown := sorted(params.keys() - known.keys()):
            raise Refusal(f"MKLSVR has no parameter {unknown[0]!r}. It has {', '.join(known)}.")
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        defaults = inspect.signature(type(self)).parameters
        changed = (f"{k}={v!r}" for k, v in self.get_params().items() if repr(v) != repr(defaults[k].default))
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        # Only scikit-learn calls this.
        from sklearn.utils import RegressorTags, Tags, TargetTags

        return Tags("regressor", TargetTags(required=True), regressor_tags=RegressorTags())

    def _settings(self) -> MachineSettings:
        if not 0 < self.tol < 1:
            raise Refusal("tol must lie between 0 and 1.", "tol")
        chosen = {name: getattr(self, name) for name in MachineSettings.model_fields if hasattr(self, name)}
        if self.kernels is None:
            del chosen["kernels"]
        else:
            kernels = self.kernels if isinstance(self.kernels, Sequence) else [self.kernels]
            if not all(isinstance(kernel, Kernel) for kernel in kernels):
                raise Refusal(
                    "kernels must be a list from mklgui.kernels, such as [Gaussian(sigma=1.0)].", "kernels"
                )
            chosen["kernels"] = tuple(kernels)
        return MachineSettings().replace(**chosen)
