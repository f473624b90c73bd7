"""The words of a text of equations, each with its place."""

import re
from typing import NamedTuple

from mklgui.core.errors import Refusal

MOST_CHARACTERS = 5000

_TOKEN = re.compile(
    r"(?P<blank>[^\S\n]+|#[^\n]*)"
    r"|(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    r"|(?P<name>[^\W\d_²³][^\W²³]*'*)"
    r"|(?P<symbol>\*\*|<-|[-+*/^()\[\]=,;←²³\n])"
    r"|(?P<stray>.)"
)
# What word processors and textbooks write. One character for one, so that places hold.
_PLAIN = str.maketrans("−–×·′’", "--**''")
_SYNONYMS = {"**": "^", "<-": "←", "[": "(", "]": ")", ";": "\n"}


class Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int


class Mistake(Refusal):
    """A fault in the text, from character `start` to before `end`."""

    def __init__(self, cause: str, text: str = "", start: int = 0, end: int = 0) -> None:
        line, column = text.count("\n", 0, start) + 1, start - text.rfind("\n", 0, start)
        super().__init__(f"Line {line}, column {column}: {cause}" if text else cause, "text")
        self.start, self.end = start, end


class Tokens:
    """A cursor over the tokens. The last is always the end of a line."""

    def __init__(self, text: str) -> None:
        if len(text) > MOST_CHARACTERS:
            raise Mistake(f"The text has {len(text):,} characters, and the limit is {MOST_CHARACTERS:,}.")
        self.text, self.position = text, 0
        self._tokens = [
            Token(str(found.lastgroup), _SYNONYMS.get(found[0], found[0]), *found.span())
            for found in _TOKEN.finditer(text.translate(_PLAIN) + "\n")
            if found.lastgroup != "blank"
        ]
        for token in self._tokens:
            if token.kind == "stray":
                raise self.mistake(f"{token.text!r} has no meaning in an equation.", token)

    def __bool__(self) -> bool:
        return self.position < len(self._tokens)

    @property
    def next(self) -> Token:
        return self._tokens[min(self.position, len(self._tokens) - 1)]

    @property
    def last(self) -> Token:
        return self._tokens[self.position - 1]

    def take(self) -> Token:
        token = self.next
        self.position += 1
        return token

    def skip(self, *texts: str) -> bool:
        """Pass over these tokens, if they are the next ones."""
        found = tuple(token.text for token in self._tokens[self.position : self.position + len(texts)])
        self.position += len(texts) * (found == texts)
        return found == texts

    def mistake(self, cause: str, token: Token | None = None) -> Mistake:
        token = token or self.next
        return Mistake(cause, self.text, token.start, token.end)
