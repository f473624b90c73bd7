"""Remakes the gallery's sessions and the session schema: `python -m docs.make_examples [NAME…]`."""

import json
import sys
from pathlib import Path

from benchmarks.exploring import ROUTES, recordings
from mklgui.core.resources import resource
from mklgui.data import EXAMPLES, SYSTEM_PRESETS, join_recordings
from mklgui.dynamics import Embedding
from mklgui.experiments import (
    Experiment,
    Run,
    SeriesTask,
    Session,
    TableTask,
    default_experiment,
    run,
    save_session,
)
from mklgui.experiments.exploring.settings import Exploration
from mklgui.experiments.session import session_schema
from mklgui.experiments.studies.small_tables import nist_tables
from mklgui.kernels import PRESETS, Gaussian, GeneralizedChebyshev, Linear, ModifiedChebyshev, Polynomial
from mklgui.models.settings import MachineSettings


def with_kernels(experiment, *kernels):
    return experiment.replace(machine=experiment.machine.replace(kernels=kernels))


def lorenz():
    start = default_experiment()
    start = start.replace(
        data=start.data.origin.replace(length=4000).generate(), task=start.task.replace(steps=900)
    )
    return {"Kernel set": start, "Auto": start.replace(method="auto")}


def henon_kernels():
    start = Experiment.on(
        SYSTEM_PRESETS["Hénon"].replace(length=600).generate(),
        task=SeriesTask(columns=("x",), steps=40),
        embedding=Embedding(dimension=2),
        machine=MachineSettings(loss="squared", C=1e6),
    )
    return {
        "The paper's set": start,
        "Gaussian ladder": with_kernels(start, *PRESETS["Gaussian ladder"]),
        "Modified Chebyshev": with_kernels(start, ModifiedChebyshev()),
        "With a quadratic": with_kernels(start, Linear(), Gaussian(), Polynomial(degree=2)),
    }


def noisy_rossler():
    start = Experiment.on(SYSTEM_PRESETS["Rössler"].replace(length=1200, noise=0.02).generate())
    methods = {"Autoregression": "autoregression", "Neighbours": "neighbours", "Auto": "auto"}
    return {name: start.replace(method=method) for name, method in methods.items()}


def measured(title, steps):
    data = EXAMPLES[title]()
    start = Experiment.on(data, task=SeriesTask(columns=(data.preferred,), steps=steps))
    return {"Seasonal persistence": start.replace(method="seasonal"), "Auto": start.replace(method="auto")}


def small_table():
    data = next(table for table in nist_tables() if table.name == "MGH10")
    start = Experiment(data=data, task=TableTask(inputs=("x",), target="y"))
    kernels = Gaussian(), GeneralizedChebyshev(), GeneralizedChebyshev(kind=2), ModifiedChebyshev()
    return {kernel.describe(): with_kernels(start, kernel) for kernel in kernels}


def butterfly():
    data = SYSTEM_PRESETS["Lorenz"].replace(length=1500, noise=0.01).generate()
    return {"Auto": Experiment(data=data, task=SeriesTask(columns=data.names), method="auto")}


def learned_route():
    data = join_recordings(recordings("Logistic"), {"r": ROUTES["Logistic"][1]})
    task = SeriesTask(columns=("x",), inputs=("r",), future="hold", test_fraction=0)
    return {
        "Auto": Experiment(data=data.replace(name="Logistic at five values of r"), task=task, method="auto")
    }


EXPERIMENTS = {
    "lorenz": lorenz,
    "butterfly": butterfly,
    "route": dict,
    "learned-route": learned_route,
    "henon-kernels": henon_kernels,
    "noisy-rossler": noisy_rossler,
    "sunspots": lambda: measured("Yearly sunspots", 33),
    "co2": lambda: measured("Mauna Loa CO₂", None),
    "small-table": small_table,
}
LESSONS = {
    "butterfly": Exploration(
        lesson="Press Play. Hundreds of futures start too close to tell apart, until a pass near the middle "
        "sends some to each wing. On the left, even the true equations lose track. The model has averaged "
        "away most of the noise in its start, and that only delays the same end. Move Start, and try again."
    ),
    "route": Exploration(
        view="bifurcation",
        lesson_view="bifurcation",
        lesson="Click at r = 2.9, 3.2 and 3.5: the series rests, alternates, then repeats every four steps. "
        "Each doubling comes about 4.67 times sooner than the last, and past r = 3.57 the exponent turns "
        "positive. Scroll to zoom in on the gap near 3.84, where the whole picture starts again.",
    ),
    "learned-route": Exploration(
        view="bifurcation",
        lesson_view="bifurcation",
        lesson="This model was never told the equation. It saw five short recordings, marked as Measured, "
        "with r as a known input. All else in the diagram is its own free running. The logistic map's "
        "period truly doubles at 3, 3.449 and 3.544. Click to run the model at any r.",
    ),
}


def main():
    for file in sys.argv[1:] or EXPERIMENTS:
        runs = [
            Run(name=name, result=run(experiment), colour=colour)
            for colour, (name, experiment) in enumerate(EXPERIMENTS[file]().items())
        ]
        if runs:
            editor = runs[-1].result.experiment.replace(method="kernels")
            session = Session(experiment=editor, runs=runs, selected=(len(runs) - 1,))
        else:
            session = Session(
                experiment=Experiment.on(SYSTEM_PRESETS["Logistic"].replace(length=500).generate())
            )
        session = session.replace(exploration=LESSONS.get(file, Exploration()))
        save_session(session, resource("examples", f"{file}.json"))
        for each in runs:
            print(f"{file}, {each.name}: {each.result.summary}")
    schema = json.dumps(session_schema(), indent=1, ensure_ascii=False)
    Path(__file__).with_name("session.schema.json").write_text(f"{schema}\n", "utf-8")


if __name__ == "__main__":
    main()
