"""A stand-in for a lab's rig, for the tutorial: a mass on a stiffening spring, pushed by a drive.

It writes monday.csv, with a random drive. Then it logs to tuesday.csv for two minutes, with a drive that
repeats. Halfway through, its damper starts to leak.
"""

import math
import random
import time
from collections.abc import Iterable, Iterator
from itertools import accumulate, cycle, islice
from pathlib import Path

HEADER = "t (s),drive (V),position (mm)\n"
CHANCE = random.Random(1)
STEP, SUBSTEPS = 0.5, 20


def rows(drives: Iterable[float], leaks_from: float = math.inf) -> Iterator[str]:
    position = speed = 0.0
    for row, drive in enumerate(drives):
        damping = 0.5 if row < leaks_from else 0.1
        for _ in range(SUBSTEPS):
            speed += STEP / SUBSTEPS * (drive - damping * speed - position - 0.3 * position**3)
            position += STEP / SUBSTEPS * speed
        yield f"{row * STEP},{drive:.4f},{position + CHANCE.gauss(0, 0.003):.4f}\n"


def random_drive(count: int) -> list[float]:
    return list(
        accumulate((CHANCE.gauss(0, 0.4) for _ in range(count)), lambda last, kick: 0.8 * last + kick)
    )


def main() -> None:
    with Path("monday.csv").open("x") as monday:
        monday.writelines([HEADER, *rows(random_drive(600))])
    tuesday = rows(cycle(random_drive(50)), leaks_from=440)
    with Path("tuesday.csv").open("x", buffering=1) as log:
        log.writelines([HEADER, *islice(tuesday, 200)])
        input("Wrote monday.csv and the start of tuesday.csv. Press Enter to start the rig. ")
        for line in islice(tuesday, 480):
            log.write(line)
            time.sleep(0.25)


if __name__ == "__main__":
    main()
