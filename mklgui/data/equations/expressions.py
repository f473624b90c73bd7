"""Arithmetic, read by recursive descent into a tree."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from mklgui.data.equations.tokens import Token, Tokens
from mklgui.data.equations.vocabulary import CONSTANTS, FUNCTIONS

DEEPEST = 100
"""Of a tree, and so also the most terms in a sum. It keeps every recursion far from Python's limit."""
SUPERSCRIPTS = {"²": 2.0, "³": 3.0}


class Operation(NamedTuple):
    """`name` is one of + − * / or of `FUNCTIONS`. A minus may have one operand."""

    name: str
    operands: tuple["Expression", ...]
    depth: int


Expression = float | Token | Operation
"""A token stands for the value that it names."""


def names_in(expression: Expression) -> Iterator[Token]:
    if isinstance(expression, Token):
        yield expression
    elif isinstance(expression, Operation):
        for operand in expression.operands:
            yield from names_in(operand)


def read_expression(tokens: Tokens) -> Expression:
    return _Reader(tokens).sum()


class _Reader:
    def __init__(self, tokens: Tokens) -> None:
        self._tokens, self._nesting = tokens, 0

    def sum(self) -> Expression:
        total = self._product()
        while self._tokens.next.text in ("+", "-"):
            total = self._operation(self._tokens.take().text, total, self._product())
        return total

    def _product(self) -> Expression:
        tokens, product = self._tokens, self._signed()
        while tokens.next.text in ("*", "/"):
            product = self._operation(tokens.take().text, product, self._signed())
        if tokens.next.text == "(" and tokens.last.kind == "name":
            raise tokens.mistake(
                f"{tokens.last.text} is not a function. For a product, write {tokens.last.text}*(…). "
                f"The functions are {', '.join(FUNCTIONS)}.",
                tokens.last,
            )
        if (tokens.next.kind != "symbol" and tokens.next.text != "in") or tokens.next.text == "(":
            raise tokens.mistake(f"An operator is missing before {tokens.next.text}. For a product, write *.")
        return product

    def _signed(self) -> Expression:
        self._nesting += 1
        self._limit(self._nesting)
        if self._tokens.skip("-"):
            value: Expression = self._operation("-", self._signed())
        else:
            value = self._signed() if self._tokens.skip("+") else self._power()
        self._nesting -= 1
        return value

    def _power(self) -> Expression:
        base = self._atom()
        if self._tokens.next.text in SUPERSCRIPTS:
            return self._operation("pow", base, SUPERSCRIPTS[self._tokens.take().text])
        return self._operation("pow", base, self._signed()) if self._tokens.skip("^") else base

    def _atom(self) -> Expression:
        tokens = self._tokens
        token = tokens.take()
        if token.kind == "number":
            if math.isinf(float(token.text)):
                raise tokens.mistake("This number is too large.", token)
            return float(token.text)
        if token.text == "(":
            return self._bracketed(token, 1)[0]
        if token.text in FUNCTIONS:
            if not tokens.skip("("):
                raise tokens.mistake(f"{token.text} is a function. Write {token.text}(…).", token)
            return self._operation(token.text, *self._bracketed(token, FUNCTIONS[token.text].arguments))
        if token.kind != "name":
            raise tokens.mistake("A number or a name is missing here.", token)
        # x(n) is how textbooks write the present value in a map.
        tokens.skip("(", "n", ")") or tokens.skip("(", "t", ")")
        return CONSTANTS.get(token.text, token)

    def _bracketed(self, owner: Token, count: int) -> list[Expression]:
        tokens, opening, inside = self._tokens, self._tokens.last, [self.sum()]
        while tokens.skip(","):
            inside.append(self.sum())
        if not tokens.skip(")"):
            raise tokens.mistake("This bracket is not closed.", opening)
        if len(inside) != count:
            wanted = "one value" if count == 1 else "two values"
            raise tokens.mistake(
                f"These brackets take {wanted}, not {len(inside)}. Decimals take a point.", owner
            )
        return inside

    def _operation(self, name: str, *operands: Expression) -> Operation:
        depth = 1 + max(each.depth if isinstance(each, Operation) else 0 for each in operands)
        self._limit(depth)
        return Operation(name, operands, depth)

    def _limit(self, depth: int) -> None:
        if depth > DEEPEST:
            raise self._tokens.mistake("This expression is too long. Give a part of it a name of its own.")
