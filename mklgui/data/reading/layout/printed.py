"""Numbers as programs print them: arrays, fields of fixed width, and readings that each carry a label."""

import re
from dataclasses import replace

from mklgui.data.reading.table import Table

_R_POSITION = re.compile(r"^ *\[\d+\] ", re.M)
_LABEL = re.compile(r"(?:^|[,;\t ]+)([^\W\d]\w{0,40}[:=]) ?(?=[-+.\d]|nan)", re.M)
_LABELLED_LINE = re.compile(
    r"^(?:[\d:.]+ -> )?(?:[^\W\d]\w{0,40}[:=] ?[-+.\d]+(?:[,;\t ]+|(?=\r?$)))+\r?$", re.M
)
_RUN_TOGETHER = re.compile(r"-(?<=\d-)(?=\d*\.\d)")
_VECTOR = re.compile(r"(?<![^\s,;])[(\[]([-+.\deE]+(?:,? +[-+.\deE]+)+)[)\]]")
_JUDGED = 5000


def as_plain_rows(content: str) -> str:
    """Other text is returned as it is."""
    if content[:100].lstrip().startswith("[1] ") and not re.search(r"^ *\[2\] ", content[:_JUDGED], re.M):
        return "\n".join(_R_POSITION.sub("", content).split())
    end = content[-_JUDGED:]
    if len(_LABELLED_LINE.findall(end)) > 0.8 * max(end.count("\n"), 3):
        return _LABEL.sub(r" \1 ", content)
    if _has_fixed_widths(end):
        # A minus sign that fills its field leaves no space before it, as in 23.4-0.4.
        return _RUN_TOGETHER.sub(" -", content)
    if len(_VECTOR.findall(end)) >= max(end.count("\n") - 5, 3) and "[[" not in content[:100]:
        return _VECTOR.sub(r"\1", content)
    return _without_brackets(content)


def _has_fixed_widths(text: str) -> bool:
    """Ranges such as 1.5-2.5 would be joined alike on every line, and full fields only on some."""
    lines = [line for line in text.strip().splitlines()[1:] if re.fullmatch(r"[-+. \d]+", line)]
    joins = {len(_RUN_TOGETHER.findall(line)) for line in lines}
    return len(set(map(len, lines))) == 1 and 0 in joins


def _without_brackets(content: str) -> str:
    """The rows of an array as Python or MATLAB prints it."""
    opening = re.match(r"\s*(?:\w+ *= *)?(?:array\()?\[[\[\s]*(?=[-+.\d])", content)
    if not opening or not content[-20:].rstrip("); \r\n").endswith("]"):
        return content
    inside = content[opening.end() :].rstrip("]); \r\n")
    return re.sub(r",\s*\n", ",", re.sub(r"\][,\s]*\[|;", "\n", inside))


def named_by_labels(table: Table) -> Table:
    """A column that only ever says "speed:" or "speed=" is the name of the column after it."""
    fields = list(table.fields)
    for label, values in zip(table.fields, table.fields[1:], strict=False):
        if label.numeric or values.named or not values.numeric or not len(table):
            continue
        name = label.cells[0][:-1]
        is_label = label.cells[0].endswith((":", "=")) and (label.cells == label.cells[0]).all()
        if is_label and name and all(each.name != name for each in fields):
            fields[fields.index(values)] = replace(values, name=name)
            fields.remove(label)
    return replace(table, fields=fields)
