"""Every score of Auto or a peer on one series in one condition, from one fit."""

import numpy as np

from benchmarks.forecasts.clouds import CLOUD_ORIGINS, cloud_scores, rough_crps
from benchmarks.forecasts.measure import FIRST_RUN, HISTORY, free_runs, valid_time
from benchmarks.forecasts.series import TRAINING, built_in, laser, observed, orbit
from benchmarks.measured.auto import Auto
from benchmarks.measured.protocol import around
from benchmarks.measured.quick_peers import QUICK_PEERS
from mklgui import Forecaster
from mklgui.data import systems

TIMED = ("clean", "noisy")
"""The conditions that are scored by valid time."""
ROUGH = ("noise-5", "noise-20", "kicked")
"""Those that are scored by CRPS."""
TIMED_PEERS = ("Simplex", "S-map", "Echo state", "NVAR", "SVR", "Parroting", "Kernel ridge")


def peers_for(condition: str) -> tuple[str, ...]:
    return TIMED_PEERS if condition in TIMED else tuple(QUICK_PEERS)


def score_peer(peer: str, series: str, condition: str) -> float:
    values, truth, exponent = observed(series, condition), orbit(series).values[:, 0], orbit(series).exponent
    if condition in ROUGH:
        return rough_crps(QUICK_PEERS[peer], values, exponent)
    # Scoring Auto does not need the peers' libraries.
    from benchmarks.forecasts.peers import tuned

    return valid_time(tuned(peer, values[:TRAINING], exponent), values, truth, exponent)


def score_auto(series: str, condition: str) -> dict:
    values, truth, exponent = observed(series, condition), orbit(series).values[:, 0], orbit(series).exponent
    if condition in ROUGH:
        return {"crps": rough_crps(Auto, values, exponent)}
    forecaster = Forecaster().fit(values[:TRAINING])
    scores = {"time": valid_time(free_runs(forecaster), values, truth, exponent)}
    if condition == "noisy":
        histories = around(values, CLOUD_ORIGINS, -HISTORY, 0)
        forecasts = [forecaster.forecast(round(FIRST_RUN / exponent), history) for history in histories]
        scores |= cloud_scores(forecasts, values, truth)
    return scores


def whole_lorenz() -> dict:
    lorenz = built_in(systems.Lorenz(), 1 / 32)
    radius = np.sqrt(lorenz.values.var(axis=0).sum())
    run = free_runs(Forecaster().fit(lorenz.values[:1024]))
    return {"time": valid_time(run, lorenz.values, lorenz.values, lorenz.exponent, radius / 2)}


def santa_fe() -> dict:
    values = laser()
    origins = np.append(TRAINING, np.linspace(TRAINING + 200, len(values) - 100, 20).astype(int))
    actual = around(values, origins, 0, 100)
    predicted = free_runs(Forecaster().fit(values[:TRAINING]))(around(values, origins, -HISTORY, 0), 100)
    first, *later = (np.mean((predicted - actual) ** 2, axis=1) / actual.var(axis=1)).tolist()
    return {"first": first, "median": float(np.median(later)), "worst": max(later)}
