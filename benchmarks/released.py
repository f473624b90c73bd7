"""Runs a benchmark's code on release 0.2.0, so that one run compares both on the same machine."""

import json
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.scores import ROOT

RELEASED = "c80d447"


@contextmanager
def released_code() -> Iterator[Path]:
    """A temporary folder that holds the release's `mklgui` package."""
    with tempfile.TemporaryDirectory() as folder:
        packed = Path(folder, "code.tar")
        subprocess.run(["git", "archive", "--output", packed, RELEASED, "mklgui"], cwd=ROOT, check=True)
        with tarfile.open(packed) as archive:
            archive.extractall(folder, filter="data")
        yield Path(folder)


def call_with(code: Path, module: str, function: str, *arguments):
    """Call one of this checkout's benchmark functions in a new process, with the `mklgui` in `code`."""
    program = f"import json, {module} as module; print(json.dumps(module.{function}(*{arguments!a})))"
    # Python looks in the working folder before PYTHONPATH.
    output = subprocess.check_output(
        [sys.executable, "-c", program], cwd=code, env=os.environ | {"PYTHONPATH": str(ROOT)}
    )
    return json.loads(output)
