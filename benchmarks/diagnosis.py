"""How right and how quick the diagnosis is.

Name `exponents`, `verdicts`, `dysts` or `speed` to run only that part.
"""

import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.signal import butter, lfilter

from benchmarks.tables import markdown_table, publish
from mklgui.core.monitor import Monitor
from mklgui.data import SYSTEM_PRESETS, Equations, Simulation
from mklgui.dynamics import diagnose, lyapunov_spectrum
from mklgui.dynamics.stepping import system_stepper
from mklgui.dynamics.stepping.tangents import Tangents

VERDICTS = ("chaotic", "periodic", "stochastic", "inconclusive")
STARTS, LENGTH = 2, 2000
TOLERANCES = {0: 0.05, 0.02: 0.12}
DYSTS = Path(__file__).parents[2] / "shared/data/dysts/fine.csv"


def typed(text, step=None):
    return Simulation(system=Equations(text=text), step=step)


DEVELOPED = {
    title: SYSTEM_PRESETS[title] for title in ("Lorenz", "Rössler", "Hénon", "Ikeda", "Mackey-Glass, τ = 17")
}
ALSO_DEVELOPED = {
    "Chua": SYSTEM_PRESETS["Chua"],
    "Halvorsen": typed(
        "x' = -a*x - 4*y - 4*z - y^2; y' = -a*y - 4*z - 4*x - z^2; z' = -a*z - 4*x - 4*y - x^2;"
        "a = 1.27; x(0) = -5",
        0.08,
    ),
    "Rucklidge": typed("x' = -2*x + 6.7*y - y*z; y' = x; z' = y^2 - z; x(0) = 1; z(0) = 4.5", 0.25),
    "Tinkerbell": typed("x <- x^2 - y^2 + 0.9*x - 0.6*y; y <- 2*x*y + 2*x + 0.5*y; y(0) = 0.5"),
    "Lozi": typed("x <- 1 - 1.7*abs(x) + 0.5*y; y <- x"),
    "Holmes": typed("x <- y; y <- -0.2*x + 2.77*y - y^3; x(0) = 1.6"),
}
UNSEEN = {
    "Chen": typed("x' = 35*(y - x); y' = 28*y - 7*x - x*z; z' = x*y - 3*z; x(0) = -10; z(0) = 37", 0.04),
    "Sprott F": typed("x' = y + z; y' = -x + 0.5*y; z' = x^2 - z", 0.4),
    "Shimizu-Morioka": typed("x' = y; y' = x - 0.75*y - x*z; z' = x^2 - 0.45*z", 0.7),
    "Burgers": typed("x <- 0.75*x - y^2; y <- 1.75*y + x*y; x(0) = -0.1; y(0) = 0.1"),
    "Delayed logistic": typed("x <- 2.27*x*(1 - y); y <- x; x(0) = 0.001; y(0) = 0.001"),
}


def true_exponent(simulation):
    """Per step, from the equations: 300 orbits of 1,500 steps, after 500 in which they part."""
    stepper = system_stepper(simulation)
    tangents = Tangents(stepper, stepper.scattered(300))
    return np.nanmean([tangents.advance(5)[1] for _ in range(400)][100:]) / 5


def stretch(simulation, start, **changes):
    """A different stretch of the orbit, with other noise, for each start."""
    data = simulation.replace(transient=1000 + 3000 * start, seed=start, **changes).generate()
    return data.matrix(data.names)


def exponents():
    rows, held = [], Counter()
    for title, simulation in (DEVELOPED | UNSEEN | ALSO_DEVELOPED).items():
        truth, cells = true_exponent(simulation), []
        for noise, tolerance in TOLERANCES.items():
            errors = []
            for start in range(STARTS):
                found = diagnose(stretch(simulation, start, length=LENGTH, noise=noise)[:, 0])
                error, interval = (found.lyapunov_per_step or np.nan) / truth - 1, found.lyapunov_interval
                mark = "†" if interval is None else "" if interval[0] <= truth <= interval[1] else "‡"
                held[mark] += 1
                text = f"{error:+.1%}{mark}" if np.isfinite(error) else found.verdict
                errors.append(text if abs(error) <= tolerance else f"**{text}**")
            cells.append(", ".join(errors))
        seen = "no" if title in UNSEEN else "yes"
        rows.append([title, seen, f"{truth / simulation.sampling_step:.4g}", *cells])
    table = markdown_table(["System", "Developed on", "True exponent", "Clean", "2% noise"], rows)
    henon, lorenz = (
        lyapunov_spectrum(stretch(DEVELOPED[title], 0, length=LENGTH)) for title in ("Hénon", "Lorenz")
    )
    publish(
        "diagnosis-exponents",
        f"{table}\n\nThe 95% interval held the truth in {held['']} of the {held[''] + held['‡']} cases that "
        f"had one.\nFrom full states, Hénon's exponents are {henon.values[0]:.3f} and {henon.values[1]:.3f} "
        f"(truly 0.419 and -1.623),\nand Lorenz's dimension is {lorenz.dimension:.3f} (2.062).",
    )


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


def modulated(random, length):
    time, carrier = np.arange(length), random.uniform(0.03, 1.5)
    return np.sin(carrier * time + random.uniform(3, 15) * np.sin(random.uniform(0.003, 0.15) * time))


def squared_hum(random, length):
    band = butter(3, np.array([1, 1.2]) * random.uniform(0.03, 0.3), "band")
    return lfilter(*band, random.normal(size=length + 500))[500:] ** 2


def kicked_cycle(random, length):
    system = Equations(text=f"x'' = {random.uniform(0.3, 3)}*(1 - x^2)*x' - x", integration_step=0.1)
    noisy = Simulation(system=system, step=0.4, length=length, dynamic_noise=random.uniform(0.003, 0.05))
    return noisy.generate().column("x").values


NONLINEAR = {
    "Frequency modulation": modulated,
    "Squared hum": squared_hum,
    "Kicked van der Pol": kicked_cycle,
}


def row(name, series):
    found = Counter(diagnose(values).verdict for values in series)
    return [name, found.total(), *(found[verdict] for verdict in VERDICTS)]


def dysts():
    if not DYSTS.exists():
        print(f"Skipped: {DYSTS} is absent.")
        return
    counts = row("dysts, finely sampled", np.loadtxt(DYSTS, delimiter=",", skiprows=1).T)
    publish("diagnosis-dysts", markdown_table(["Series", "Count", *map(str.title, VERDICTS)], [counts]))


def verdicts():
    def drawn(make, seed):
        random = np.random.default_rng(seed)
        values = make(random, random.choice([500, 1000, 3000, 10_000]))
        return values + random.choice([0, 0, 0.01, 0.1]) * values.std() * random.normal(size=len(values))

    rows = [
        row(name, (drawn(make, [kind, seed]) for seed in range(20)))
        for kind, (name, make) in enumerate((NOT_CHAOS | NONLINEAR).items())
    ]
    for noise in (0, 0.05):
        series = (stretch(preset, 0, noise=noise)[:, 0] for preset in SYSTEM_PRESETS.values())
        rows.append(row(f"Built-in systems, {noise:.0%} noise", series))
    publish("diagnosis-verdicts", markdown_table(["Series", "Count", *map(str.title, VERDICTS)], rows))


class Stopwatch(Monitor):
    """Notes each moment at which the work could have been cancelled."""

    def __init__(self):
        super().__init__()
        self.moments = [time.process_time()]

    def check(self):
        self.moments.append(time.process_time())

    def child(self, listener=None):
        return self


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
    parts = (exponents, verdicts, dysts, speed)
    for part in [part for part in parts if part.__name__ in sys.argv] or parts:
        part()
