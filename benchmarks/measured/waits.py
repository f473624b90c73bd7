"""How soon Auto has a first model of each of the twelve, how good it is, and how long its use takes."""

import time
from functools import partial

from benchmarks.measured.__main__ import measure, measure_auto
from benchmarks.measured.auto import Auto
from benchmarks.measured.series import TWELVE
from benchmarks.scores import AutoScores, command_line
from benchmarks.tables import markdown_table, publish
from mklgui.core.monitor import Monitor


def first_model(name: str) -> dict[str, float]:
    """The search is stopped when it first has something to show, and that is scored as Auto is."""
    waits = []

    def stopped(task):
        monitor = Monitor(lambda progress: progress.partial and monitor.cancel())
        started = time.process_time()
        contender = Auto(task, monitor)
        waits.append(time.process_time() - started)
        return contender

    return measure(stopped, name) | {"wait": waits[0]}


def main() -> None:
    saved, rows, ratios = AutoScores("measured", command_line(__doc__).parse_args().results), [], []
    for name in TWELVE:
        final = saved.get(name, partial(measure_auto, name))
        first = saved.get(f"{name}, first", partial(first_model, name))
        ratios.append(first["crps"] / final["crps"])
        times = (f"{final[part]:.2f}" for part in ("update", "forecast"))
        rows.append([f"`{name}`", f"{first['wait']:.1f}", f"{ratios[-1]:.2f}", f"{final['fit']:.1f}", *times])
    header = ["Series", "First model", "Its CRPS ÷ final", "Whole search", "Update", "200 steps, with bands"]
    summary = f"The first model is within 15% of the final one on **{sum(r <= 1.15 for r in ratios)}** of 12."
    publish("measured-waits", f"{markdown_table(header, rows)}\n\n{summary}")


if __name__ == "__main__":
    main()
