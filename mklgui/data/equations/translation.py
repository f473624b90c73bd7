"""Parsed rules as a Python function, which is several times quicker than walking their trees.

No character of the user's text reaches that function. It is written from the trees alone: names become
numbered slots, numbers are printed from floats, and calls come from `FUNCTIONS`. It has no loop.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache
from types import CodeType
from typing import Any

from mklgui.data.equations.expressions import Expression, Operation
from mklgui.data.equations.rules import Rules
from mklgui.data.equations.vocabulary import FUNCTIONS, TIME

State = tuple[Any, ...]
"""Floats, or arrays that hold many states at once."""
Update = Callable[..., State]
"""From the variables and the time, to the same one step later."""


def updater(rules: Rules, parameters: Mapping[str, Any], step: float, on_arrays: bool = False) -> Update:
    """One iteration of a map, or one step of the classical Runge-Kutta method along a flow."""
    scope: dict[str, Any] = {"__builtins__": {}, "h": step, "half": step / 2, "sixth": step / 6}
    scope |= {name: each.on_arrays if on_arrays else each.on_floats for name, each in FUNCTIONS.items()}
    scope |= {f"p{i}": parameters[name] for i, name in enumerate(rules.parameters)}
    exec(_compiled(rules), scope)
    update: Update = scope["update"]
    return update


@lru_cache(maxsize=64)
def _compiled(rules: Rules) -> CodeType:
    indices = range(len(rules.changes))
    arguments = ", ".join(f"x{i}" for i in indices)
    lines = _stage(rules, "a", "x", "t")
    results = [f"a{i}" for i in indices]
    if rules.is_flow:
        for slope, earlier, lead in (("b", "a", "half"), ("c", "b", "half"), ("d", "c", "h")):
            lines += [f"y{i} = x{i} + {lead} * {earlier}{i}" for i in indices]
            lines += _stage(rules, slope, "y", f"(t + {lead})")
        results = [f"x{i} + sixth * (a{i} + 2.0 * (b{i} + c{i}) + d{i})" for i in indices]
    lines = [f"def update({arguments}, t):", *lines, f"return {', '.join(results)}, t + h"]
    return compile("\n    ".join(lines), "<equations>", "exec")


def _stage(rules: Rules, result: str, variable: str, time: str) -> list[str]:
    """Lines that evaluate every right-hand side, at the variables and the time with these names."""
    slots = {TIME: time}
    for prefix, names in ((variable, rules.changes), ("p", rules.parameters), ("u", rules.helpers)):
        slots |= {name: f"{prefix}{i}" for i, name in enumerate(names)}
    return [
        f"{prefix}{i} = {_source(expression, slots)}"
        for prefix, expressions in (("u", rules.helpers), (result, rules.changes))
        for i, expression in enumerate(expressions.values())
    ]


def _source(expression: Expression, slots: Mapping[str, str]) -> str:
    if not isinstance(expression, Operation):
        return repr(expression) if isinstance(expression, float) else slots[expression.text]
    operands = [_source(operand, slots) for operand in expression.operands]
    if expression.name == "pow" and operands[1] == "3.0" and operands[0].isalnum():
        # NumPy's general power is many times slower, and cubes are common.
        return f"({' * '.join(operands[:1] * 3)})"
    if expression.name in FUNCTIONS:
        return f"{expression.name}({', '.join(operands)})"
    return f"({expression.name.join(operands)})" if len(operands) == 2 else f"(-{operands[0]})"
