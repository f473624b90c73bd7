"""What a column must be before it can be predicted."""

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal

# Outside these, sums of squared errors overflow or vanish.
_LARGEST, _SMALLEST_SPREAD = 1e140, 1e-140


def check_column(name: str, values: Floats, setting: str) -> None:
    """`values` has at least one that is not NaN."""
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    if low == high:
        raise Refusal(f"{name} does not vary, so there is nothing to predict.", setting)
    if max(-low, high) > _LARGEST or high - low < _SMALLEST_SPREAD:
        size = "large" if max(-low, high) > _LARGEST else "small"
        raise Refusal(
            f"{name} runs from {low:.3g} to {high:.3g}, too {size} to compute with. Give it in other units.",
            setting,
        )
