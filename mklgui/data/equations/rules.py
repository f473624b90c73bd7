"""What a text of equations defines: variables and their rules, parameters, helpers and starts."""

import math
import operator
from dataclasses import dataclass
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from mklgui.core.spec import Spec
from mklgui.data.equations.expressions import Expression, Operation, names_in, read_expression
from mklgui.data.equations.tokens import Mistake, Token, Tokens
from mklgui.data.equations.vocabulary import CONSTANTS, FUNCTIONS, TIME

MOST_VARIABLES = 64
UNSTATED_START = 0.1
"""Where no start is given at all. The origin is a fixed point of most systems."""
_FORMS = "Write x' = … for a flow, x(n+1) = … for a map, a = 1 for a parameter, or x(0) = 1 for a start."
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


class Parameter(NamedTuple):
    value: float
    usual: tuple[float, float]
    place: tuple[int, int]
    """Of the value and its range, in the text."""


@dataclass(frozen=True, eq=False)
class Rules:
    is_flow: bool
    changes: dict[str, Expression]
    """Each variable's rate of change in a flow, or its next value in a map."""
    helpers: dict[str, Expression]
    """Named expressions, each after those that it uses."""
    parameters: dict[str, Parameter]
    start: tuple[float, ...]
    size: int
    """The number of tokens, to which the time for one step is about proportional."""

    @property
    def is_forced(self) -> bool:
        expressions = (*self.changes.values(), *self.helpers.values())
        return any(name.text == TIME for each in expressions for name in names_in(each))


@lru_cache(maxsize=64)
def parse(text: str) -> Rules:
    """Raises a `Mistake` at the first fault."""
    return _Parser(text).rules()


class _Parser:
    def __init__(self, text: str) -> None:
        self._tokens = Tokens(text)
        self._is_flow: bool | None = None
        self._defined: dict[str, Token] = {}
        self._changes: dict[str, Expression] = {}
        self._helpers: dict[str, Expression] = {}
        self._parameters: dict[str, Parameter] = {}
        self._starts: dict[str, tuple[Token, float]] = {}

    def rules(self) -> Rules:
        tokens = self._tokens
        while tokens:
            if not (tokens.skip("\n") or tokens.skip(",")):
                self._statement()
                if tokens.next.text not in ("\n", ","):
                    raise tokens.mistake(f"{tokens.next.text} is not expected here.")
        helpers = self._ordered()
        if self._is_flow is None:
            raise Mistake(f"There is no equation yet. {_FORMS}")
        self._check_names()
        unstated = 0.0 if self._starts else UNSTATED_START
        start = tuple(self._starts[name][1] if name in self._starts else unstated for name in self._changes)
        return Rules(self._is_flow, self._changes, helpers, self._parameters, start, tokens.position)

    def _statement(self) -> None:
        tokens = self._tokens
        head = tokens.take()
        name = head.text
        if head.kind == "number" and tokens.text[head.start - 1 : head.start] == ",":
            raise tokens.mistake("Decimals take a point, not a comma.", head)
        if head.kind != "name":
            raise tokens.mistake(_FORMS, head)
        if tokens.skip("(", "0", ")", "="):
            if name in self._starts:
                raise tokens.mistake(f"{name} already has a start.", head)
            self._starts[name] = head, self._number()
        elif name[0] == "d" and name[1:2].isalpha() and tokens.skip("/", "dt", "="):
            self._change(head, name[1:], is_flow=True)
        elif tokens.skip("←") or any(tokens.skip("(", n, "+", "1", ")", "=") for n in "nt"):
            self._change(head, name, is_flow=False)
        elif not tokens.skip("="):
            raise tokens.mistake(_FORMS, head)
        elif name.endswith("'"):
            # An equation of higher order is a chain of first-order ones: x changes at the rate x'.
            for end in range(name.index("'"), len(name) - 1):
                self._define(head, name[:end])
                self._changes[name[:end]] = head._replace(text=name[: end + 1])
            self._change(head, name[:-1], is_flow=True)
        else:
            self._definition(head)

    def _change(self, head: Token, name: str, is_flow: bool) -> None:
        if self._is_flow not in (None, is_flow):
            raise self._tokens.mistake("The equations mix a flow with a map. Keep to one kind.", head)
        self._define(head, name)
        self._is_flow, self._changes[name] = is_flow, read_expression(self._tokens)
        if len(self._changes) > MOST_VARIABLES:
            raise self._tokens.mistake(f"A system can have up to {MOST_VARIABLES} variables.", head)

    def _definition(self, head: Token) -> None:
        tokens, first = self._tokens, self._tokens.next
        self._define(head, head.text)
        expression = read_expression(tokens)
        if any(names_in(expression)):
            self._helpers[head.text] = expression
            return
        value = self._value(expression, first)
        low, high = sorted((value / 2, value * 1.5)) if 1e-300 < abs(value) < 1e300 else (-1.0, 1.0)
        if tokens.skip("in", "("):
            opening, low = tokens.last, self._number()
            high = self._number() if tokens.skip(",") else low
            if not (tokens.skip(")") and 0 < high - low < math.inf):
                raise tokens.mistake("Write a range as in [0, 2], with the lower end first.", opening)
        self._parameters[head.text] = Parameter(value, (low, high), (first.start, tokens.last.end))

    def _define(self, head: Token, name: str) -> None:
        # Parameters become the fields of a `Spec`, so they cannot share a name with its methods.
        taken = name in (TIME, "in", "Config", *FUNCTIONS, *CONSTANTS) or name.startswith("model_")
        if taken or name in dir(Spec) or name in dir(type(Spec)):
            raise self._tokens.mistake(f"The name {name} is reserved. Choose another.", head)
        if name in self._defined:
            hint = f" For its start, write {name}(0) = …." if name in self._changes else ""
            raise self._tokens.mistake(f"{name} is already defined.{hint}", head)
        self._defined[name] = head

    def _number(self) -> float:
        first, expression = self._tokens.next, read_expression(self._tokens)
        for name in names_in(expression):
            raise self._tokens.mistake("Only a number can stand here.", name)
        return self._value(expression, first)

    def _value(self, expression: Expression, first: Token) -> float:
        try:
            value = _evaluated(expression)
        except (ArithmeticError, ValueError):
            value = math.nan
        if not math.isfinite(value):
            raise self._tokens.mistake("This has no finite value.", first._replace(end=self._tokens.last.end))
        return value

    def _check_names(self) -> None:
        known = {TIME, *self._defined}
        used = (
            name for each in (*self._changes.values(), *self._helpers.values()) for name in names_in(each)
        )
        for name in sorted(used, key=lambda token: token.start):
            if name.text not in known:
                cause = f"Add a line such as {name.text} = 1, or an equation for it."
                if set(name.text) <= known:
                    cause = f"For a product, write {'*'.join(name.text)}."
                elif self._tokens.text.startswith("^", name.end) and name.text == "e":
                    cause = "For an exponential, write exp(…)."
                raise self._tokens.mistake(f"{name.text} is not defined. {cause}", name)
        for name, _ in self._starts.values():
            if name.text not in self._changes:
                raise self._tokens.mistake(f"{name.text} has a start, but no equation.", name)

    def _ordered(self) -> dict[str, Expression]:
        uses = {name: [used.text for used in names_in(each)] for name, each in self._helpers.items()}
        try:
            return {
                name: self._helpers[name] for name in TopologicalSorter(uses).static_order() if name in uses
            }
        except CycleError as error:
            name = error.args[1][0]
            raise self._tokens.mistake(
                f"{name} is defined by itself. {_FORMS}", self._defined[name]
            ) from None


def _evaluated(constant: Expression) -> float:
    if not isinstance(constant, Operation):
        assert isinstance(constant, float)
        return constant
    values = [_evaluated(operand) for operand in constant.operands]
    if constant.name in FUNCTIONS:
        return float(FUNCTIONS[constant.name].on_floats(*values))
    return float(_ARITHMETIC[constant.name](*values) if len(values) == 2 else -values[0])
