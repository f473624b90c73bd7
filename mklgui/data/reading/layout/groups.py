"""Several series stacked in one column. One of them is read, or each is a recording."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.core.errors import Refusal
from mklgui.data.reading.cells import Kind
from mklgui.data.reading.record import Reading, listed, quoted
from mklgui.data.reading.table import Field, Table, whole_numbers
from mklgui.data.reading.time.times import Times
from mklgui.data.reading.words import GROUP_WORDS, words_of

Groups = dict[str, Integers]

_MOST_GROUPS = 1000
_FEWEST_ROWS = 3


def choose_groups(table: Table, times: Times | None, series: Field | None, reading: Reading) -> Groups:
    """The rows of each series to read, by its label. Nothing, where all the rows are one series."""
    wanted = reading.options.group.strip()
    if wanted == "none":
        return {}
    others = [each for each in table.without(times.columns if times else ()).fields if each is not series]
    found = _stacked_in_time(others, times.values) if times else _stacked_by_name(others, table)
    if "=" in wanted and (found is None or wanted not in found[1]):
        key = next((each for each in table.fields if each.name == wanted.partition("=")[0].strip()), None)
        found = _labelled([key]) if key else found
    if found is None:
        if wanted not in ("", "all"):
            raise Refusal(f"No stacked series were found. Name the column too, as in site={wanted}.", "group")
        return {}
    codes, labels = found
    reading.offers["group"] = (*labels, "all", "none")
    if not wanted:
        by = listed([part.partition("=")[0] for part in labels[0].split(",") if "=" in part])
        how = "each starts anew, as a table of its own" if by == "part" else f"{quoted(by)} tells them apart"
        raise reading.ask(f"The file stacks {len(labels)} series: {how}.", "group", reading.offers["group"])
    if wanted.rpartition("=")[2] == "all" and wanted not in labels:
        reading.note(f"Read {len(labels):,} recordings, from {labels[codes[0]]} to {labels[codes[-1]]}.")
        groups = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
        return {labels[codes[rows[0]]]: rows for rows in sorted(groups, key=lambda rows: rows[0])}
    matches = [i for i, label in enumerate(labels) if wanted in (label, label.partition("=")[2])]
    if not matches:
        raise Refusal(f"There is no group {quoted(wanted)}, only {listed(labels)}.", "group")
    rows = np.flatnonzero(codes == matches[0])
    reading.note(f"Read {labels[matches[0]]}, which is {len(rows):,} of the {len(table):,} rows.")
    reading.skipped.append(np.delete(table.lines, rows))
    return {labels[matches[0]]: rows}


def _stacked_in_time(fields: Sequence[Field], times: Floats) -> tuple[Integers, list[str]] | None:
    steps = np.diff(times)
    if not np.any(steps <= 0) or not np.any(steps >= 0):
        return None
    moments = np.unique(times, return_inverse=True)[1]
    repeats = len(times) - 1 - moments.max()
    restarts = np.flatnonzero(steps * np.sign(np.nanmedian(steps)) < 0) + 1
    keys = [each for each in fields if _could_label(each)]
    keys.sort(key=lambda each: (not GROUP_WORDS.intersection(words_of(each.name)), each.numeric))
    for chosen in (*combinations(keys[:12], 1), *combinations(keys[:5], 2)):
        codes, labels = _labelled(chosen)
        if not 1 < len(labels) <= min(_MOST_GROUPS, len(times) / _FEWEST_ROWS):
            continue
        if repeats > 0.1 * len(times):
            pairs = np.sort(codes * len(times) + moments)
            if np.count_nonzero(np.diff(pairs) == 0) <= 0.02 * repeats:
                return codes, labels
        else:
            changes = np.flatnonzero(np.diff(codes)) + 1
            if len(restarts) and len(changes) == len(labels) - 1 and np.isin(restarts, changes).all():
                return codes, labels
    return _parts(restarts, len(times)) if repeats > 0.25 * len(times) else None


def _parts(starts: Integers, rows: int) -> tuple[Integers, list[str]] | None:
    if not 0 < len(starts) < min(_MOST_GROUPS, rows / _FEWEST_ROWS):
        return None
    labels = [f"part={n + 1}" for n in range(len(starts) + 1)]
    return np.searchsorted(starts, np.arange(rows), side="right"), labels


def _stacked_by_name(fields: Sequence[Field], table: Table) -> tuple[Integers, list[str]] | None:
    """With no times to go by, only a heading such as "site", or text between the rows, shows a stack."""
    for each in fields:
        if GROUP_WORDS.intersection(words_of(each.name)[:1]) and len(table.fields) > 1 and _could_label(each):
            return _labelled([each])
    return _parts(np.setdiff1d(np.searchsorted(table.lines, table.breaks), [0, len(table)]), len(table))


def _could_label(column: Field) -> bool:
    if column.kind is Kind.DATE or (column.numeric and not whole_numbers(column.present())):
        return False
    if len(set(column.cells[:5000].tolist())) > _MOST_GROUPS:
        return False
    return 1 < len(column.levels()[1]) <= len(column.cells) / _FEWEST_ROWS


def _labelled(keys: Sequence[Field]) -> tuple[Integers, list[str]]:
    """Each row's group, and the groups' labels, such as "site=North"."""
    levels = [key.levels() for key in keys]
    combined = np.ravel_multi_index([codes for codes, _ in levels], [len(names) for _, names in levels])
    _, firsts, groups = np.unique(combined, return_index=True, return_inverse=True)
    labels = [
        ",".join(f"{key.name}={names[codes[row]]}" for key, (codes, names) in zip(keys, levels, strict=True))
        for row in firsts
    ]
    return groups, labels
