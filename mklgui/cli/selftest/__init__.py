"""`mklgui selftest`."""

import tempfile
from pathlib import Path
from time import perf_counter

import typer

from mklgui.cli.output import JsonFlag, print_json
from mklgui.cli.selftest.checks import CHECKS


def selftest(json: JsonFlag = False) -> None:
    """Check this installation: the solvers, parallel work, reading, sessions, exports and the window."""
    reports = []
    with tempfile.TemporaryDirectory(prefix="mklgui é 数 ") as folder:
        for name, check in CHECKS.items():
            began, problem = perf_counter(), None
            try:
                check(Path(folder))
            except Exception as error:
                problem = f"{type(error).__name__}: {error}"
            reports.append({"check": name, "problem": problem, "seconds": perf_counter() - began})
            if not json:
                print(f"FAILED  {name}. {problem}" if problem else f"ok      {name}", flush=True)
    if json:
        print_json({"checks": reports})
    raise typer.Exit(int(any(report["problem"] for report in reports)))
