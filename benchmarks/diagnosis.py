"""How right and how quick the diagnosis is. Name `exponents`, `verdicts` or `speed` to run only that part."""

import sys
import time
from collections import Counter

import numpy as np
from scipy.signal import butter, lfilter

from benchmarks.tables import markdown_table, publish
from mklgui.core.monitor import Monitor
from mklgui.data import SYSTEM_PRESETS, Simulation
from mklgui.dynamics import diagnose

VERDICTS = ("chaotic", "periodic", "stochastic", "inconclusive")
STARTS = 3
EXPONENT_CASES = [
    *[(title, None, "x", 0) for title in ("Lorenz", "Lorenz (Zhang and Hu)", "Rössler", "Hénon", "Logistic")],
    ("Lorenz", None, "z", 0),
    ("Lorenz", 0.01, "x", 0),
    ("Lorenz (Zhang and Hu)", 0.01, "x", 0),
    ("Rössler", None, "z", 0),
    ("Rössler", 0.1, "x", 0),
    *[(title, None, "x", 0) for title in ("Ikeda", "Chua", "Mackey-Glass, τ = 17", "Mackey-Glass, τ = 30")],
    *[(title, None, "x", 0.01) for title in ("Lorenz", "Rössler", "Hénon")],
]


def started(title, seed, **changes):
    """A preset, from a slightly different start for each seed."""
    preset = SYSTEM_PRESETS[title]
    system = preset.system.replace(x0=preset.system.x0 + 0.013 * seed)
    return preset.replace(system=system, seed=seed, **changes).generate()


def exponents():
    rows = []
    for title, step, coordinate, noise in EXPONENT_CASES:
        step, errors = step or SYSTEM_PRESETS[title].sampling_step, []
        for seed in range(STARTS):
            dataset = started(title, seed, length=10_000, step=step, noise=noise)
            found = diagnose(dataset.column(coordinate).values).lyapunov_per_step
            errors.append(f"{found / dataset.lyapunov_per_step - 1:+.1%}" if found else "none found")
        published = f"{dataset.lyapunov_per_step / step:.3g}"
        rows.append([title, coordinate, f"{step:g}", f"{noise:.0%}", published, ", ".join(errors)])
    header = ["System", "Coordinate", "Step", "Noise", "Published", "Error from each start"]
    publish("diagnosis-exponents", markdown_table(header, rows))


def tones(random, length, count):
    periods = np.exp(random.uniform(np.log(5), np.log(length / 15), count))
    phases = 2 * np.pi * (np.arange(length)[:, None] / periods + random.random(count))
    return np.sin(phases) @ random.uniform(0.3, 1, count)


def resonant(random, length):
    radius, angle = random.uniform(0.8, 0.995), random.uniform(0.1, 1.5)
    return lfilter([1], [1, -2 * radius * np.cos(angle), radius**2], random.normal(size=length))


NOT_CHAOS = {
    "Sine": lambda random, n: tones(random, n, 1),
    "Torus, 2 or 3 frequencies": lambda random, n: tones(random, n, random.integers(2, 4)),
    "Distorted torus": lambda random, n: np.exp(tones(random, n, 1)) * np.tanh(2 * tones(random, n, 1)),
    "AR(1) noise": lambda random, n: lfilter([1], [1, -random.uniform(0, 0.99)], random.normal(size=n)),
    "AR(2) noise": resonant,
    "Cubed AR(2) noise": lambda random, n: resonant(random, n) ** 3,
    "Low-pass noise": lambda random, n: lfilter(*butter(4, random.uniform(0.04, 0.4)), random.normal(size=n)),
    "Random walk": lambda random, n: random.normal(size=n).cumsum(),
}


def verdicts():
    def row(name, series):
        found = Counter(diagnose(values).verdict for values in series)
        return [name, found.total(), *(found[verdict] for verdict in VERDICTS)]

    def drawn(make, seed):
        random = np.random.default_rng(seed)
        values = make(random, random.choice([500, 1000, 3000, 10_000]))
        return values + random.choice([0, 0, 0.01, 0.1]) * values.std() * random.normal(size=len(values))

    rows = [
        row(name, (drawn(make, [kind, seed]) for seed in range(20)))
        for kind, (name, make) in enumerate(NOT_CHAOS.items())
    ]
    for noise in (0, 0.01, 0.05):
        datasets = (started(title, seed, noise=noise) for title in SYSTEM_PRESETS for seed in range(STARTS))
        rows.append(row(f"Built-in systems, {noise:.0%} noise", (d.column("x").values for d in datasets)))
    publish("diagnosis-verdicts", markdown_table(["Series", "Count", *map(str.title, VERDICTS)], rows))


class Stopwatch(Monitor):
    """Notes each moment at which the work could have been cancelled."""

    def __init__(self):
        super().__init__()
        self.moments = [time.perf_counter()]

    def check(self):
        self.moments.append(time.perf_counter())


def speed():
    lorenz = Simulation(length=1_000_000, noise=0.01).generate().column("x").values
    noise = np.random.default_rng(0).normal(size=len(lorenz))
    rows = []
    for length in (10_000, 100_000, 1_000_000):
        for name, values in (("Lorenz, 1% noise", lorenz), ("White noise", noise)):
            watch = Stopwatch()
            diagnose(values[:length], watch)
            watch.check()
            waits = np.diff(watch.moments)
            rows.append([name, f"{length:,}", f"{waits.sum():.2f} s", f"{waits.max():.2f} s"])
    header = ["Series", "Points", "Time", "Longest wait for Cancel"]
    publish("diagnosis-speed", markdown_table(header, rows))


if __name__ == "__main__":
    parts = (exponents, verdicts, speed)
    for part in [part for part in parts if part.__name__ in sys.argv] or parts:
        part()
