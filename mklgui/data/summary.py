"""The figures by which a user can check that a file was read as they meant."""

from typing import Any

import numpy as np

from mklgui.data.dataset import Dataset


def summarise(dataset: Dataset, column: str | None = None) -> dict[str, Any]:
    """`values` counts the places in the series; `first`, `last` and `mean` leave out the missing ones.

    `future` counts the rows after those, which give only other columns. `start` and `end` are the times of
    the last recording.
    """
    series = dataset.column(column or dataset.preferred)
    present = series.values[~np.isnan(series.values)]
    measured = len(present) > 0 and not series.categories
    rows = dataset.observed_rows(series.name)
    start, end = (
        dataset.time.labels([dataset.starts[-1], rows - 1]) if dataset.time.step_text else (None, None)
    )
    with np.errstate(over="ignore"):
        mean = present.mean() if measured else 0.0
    return {
        "column": series.name,
        "values": rows,
        "missing": rows - len(present),
        "future": len(dataset) - rows or None,
        "recordings": len(dataset.starts) if len(dataset.starts) > 1 else None,
        "first": float(present[0]) if measured else None,
        "last": float(present[-1]) if measured else None,
        "mean": float(mean if np.isfinite(mean) else (present / len(present)).sum()) if measured else None,
        "step": dataset.time.step_text,
        "start": start,
        "end": end,
        "unit": series.unit or None,
        "notes": list(dataset.notes),
    }
