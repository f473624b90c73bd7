"""Run with any of the part names below to choose parts, and with --record to fill the manual's tables."""

import sys
from functools import cache
from statistics import geometric_mean

import numpy as np

from benchmarks.forecasts.measure import HISTORY, ORIGINS, around, valid_time
from benchmarks.forecasts.peer_scores import peer_times
from benchmarks.forecasts.series import DEVELOPED_ON, TRAINING, UNSEEN, built_in, laser, observe, orbit
from benchmarks.tables import markdown_table, publish
from mklgui.data import systems
from mklgui.forecasting import Forecaster

NOISE = 0.01


@cache
def fitted(series: str, noise: float) -> Forecaster:
    print(f"{series}, noise {noise:g}", file=sys.stderr, flush=True)
    return Forecaster().fit(observe(orbit(series).values[:, 0], noise)[:TRAINING])


def free_runs(forecaster: Forecaster):
    def run(histories, steps):
        shape = (len(histories), -1, *histories.shape[2:])
        return forecaster.model_.run(np.atleast_3d(histories), steps).reshape(shape)

    return run


def coverage(series: str) -> float:
    """The share of later observed values inside the 90% band, up to 8 Lyapunov times ahead."""
    observed, steps = observe(orbit(series).values[:, 0], NOISE), round(8 / orbit(series).exponent)
    forecaster = fitted(series, NOISE)
    paths = free_runs(forecaster)(around(observed, ORIGINS, -HISTORY, 0), steps)
    lower, upper = np.stack([forecaster.model_.errors.band(path) for path in paths], axis=1)
    actual = around(observed, ORIGINS, 0, steps)
    return float(np.mean((lower <= actual) & (actual <= upper)))


def compare(name: str, collection: dict, noise: float) -> None:
    rows, over_peer, over_ridge, covered = [], [], [], []
    for series in collection:
        truth, exponent = orbit(series).values[:, 0], orbit(series).exponent
        ours = valid_time(free_runs(fitted(series, noise)), observe(truth, noise), truth, exponent)
        times = peer_times(series, noise)
        ridge = times.pop("Kernel ridge")
        over_peer.append(ours / max(times.values()))
        over_ridge.append(ours / ridge)
        row = [series, *(f"{time:.1f}" for time in (*times.values(), ridge)), f"**{ours:.1f}**"]
        row += [f"{over_peer[-1]:.2f}", f"{over_ridge[-1]:.2f}"]
        if noise:
            covered.append(coverage(series))
            row.append(f"{covered[-1]:.0%}")
        rows.append(row)
    header = ["Series", *times, "Kernel ridge", "Auto", "÷ best peer", "÷ kernel ridge"]
    means = [f"**{geometric_mean(ratios):.2f}**" for ratios in (over_peer, over_ridge)]
    last = ["All", *[""] * (len(times) + 2), *means]
    if noise:
        header.append("In the 90% band")
        last.append(f"**{np.mean(covered):.1%}**")
    publish(name, markdown_table(header, [*rows, last]))


def whole_lorenz() -> None:
    lorenz = built_in(systems.Lorenz(), 1 / 32)
    radius = np.sqrt(lorenz.values.var(axis=0).sum())
    forecaster = Forecaster().fit(lorenz.values[:1024])
    time = valid_time(free_runs(forecaster), lorenz.values, lorenz.values, lorenz.exponent, radius / 2)
    rows = [[f"**{time:.1f}**", forecaster.model_.description]]
    publish("forecasts-lorenz", markdown_table(["Valid time", "Auto's choice"], rows))


def santa_fe() -> None:
    values = laser()
    forecaster = Forecaster().fit(values[:TRAINING])
    origins = np.append(TRAINING, np.linspace(TRAINING + 200, len(values) - 100, 20).astype(int))
    actual = around(values, origins, 0, 100)
    predicted = free_runs(forecaster)(around(values, origins, -HISTORY, 0), 100)
    first, *later = np.mean((predicted - actual) ** 2, axis=1) / actual.var(axis=1)
    header = ["The competition's 100 values", "Median of 20 later origins", "Worst of them"]
    rows = [[f"**{first:.3f}**", f"**{np.median(later):.3f}**", f"{max(later):.2f}"]]
    publish("forecasts-laser", markdown_table(header, rows))


PARTS = {
    "lorenz": whole_lorenz,
    "laser": santa_fe,
    "clean": lambda: compare("forecasts-clean", DEVELOPED_ON, 0.0),
    "noisy": lambda: compare("forecasts-noisy", DEVELOPED_ON, NOISE),
    "unseen-clean": lambda: compare("forecasts-unseen-clean", UNSEEN, 0.0),
    "unseen-noisy": lambda: compare("forecasts-unseen-noisy", UNSEEN, NOISE),
}

if __name__ == "__main__":
    chosen = [word for word in sys.argv[1:] if word != "--record"] or list(PARTS)
    if unknown := set(chosen) - set(PARTS):
        sys.exit(f"Unknown part {min(unknown)}. Choose from {', '.join(PARTS)}.")
    for part in chosen:
        PARTS[part]()
