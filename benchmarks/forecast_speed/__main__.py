"""Times Auto and the window's other buttons beside release 0.2.0, each in a new process."""

import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean

import numpy as np

from benchmarks.released import released_code
from benchmarks.scores import ROOT, chosen, command_line, shared_file
from benchmarks.tables import markdown_table, publish
from mklgui.data import Simulation, systems

MEASURED = {1000: "honolulu_tide", 10_000: "santafe_b_breathing", 100_000: "silverbox"}
CLEAN = {1000: systems.Lorenz(), 10_000: systems.Chua(), 100_000: systems.Rossler()}
NOISY = {1000: systems.Chua(), 10_000: systems.Rossler(), 100_000: systems.Lorenz()}


def series(rows: int) -> dict[str, np.ndarray]:
    found = {
        f"{kinds[rows].label}{words}": Simulation(system=kinds[rows], length=rows, noise=noise).generate()
        for kinds, noise, words in ((CLEAN, 0, ""), (NOISY, 0.01, " with 1% noise"))
    }
    path = shared_file(f"measured/{MEASURED[rows]}.csv")
    measured = np.genfromtxt(path, delimiter=",", skip_header=1, usecols=0, max_rows=rows)
    return {name: data.columns[0].values for name, data in found.items()} | {f"`{path.stem}`": measured}


def timed(job: str, values: np.ndarray, code: Path, folder: Path) -> dict:
    np.save(folder / "values.npy", values)
    command = [sys.executable, Path(__file__).with_name("timed.py"), job, folder / "values.npy"]
    return json.loads(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(code)}))


def auto(released: Path) -> str:
    table, ratios = [], {rows: [] for rows in MEASURED}
    for rows in MEASURED:
        for name, values in series(rows).items():
            old, new = (timed("auto", values, code, released) for code in (released, ROOT))
            ratios[rows].append(new["whole"] / old["whole"])
            times = [f"{new[key]:.2f}" for key in ("first", "forecast", "update")]
            whole = f"{old['whole']:.1f}", f"{new['whole']:.1f}", f"**{ratios[rows][-1]:.2f}**"
            table.append([f"{name}, {len(values):,}", *whole, *times, f"{new['peak']:.0f}"])
    header = ["Series and length", "0.2.0", "Now", "Ratio", "First model", "200 steps", "Update", "Peak MB"]
    means = ", ".join(f"**{geometric_mean(each):.2f}** on {rows:,}" for rows, each in ratios.items())
    return f"{markdown_table(header, table)}\n\nThe ratios' geometric means are {means}."


def pieces(released: Path) -> str:
    shares = {name: timed("pieces", values, ROOT, released)["share"] for name, values in series(1000).items()}
    return markdown_table(list(shares), [[f"{share:.0%}" for share in shares.values()]])


def buttons(released: Path) -> str:
    table = []
    for rows in 1000, 10_000:
        values = (
            Simulation(system=systems.Rossler(c=10), length=rows, noise=0.01).generate().columns[0].values
        )
        old, new = (timed("buttons", values, code, released) for code in (released, ROOT))
        for job in "Run", "Tune", "Five baselines":
            table.append(
                [f"{job}, {rows:,}", f"{old[job]:.2f}", f"{new[job]:.2f}", f"**{new[job] / old[job]:.2f}**"]
            )
    return markdown_table(["Button and length", "0.2.0", "Now", "Ratio"], table)


PARTS = {"auto": auto, "pieces": pieces, "buttons": buttons}

if __name__ == "__main__":
    options = command_line(__doc__).parse_args()
    with released_code() as released:
        for part in chosen(options.names, {"all": PARTS}):
            publish(f"forecast-speed-{part}", PARTS[part](released))
