"""All that equations can call or name, beyond what they define."""

import math
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np


class Function(NamedTuple):
    on_floats: Callable[..., Any]
    on_arrays: Callable[..., Any]
    arguments: int = 1


_IN_BOTH = "sin cos tan asin acos atan sinh cosh tanh exp log log10 sqrt"

FUNCTIONS = {name: Function(getattr(math, name), getattr(np, name)) for name in _IN_BOTH.split()} | {
    "ln": Function(math.log, np.log),
    "abs": Function(abs, np.abs),
    "sign": Function(lambda x: float((x > 0) - (x < 0)), np.sign),
    # Whole numbers stay floats, since Python's integers can grow without bound.
    "floor": Function(lambda x: x // 1.0, np.floor),
    "atan2": Function(math.atan2, np.atan2, 2),
    "min": Function(min, np.minimum, 2),
    "max": Function(max, np.maximum, 2),
    "mod": Function(operator.mod, np.mod, 2),
    "pow": Function(math.pow, operator.pow, 2),
}
CONSTANTS = {"pi": math.pi, "π": math.pi}
TIME = "t"
