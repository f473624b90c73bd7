"""Text, which is whatever no other format holds."""

import re

from mklgui.core.errors import Refusal
from mklgui.data.reading.formats.base import Format
from mklgui.data.reading.layout.delimited import table_from_text
from mklgui.data.reading.layout.lines import text_from
from mklgui.data.reading.layout.printed import as_plain_rows
from mklgui.data.reading.record import Reading, quoted
from mklgui.data.reading.table import Table

# With every encoding allowed, one degree sign in a file of numbers is taken for Chinese.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
_OFFERED = ["cp1251", "gb18030", "shift_jis", "euc_kr", "big5", "cp1253", "cp1252"]
_NOT_TABLES = {
    r"\A\s*(\{|<\?xml|<!doctype|<html)": "is JSON, XML or a web page, not a table. Export the data as CSV",
    r"\A%PDF": "is a PDF document. Copy the table from it, and paste it",
    r"^@data\s+[^\n,]+:[^\n,]+,": "is a .tsf file, with a series on each line. Paste the values of one",
}


class PlainText(Format):
    label = "text"
    suffixes = ("csv", "tsv", "txt", "dat", "data", "lvm", "xvg")
    signatures = (b"",)

    def read(self, raw: bytes, reading: Reading) -> Table:
        from charset_normalizer import from_bytes

        allowed = [wanted] if (wanted := reading.options.encoding) else _ENCODINGS
        if reading.growing and b"\0" not in raw[:100]:
            raw = raw[: max(map(raw.rfind, b"\r\n")) + 1]
        # The library ranks encodings as prose, which a table is not. Given one character to judge by, it
        # takes the first encoding that fits the whole file.
        match = from_bytes(raw, cp_isolation=allowed, steps=1, chunk_size=1, threshold=10.0).best()
        if match is None:
            raise Refusal(f"{reading.name} cannot be read in an encoding named {wanted}.", "encoding")
        reading.found["encoding"], content = match.encoding, str(match)
        if reading.growing:
            content = content[: max(map(content.rfind, "\r\n")) + 1]
        table = table_from_string(content, reading)
        if not wanted and not match.encoding.startswith("utf") and not content.isascii():
            # Western words seldom have three accented letters in a row.
            if garbled := [name for name in reading.headings if re.search(r"[^\0-~]{3}", name)]:
                raise reading.ask(f"The heading {quoted(garbled[0])} looks garbled.", "encoding", _OFFERED)
            reading.note("The text was read as Western. If it looks garbled, give its --encoding.")
        return table


def table_from_string(content: str, reading: Reading) -> Table:
    if not content or content.isspace():
        raise Refusal(f"{reading.name} is empty.")
    start = content[:20_000].replace("\0", "")
    if len(re.findall(r"[\x01-\x08\x0e-\x19\x1c-\x1f]", start)) >= 0.05 * len(start):
        raise Refusal(f"{reading.name} is a binary file of a kind that cannot be read. Export it as CSV.")
    for pattern, problem in _NOT_TABLES.items():
        if re.search(pattern, start, re.I | re.M):
            raise Refusal(f"{reading.name} {problem}.")
    return table_from_text(text_from(as_plain_rows(content), reading), reading)
