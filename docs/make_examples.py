"""Remakes the gallery's sessions and the session schema: `python -m docs.make_examples`."""

import json
from pathlib import Path

from mklgui.core.resources import resource
from mklgui.data import EXAMPLES, SYSTEM_PRESETS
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


def main():
    gallery = {
        "lorenz": lorenz(),
        "henon-kernels": henon_kernels(),
        "noisy-rossler": noisy_rossler(),
        "sunspots": measured("Yearly sunspots", 33),
        "co2": measured("Mauna Loa CO₂", None),
        "small-table": small_table(),
    }
    resource("examples").mkdir(exist_ok=True)
    for file, experiments in gallery.items():
        runs = [
            Run(name=name, result=run(experiment), colour=colour)
            for colour, (name, experiment) in enumerate(experiments.items())
        ]
        editor = runs[-1].result.experiment.replace(method="kernels")
        session = Session(experiment=editor, runs=runs, selected=(len(runs) - 1,))
        save_session(session, resource("examples", f"{file}.json"))
        for each in runs:
            print(f"{file}, {each.name}: {each.result.summary}")
    schema = json.dumps(session_schema(), indent=1, ensure_ascii=False)
    Path(__file__).with_name("session.schema.json").write_text(f"{schema}\n", "utf-8")


if __name__ == "__main__":
    main()
