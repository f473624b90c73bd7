"""Several recordings of one system as one dataset."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import accumulate

import numpy as np

from mklgui.core.errors import Refusal
from mklgui.data.dataset import Column, Dataset
from mklgui.data.time_axis import same_step


def join_recordings(
    datasets: Sequence[Dataset], constants: Mapping[str, Sequence[float]] | None = None
) -> Dataset:
    """The datasets end to end. `constants` gives new columns, each with one value for each recording."""
    if not datasets:
        raise Refusal("There are no recordings to join.")
    first, last = datasets[0], datasets[-1]
    for other in datasets[1:]:
        _check_alike(first, other)
    offsets = [0, *accumulate(map(len, datasets[:-1]))]
    starts = [offset + start for offset, each in zip(offsets, datasets, strict=True) for start in each.starts]
    joined = first
    if len(datasets) > 1:
        joined = Dataset(
            name=f"{first.name} and {len(datasets) - 1} more",
            columns=tuple(Column.joined([each.column(name) for each in datasets]) for name in first.names),
            preferred=first.preferred,
            inputs=first.inputs,
            time=last.time.sliced(-offsets[-1]),
            starts=tuple(starts),
            recordings=tuple(name for each in datasets for name in _recording_names(each)),
            notes=tuple(f"{each.name}: {note}" for each in datasets for note in each.notes),
        )
    added = [_constant(joined, name, values) for name, values in (constants or {}).items()]
    return joined.replace(columns=(*joined.columns, *added), inputs=(*joined.inputs, *(constants or ())))


def constants_from(text: str) -> dict[str, list[float]]:
    """From such as "voltage=1.5;2;load=10;20"."""
    constants: dict[str, list[float]] = {}
    for item in filter(str.strip, text.split(";")):
        name, _, number = (part.strip() for part in item.rpartition("="))
        if name:
            constants[name] = []
        if not constants or not re.fullmatch(r"[-+]?(\d+([.,]\d*)?|\.\d+)(e[-+]?\d+)?", number, re.I):
            raise Refusal(f"{item!r} does not fit the form voltage=1.5;2;2.5.", "constants")
        next(reversed(constants.values())).append(float(number.replace(",", ".")))
    return constants


def _recording_names(dataset: Dataset) -> list[str]:
    return [f"{dataset.name}, {name}" for name in dataset.recordings] or [dataset.name]


def _check_alike(first: Dataset, other: Dataset) -> None:
    if set(first.names) != set(other.names):
        raise Refusal(
            f"Recordings need the same columns, but {first.name} has {', '.join(first.names)}, "
            f"and {other.name} has {', '.join(other.names)}."
        )
    if not same_step(first.time, other.time):
        steps = [each.time.step_text or "not given" for each in (first, other)]
        raise Refusal(
            f"Recordings need the same step, but that of {first.name} is {steps[0]}, "
            f"and that of {other.name} is {steps[1]}. Resample them to one step.",
            "step",
        )


def _constant(dataset: Dataset, name: str, values: Sequence[float]) -> Column:
    if name in dataset.names:
        raise Refusal(f"There is already a column named {name!r}. Rename the constant.", "constants")
    if len(values) != len(dataset.starts) or not all(map(math.isfinite, values)):
        raise Refusal(
            f"The constant {name!r} needs one number for each recording, which makes {len(dataset.starts)}.",
            "constants",
        )
    return Column(name=name, values=np.repeat(values, list(map(len, dataset.spans))))
