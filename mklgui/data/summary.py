"""The figures by which a user can check that a file was read as they meant."""

from typing import Any

import numpy as np

from mklgui.data.dataset import Dataset


def summarise(dataset: Dataset, column: str | None = None) -> dict[str, Any]:
    """`values` counts the places in the series; `first`, `last` and `mean` leave out the missing ones."""
    series = dataset.column(column or dataset.preferred)
    present = series.values[~np.isnan(series.values)]
    measured = len(present) > 0 and not series.categories
    start, end = dataset.time.labels([0, len(dataset) - 1]) if dataset.time.step_text else (None, None)
    with np.errstate(over="ignore"):
        mean = present.mean() if measured else 0.0
    return {
        "column": series.name,
        "values": len(dataset),
        "missing": len(dataset) - len(present),
        "first": float(present[0]) if measured else None,
        "last": float(present[-1]) if measured else None,
        "mean": float(mean if np.isfinite(mean) else (present / len(present)).sum()) if measured else None,
        "step": dataset.time.step_text,
        "start": start,
        "end": end,
        "unit": series.unit or None,
        "notes": list(dataset.notes),
    }
