"""Turns what a caller passes as X and y into checked arrays.

The messages hold the phrases that scikit-learn expects of any estimator.
"""

from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mklgui.core.arrays import Floats, with_gaps
from mklgui.core.errors import Refusal


class _NotNumbers(Refusal, TypeError):
    pass


def training_arrays(X: ArrayLike, y: ArrayLike | None) -> tuple[Floats, Floats]:
    if y is None:
        raise Refusal("Fitting requires y to be passed, but the target y is None.")
    _require_same_order(X, y)
    inputs, targets = input_array(X), _numbers(y, "y")
    if targets.shape == (len(inputs), 1):
        targets = targets[:, 0]
    if targets.shape != (len(inputs),):
        raise Refusal(
            f"y must hold one value for each of the {len(inputs)} rows of X, not shape {targets.shape}."
        )
    if not inputs.size:
        raise Refusal(
            f"There is nothing to fit: X has 0 {'feature' if len(inputs) else 'sample'}(s) "
            f"(shape={inputs.shape}) while a minimum of 1 is required."
        )
    require_finite(inputs, "X")
    require_finite(targets, "y")
    return inputs, targets


def input_array(X: ArrayLike, columns: int | None = None, model: str = "the model") -> Floats:
    inputs = _numbers(X, "X")
    if inputs.ndim != 2:
        raise Refusal(
            "X must have a row for each point. Reshape your data with X.reshape(-1, 1) for one input."
        )
    if columns is not None and inputs.shape[1] != columns:
        raise Refusal(
            f"X has {inputs.shape[1]} features, but {model} is expecting {columns} features as input."
        )
    return inputs


def require_finite(values: Floats, name: str) -> None:
    if not np.isfinite(values).all():
        raise Refusal(
            f"{name} has missing (NaN or masked) or infinite values. Drop those rows or fill them in."
        )


def column_labels(X: object) -> tuple[Hashable, ...]:
    """Those of a data frame. An array has none."""
    return tuple(getattr(X, "columns", ()))


def in_fitted_order(X: Any, fitted: tuple[Hashable, ...]) -> Any:
    """A data frame's columns, matched by their labels to those that the model was fitted with."""
    given = column_labels(X)
    if not given or not fitted or given == fitted:
        return X
    if len(given) == len(fitted) == len(set(given)) and set(given) == set(fitted):
        return X[list(fitted)]
    # A frame made from an array has numbers for labels, which say nothing about what it holds.
    if all(any(isinstance(label, str | tuple) for label in labels) for labels in (given, fitted)):
        raise Refusal(f"X has the columns {list(given)}, but the model was fitted with {list(fitted)}.")
    return X


def _require_same_order(X: Any, y: Any) -> None:
    """Either the labels or the positions pair the rows rightly, and only the caller knows which."""
    left, right = getattr(X, "index", None), getattr(y, "index", None)
    if not (hasattr(left, "equals") and hasattr(right, "equals")):
        return
    if not X.index.equals(y.index) and set(X.index) == set(y.index):
        raise Refusal(
            "X and y have the same row labels in different orders. "
            "Pass y.loc[X.index] to pair them by label, or y.to_numpy() to pair them by position."
        )


def _numbers(values: ArrayLike, name: str) -> Floats:
    if hasattr(values, "toarray"):
        raise _NotNumbers(f"{name} is sparse, which is not supported. Pass {name}.toarray().")
    try:
        array = with_gaps(values)
        if array.dtype.kind == "c":
            raise TypeError("Complex data not supported")
        return array.astype(float, order="C", copy=False)
    except (TypeError, ValueError) as error:
        raise _NotNumbers(f"{name} must be an array of real numbers. {error}") from error
