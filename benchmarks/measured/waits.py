"""How soon Auto has a model of each of the twelve, how good it is, and how long its use takes."""

import time
from functools import partial
from threading import Event, Timer

from benchmarks.measured.__main__ import measure, measure_auto
from benchmarks.measured.auto import Auto
from benchmarks.measured.series import TWELVE
from benchmarks.scores import AutoScores, command_line
from benchmarks.tables import markdown_table, publish
from mklgui.core.monitor import Monitor

_STOP = 1.6
"""Seconds. Making a model of what has been found takes most of the rest of two."""


def early_model(name: str) -> dict[str, float]:
    """The search is stopped early, though not before it has a model, and that is scored as Auto is."""
    waits = []

    def stopped(task):
        found, started = Event(), time.perf_counter()
        monitor = Monitor(lambda progress: progress.partial and found.set())
        stopper = Timer(_STOP, lambda: found.wait() and monitor.cancel())
        stopper.start()
        contender = Auto(task, monitor)
        waits.append(time.perf_counter() - started)
        stopper.cancel()
        return contender

    return measure(stopped, name) | {"wait": waits[0]}


def main() -> None:
    saved, rows, good = AutoScores("measured", command_line(__doc__).parse_args().results), [], 0
    for name in TWELVE:
        final = saved.get(name, partial(measure_auto, name))
        first = saved.get(f"{name}, first", partial(early_model, name))
        ratio = first["crps"] / final["crps"]
        good += ratio <= 1.15 and first["wait"] <= 2
        times = (f"{final[part]:.2f}" for part in ("update", "forecast"))
        rows.append([f"`{name}`", f"{first['wait']:.1f}", f"{ratio:.2f}", f"{final['fit']:.1f}", *times])
    header = [
        "Series",
        "Stopped early",
        "Its CRPS ÷ final",
        "Whole search",
        "Update",
        "200 steps, with bands",
    ]
    summary = f"Within 2 s there is a model within 15% of the final one on **{good}** of 12."
    publish("measured-waits", f"{markdown_table(header, rows)}\n\n{summary}")


if __name__ == "__main__":
    main()
