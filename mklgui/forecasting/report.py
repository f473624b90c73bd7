"""What a fitted model learned, in words, formulas and numbers."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

from mklgui.models.scaling import Scaler

ShareKind = Literal["Kernel weight", "Member's share", "Term's share"]


@dataclass(frozen=True)
class Units:
    """What a report calls things."""

    names: tuple[str, ...]
    inputs: tuple[str, ...] = ()
    step: float = 1.0
    """The time from one row to the next."""
    time_unit: str = "row"
    scaler: Scaler | None = None
    """What the values were standardised by."""

    @classmethod
    def plain(cls, channels: int, inputs: int = 0) -> Self:
        names = "xyz"[:channels] if channels <= 3 else [f"x{i + 1}" for i in range(channels)]
        return cls(tuple(names), ("u",) if inputs == 1 else tuple(f"u{i + 1}" for i in range(inputs)))

    def regressors(self, lags: Iterable[int], input_lags: Iterable[int] = ()) -> list[str]:
        """In the order of `Record.regressors`, for the value at time t."""
        parts = (lags, self.names), (input_lags, self.inputs)
        return [f"{n}(t−{lag})" if lag else f"{n}(t)" for each, names in parts for lag in each for n in names]


class Formula(NamedTuple):
    text: str
    latex: str


class Shares(NamedTuple):
    kind: ShareKind
    labels: tuple[str, ...]
    values: tuple[float, ...]


class Widths(NamedTuple):
    """How far each input of a kernel must move to count. A small width means that it matters."""

    labels: tuple[str, ...]
    values: tuple[float, ...]


@dataclass(frozen=True)
class Report:
    title: str
    summary: str = ""
    """How the model works, in a sentence or two."""
    formulas: tuple[Formula, ...] = ()
    facts: tuple[tuple[str, str], ...] = ()
    shares: Shares | None = None
    widths: Widths | None = None
    notes: tuple[str, ...] = ()
    """What a user of the forecast should know."""
    parts: tuple["Report", ...] = ()

    def walk(self) -> Iterator["Report"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    @property
    def all_facts(self) -> list[tuple[str, str]]:
        """With the shares and the widths, which the window plots instead."""
        facts = list(self.facts)
        if self.shares is not None and len(self.shares.values) > 1:
            pairs = zip(self.shares.labels, self.shares.values, strict=True)
            facts.append((self.shares.kind, "; ".join(f"{value:.3f} for {label}" for label, value in pairs)))
        if self.widths is not None:
            pairs = zip(*self.widths, strict=True)
            facts.append(("Widths", ", ".join(f"{label} {value:.4g}" for label, value in pairs)))
        return facts

    def text(self) -> str:
        lines = [self.summary, *(formula.text for formula in self.formulas)]
        lines += [f"{name}: {value}" for name, value in self.all_facts]
        body = "\n".join(filter(None, [*lines, *(part.text() for part in self.parts)]))
        return f"{self.title}\n{textwrap.indent(body, '  ')}".rstrip()

    def paragraph(self) -> str:
        """The same as running text."""
        facts = "; ".join(f"{name[0].lower()}{name[1:]}: {value}" for name, value in self.all_facts)
        formulas = "; ".join(formula.text for formula in self.formulas)
        own = [self.summary, formulas and f"{formulas}.", facts and f"({facts})."]
        return " ".join(filter(None, [*own, *(f"{part.title}: {part.paragraph()}" for part in self.parts)]))


def numbers(values: Iterable[float], digits: int = 4) -> str:
    return ", ".join(f"{value:.{digits}g}" for value in values)


def scaling_fact(name: str, centre: Iterable[float], spread: Iterable[float]) -> tuple[str, str]:
    return f"{name} scaled", f"by subtracting {numbers(centre, 6)} and dividing by {numbers(spread, 6)}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def latex_name(name: str) -> str:
    """A column's name is the user's text, so nothing in it may act as LaTeX."""
    if len(name) == 1 and name.isascii() and name.isalpha():
        return name
    words = {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    return r"\textrm{" + "".join(words.get(c, f"\\{c}" if c in "#$%&_{}" else c) for c in name) + "}"


def linear_formula(left: Formula, coefficients: Sequence[float], terms: Sequence[Formula]) -> Formula:
    """`left` = the sum of coefficient × term, without the terms whose coefficient is 0."""
    text = latex = ""
    for coefficient, term in zip(coefficients, terms, strict=True):
        if coefficient:
            size, negative = f"{abs(coefficient):.4g}", coefficient < 0
            size = "" if size == "1" and term.text else size
            mantissa, _, exponent = size.partition("e")
            text += f" {'−' if negative else '+'} {f'{size} {term.text}'.strip()}"
            size = rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else size
            latex += f" {'-' if negative else '+'} " + r"\,".join(filter(None, [size, term.latex]))
    text, latex = text.removeprefix(" +") or " 0", latex.removeprefix(" +") or " 0"
    return Formula(f"{left.text} ={text}".replace("= − ", "= −", 1), f"{left.latex} ={latex}")
