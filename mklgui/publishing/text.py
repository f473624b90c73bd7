"""Users' text, made to stay text in each kind of output."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import count

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]+")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
# The colon, the at sign and the dot after www would start a link.
_MARKDOWN = re.compile(r"[\\`*_{}\[\]<>#|~$&^!@]|:(?=[^\s\d])|(?<=www)\.")
_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    # At the start of a row, these two would belong to the line break before it.
    "[": "{[}",
    "*": "{*}",
    "−": "$-$",
    "±": r"$\pm$",
    "×": r"$\times$",
    "ℓ": r"$\ell$",
    "≤": r"$\le$",
    "≥": r"$\ge$",
    "≈": r"$\approx$",
    "≠": r"$\ne$",
    "∞": r"$\infty$",
    "√": r"$\surd$",
    "∂": r"$\partial$",
    "∆": r"$\Delta$",
    "′": "$'$",
    "″": "$''$",
    "ⁿ": "$^n$",
    "ο": "$o$",
    "ς": r"$\varsigma$",
    "ε": r"$\varepsilon$",
    "λ": r"$\lambda$",
    "Λ": r"$\Lambda$",
}
_LATEX |= {
    letter: f"$\\{name if letter.islower() else name.capitalize()}$"
    for letter in "αβγδζηθικμνξπρστυφχψωΓΔΘΞΠΣΦΨΩ"
    for name in [unicodedata.name(letter).split()[-1].lower()]
}
_LATEX |= {sign: f"$^{{{plain}}}$" for sign, plain in zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-", strict=True)}
_LATEX |= {sign: f"$_{digit}$" for digit, sign in enumerate("₀₁₂₃₄₅₆₇₈₉")}


def one_line(text: str) -> str:
    """Without line breaks, or the control characters that XML forbids."""
    return _UNPRINTABLE.sub(" ", text)


def for_spreadsheet(text: str) -> str:
    """A spreadsheet would run a CSV cell such as =1+1. An apostrophe in front marks it as text."""
    return f"'{text}" if _FORMULA.match(text) else text


def for_markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", one_line(text))


def for_latex(text: str) -> str:
    escaped = one_line(text).translate(str.maketrans(_LATEX))
    return re.sub(r"([-',])(?=\1)", r"\1{}", escaped)


def for_file_name(text: str) -> str:
    """Letters, digits and hyphens: nothing that could leave a folder or upset a file system."""
    return "-".join(re.findall(r"[^\W_]+", text.lower()))[:50] or "untitled"


def distinct(names: Iterable[str]) -> list[str]:
    """The names, with a number after any that repeats an earlier one."""
    found: list[str] = []
    for name in names:
        candidates = (name if number == 1 else f"{name} ({number})" for number in count(1))
        found.append(next(candidate for candidate in candidates if candidate not in found))
    return found
