"""Where the bundle starts."""

import multiprocessing

from mklgui.cli import main

if __name__ == "__main__":
    multiprocessing.freeze_support()
    main()
