"""The four regression tables of the Chebyshev review. In each, the last column is the target."""

import csv
from pathlib import Path

import numpy as np

from mklgui.core.errors import Refusal
from mklgui.core.resources import resource
from mklgui.data import Column, Dataset

SERVO_ROWS = 30
SERVO_SOURCE = (
    "servo.data, from the Servo data set of the UCI Machine Learning Repository (doi:10.24432/C5Q30F)"
)

_SERVO_COLUMNS = ("motor", "screw", "pgain", "vgain", "rise time")
_LINKAGES = {letter: number for number, letter in enumerate("ABCDE", 1)}
_MOST_SERVO_BYTES = 100_000


def nist_tables() -> list[Dataset]:
    tables = []
    for name in ("Longley", "Misra1c", "MGH10"):
        header, *rows = csv.reader(resource("data", f"{name.lower()}.csv").read_text("utf-8").splitlines())
        tables.append(_table(name, tuple(header), [list(map(float, row)) for row in rows]))
    return tables


def read_servo(path: str | Path) -> Dataset:
    """The rows that the paper uses. It counts four inputs, so the letters A to E become 1 to 5."""
    path = Path(path)
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            lines = [line for line in file.read(_MOST_SERVO_BYTES).splitlines() if line.strip()]
    except OSError as error:
        raise Refusal(f"Could not open {path}: {error.strerror}.", "servo") from error
    rows = []
    for number, line in enumerate(lines[:SERVO_ROWS], 1):
        try:
            motor, screw, pgain, vgain, time = (cell.strip() for cell in line.split(","))
            row = [_LINKAGES[motor], _LINKAGES[screw], int(pgain), int(vgain), float(time)]
            rows.append(np.asarray_chkfinite(row).tolist())
        except (KeyError, ValueError) as error:
            raise Refusal(
                f"Row {number} of {path.name} is not two letters from A to E and three numbers. "
                f"The study needs {SERVO_SOURCE}.",
                "servo",
            ) from error
    if len(rows) < SERVO_ROWS:
        raise Refusal(
            f"{path.name} has {len(rows)} rows. The study needs the first {SERVO_ROWS} of {SERVO_SOURCE}.",
            "servo",
        )
    return _table("Servo", _SERVO_COLUMNS, rows)


def _table(name: str, header: tuple[str, ...], rows: list[list[float]]) -> Dataset:
    columns = tuple(
        Column(name=title, values=values) for title, values in zip(header, np.transpose(rows), strict=True)
    )
    return Dataset(name=name, columns=columns, preferred=header[-1])
