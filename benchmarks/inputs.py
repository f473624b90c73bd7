"""Scores Auto on systems with known inputs, and on short trials against one long recording."""

from functools import partial
from statistics import geometric_mean

import numpy as np

from benchmarks.forecasts.cases import TIMED
from benchmarks.forecasts.measure import free_runs, valid_time
from benchmarks.forecasts.series import DEVELOPED_ON, NOISES, TRAINING, observe, observed, orbit
from benchmarks.measured.auto import Auto, deciles_of
from benchmarks.measured.protocol import Task, rolling_deciles, score
from benchmarks.measured.series import load
from benchmarks.scores import AutoScores, chosen, command_line, shared_file
from benchmarks.tables import markdown_table, publish
from mklgui import Forecaster

WARM_UP = 50
"""The rows of a test record that a free run has as its history."""
TRIAL_LENGTH, TRIAL_SPACING = 50, 300
TRIAL_SYSTEMS = ("Lorenz 10, 28, 8/3", "Rössler", "Hénon")


def _columns(name: str) -> np.ndarray:
    return np.loadtxt(shared_file(f"measured/{name}.csv"), delimiter=",", skiprows=1, unpack=True)


def free_run_errors(name: str, training: slice, **tests: slice) -> dict:
    """The RMSE, in volts, of a run over each test record that is given only its inputs."""
    response, drive = _columns(name)
    forecaster = Forecaster().fit(response[training], inputs=drive[training])

    def error(y, u):
        known = {"history": y[:WARM_UP], "history_inputs": u[:WARM_UP], "inputs": u[WARM_UP:]}
        ahead = forecaster.forecast(len(y) - WARM_UP, **known)
        return float(np.sqrt(np.mean((ahead.mean - y[WARM_UP:]) ** 2)))

    return {test: error(response[rows], drive[rows]) for test, rows in tests.items()}


def silverbox(saved: AutoScores) -> str:
    tests = {"multisine": slice(105712, 127400), "arrow": slice(100, 40575)}
    errors = saved.get("silverbox", partial(free_run_errors, "silverbox", slice(40650, 105712), **tests))
    rows = [
        ["Multisine", f"**{1000 * errors['multisine']:.2f}**", "1.49 (GRU)"],
        ["Arrow, beyond the training range", f"**{1000 * errors['arrow']:.2f}**", "2.38"],
    ]
    return markdown_table(["Test", "Auto (mV)", "Best published baseline"], rows)


def tanks(saved: AutoScores) -> str:
    errors = saved.get(
        "tanks", partial(free_run_errors, "cascaded_tanks", slice(1024), test=slice(1024, 2048))
    )
    header = ["Auto (V)", "GRU", "Polynomial NARX", "Gaussian-process NARX"]
    return markdown_table(header, [[f"**{errors['test']:.3f}**", 0.396, 0.413, 0.622]])


class AutoWithInputs:
    """For a series so short that every history starts at its first row."""

    def __init__(self, inputs: np.ndarray, task: Task) -> None:
        self.inputs, self.horizon, self.seen = inputs, task.horizon, len(task.training)
        self.forecaster = Forecaster().fit(task.training, inputs=inputs[: self.seen])

    def learn(self, rows):
        self.forecaster.update(rows[self.seen :], inputs=self.inputs[self.seen : len(rows)])
        self.seen = len(rows)

    def deciles(self, histories):
        def ahead(history):
            past, future = np.split(self.inputs[: len(history) + self.horizon], [len(history)])
            return self.forecaster.forecast(self.horizon, history=history, history_inputs=past, inputs=future)

        return np.array([deciles_of(ahead(history)) for history in histories])


def river(saved: AutoScores) -> str:
    series, weather = load("iceland_river"), _columns("iceland_river")[1:].T

    def measure(method):
        return score(rolling_deciles(method, series), series)

    alone = saved.get("river alone", partial(measure, Auto))["crps"]
    told = saved.get("river with weather", partial(measure, partial(AutoWithInputs, weather)))["crps"]
    row = [f"{alone:.3f}", f"**{told:.3f}**", f"**{told / alone:.2f}**"]
    return markdown_table(["CRPS from the flow alone", "With known weather", "Ratio"], [row])


def trial_times(system: str, condition: str) -> dict:
    values, truth, exponent = observed(system, condition), orbit(system).values[:, 0], orbit(system).exponent
    # The trials come from further along the orbit than any value that is scored.
    later = observe(DEVELOPED_ON[system](transient=10_000).values[:, 0], NOISES[condition])
    trial, row = np.divmod(np.arange(TRAINING), TRIAL_LENGTH)
    fits = {
        "trials": Forecaster().fit(later[TRIAL_SPACING * trial + row], groups=trial),
        "unbroken": Forecaster().fit(values[:TRAINING]),
    }
    return {kind: valid_time(free_runs(fit), values, truth, exponent) for kind, fit in fits.items()}


def trials(saved: AutoScores) -> str:
    rows, ratios = [], []
    for system in TRIAL_SYSTEMS:
        for condition in TIMED:
            case = f"{system}, {condition}"
            times = saved.get(case, partial(trial_times, system, condition))
            ratios.append(times["trials"] / times["unbroken"])
            rows.append([case, f"{times['unbroken']:.1f}", f"**{times['trials']:.1f}**", f"{ratios[-1]:.2f}"])
    header = ["Series", "One recording of 1,000", "Twenty trials of 50", "Ratio"]
    return markdown_table(header, [*rows, ["All", "", "", f"**{geometric_mean(ratios):.2f}**"]])


PARTS = {"silverbox": silverbox, "tanks": tanks, "river": river, "trials": trials}

if __name__ == "__main__":
    options = command_line(__doc__).parse_args()
    for part in chosen(options.names, {"all": PARTS}):
        publish(f"inputs-{part}", PARTS[part](AutoScores("inputs", options.results)))
