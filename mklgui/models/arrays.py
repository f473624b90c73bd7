"""Turns what a caller passes as X and y into checked arrays."""

import numpy as np
from numpy.typing import ArrayLike

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal


def training_arrays(X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
    inputs, targets = input_array(X), _numbers(y, "y")
    if targets.shape == (len(inputs), 1):
        targets = targets[:, 0]
    if targets.shape != (len(inputs),):
        raise Refusal(
            f"y must hold one value for each of the {len(inputs)} rows of X, not shape {targets.shape}."
        )
    if not inputs.size:
        raise Refusal(f"There is nothing to fit: X has shape {inputs.shape}.")
    require_finite(inputs, "X")
    require_finite(targets, "y")
    return inputs, targets


def input_array(X: ArrayLike, columns: int | None = None) -> Floats:
    inputs = _numbers(X, "X")
    if inputs.ndim != 2:
        raise Refusal(
            "X must have a row for each point. Reshape your data with X.reshape(-1, 1) for one input."
        )
    if columns is not None and inputs.shape[1] != columns:
        raise Refusal(f"X has {inputs.shape[1]} inputs, but the model was fitted with {columns}.")
    return inputs


def require_finite(values: Floats, name: str) -> None:
    if not np.isfinite(values).all():
        raise Refusal(f"{name} has missing (NaN) or infinite values. Drop those rows or fill them in.")


def _numbers(values: ArrayLike, name: str) -> Floats:
    try:
        array = np.asarray(values)
        if array.dtype.kind == "c":
            raise TypeError
        return array.astype(float, order="C", copy=False)
    except (TypeError, ValueError) as error:
        raise Refusal(f"{name} must be a dense array of real numbers.") from error
