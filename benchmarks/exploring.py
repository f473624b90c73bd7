"""How right a model's bifurcation diagram is, and how quick typed equations and diagrams are.

Name `doublings` or `speed` to run only that part.
"""

import sys
import time

import numpy as np

from benchmarks.tables import markdown_table, publish
from mklgui import Forecaster
from mklgui.core.monitor import Monitor
from mklgui.data import SYSTEM_PRESETS, Equations, Simulation
from mklgui.dynamics.stepping import bifurcation_diagram, system_stepper

ROUTES = {
    "Logistic": ("r", (2.8, 3.1, 3.4, 3.7, 3.9), 200, (3.0, 1 + 6**0.5)),
    "Rössler": ("c", (2.5, 3.3, 4.1, 4.9, 5.7), 600, (2.832, 3.837)),
}
"""The parameter, its five values, each recording's length, and the first two doublings."""


def recordings(title, noise=0.0):
    """Each runs from the system's usual start, so its transient is included."""
    name, values, length, _ = ROUTES[title]
    preset = SYSTEM_PRESETS[title].replace(length=length, transient=0, noise=noise)
    return [
        preset.replace(system=preset.system.with_parameters(**{name: value}), seed=seed).generate()
        for seed, value in enumerate(values)
    ]


def doublings():
    rows = []
    for title, (name, values, length, truths) in ROUTES.items():
        for noise in 0, 0.01:
            series = np.concatenate([each.matrix(each.names) for each in recordings(title, noise)])
            control = np.repeat(values, length)
            model = Forecaster().fit(series, inputs=control, groups=control)
            started = time.process_time()
            found = bifurcation_diagram(model.stepper(control=0), min(values), max(values)).doublings
            places = {period: value for value, period in found}
            cells = [
                f"{places[period]:.3f} ({places[period] / truth - 1:+.1%})" if period in places else "None"
                for period, truth in zip((2, 4), truths, strict=True)
            ]
            seconds = f"{time.process_time() - started:.1f} s"
            rows.append([f"{title}, {name}", f"{noise:.0%}", *cells, model.model_.description, seconds])
    header = ["System", "Noise", "First doubling", "Second", "Auto's model", "Diagram"]
    publish("exploring-doublings", markdown_table(header, rows))


def seconds(work):
    started = time.process_time()
    work()
    return time.process_time() - started


def diagram_times(simulation, name):
    moments = [time.process_time()]
    monitor = Monitor(lambda progress: progress.partial and moments.append(time.process_time()))
    bifurcation_diagram(system_stepper(simulation, name), *simulation.system.controls[name], monitor=monitor)
    return f"{moments[1] - moments[0]:.2f} s", f"{time.process_time() - moments[0]:.2f} s"


def speed():
    built_in = Simulation(length=20_000)
    typed = built_in.replace(system=Equations(text=built_in.system.as_text()))
    ratio = min(seconds(typed.generate) for _ in range(3)) / min(seconds(built_in.generate) for _ in range(3))
    gap = np.abs(typed.generate().matrix("xyz") - built_in.generate().matrix("xyz")).max()
    rows = []
    for title, preset in {**SYSTEM_PRESETS, "Lorenz, typed": Simulation(system=Equations())}.items():
        if "Zhang" not in title and "30" not in title:
            name = preset.system.main_control or next(iter(preset.system.controls))
            rows.append([title, name, *diagram_times(preset, name)])
    table = markdown_table(["System", "Varying", "First picture", "Done"], rows)
    publish(
        "exploring-speed",
        f"Over 20,000 samples, a typed Lorenz system differs from the built-in one by {gap:g}, and takes "
        f"{ratio:.2f} times as long.\n\n{table}",
    )


if __name__ == "__main__":
    parts = (doublings, speed)
    for part in [part for part in parts if part.__name__ in sys.argv] or parts:
        part()
