"""Users' text, made to stay text in each kind of output."""

import re

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]+")


def one_line(text: str) -> str:
    """Without line breaks, or the control characters that XML forbids."""
    return _UNPRINTABLE.sub(" ", text)
