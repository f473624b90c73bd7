"""Where the bundle starts."""

import multiprocessing
import os
import sys
from pathlib import Path

from mklgui.cli import main

if __name__ == "__main__":
    # A Windows program with no console has no streams, and a loky worker would die on finding so.
    for stream in "stdout", "stderr":
        if getattr(sys, stream) is None:
            setattr(sys, stream, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
    multiprocessing.freeze_support()
    main()
