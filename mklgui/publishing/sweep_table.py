"""A sweep as a table, with a row for each finished run."""

from mklgui.experiments.sweep import SweepResult
from mklgui.publishing.table import Table


def sweep_table(result: SweepResult) -> Table:
    header, rows = result.table()
    return Table(
        "Sweep", header, rows, minor=frozenset(key for key in header if key.startswith("persistence"))
    )
