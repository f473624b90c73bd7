from itertools import accumulate

import numpy as np
import pytest

from benchmarks.diagnosis import NOT_CHAOS, modulated, squared_hum
from mklgui.core.errors import Cancelled, Refusal
from mklgui.core.monitor import Monitor
from mklgui.data import SYSTEM_PRESETS, Logistic, Rossler, StepAxis, read_dataset
from mklgui.dynamics import Diagnosis, diagnose, findings
from mklgui.dynamics.reversal import irreversibility

TIME = np.arange(600)


@pytest.fixture(autouse=True)
def small_models(monkeypatch, request):
    """A fit's time grows as the cube of its rows, and only the tests of exponents need them all."""
    if "exponents" not in request.node.name:
        monkeypatch.setattr("mklgui.dynamics.exponents.MOST_ROWS", 700)
        monkeypatch.setattr("mklgui.dynamics.exponents.FREE_RUNS", 10)


def series(title, length, **changes):
    return SYSTEM_PRESETS[title].replace(length=length, **changes).generate().columns[0].values


def noise(length=600):
    return np.random.default_rng(1).normal(size=length)


@pytest.mark.parametrize(
    ("title", "step", "exponent", "dimension", "correlation_dimension"),
    [
        ("Lorenz", 0.05, 0.906, 3, 2.05),
        ("Lorenz (Zhang and Hu)", 0.01, 1.50, 3, 2.05),
        ("Rössler", 0.4, 0.0714, 3, 1.99),
        ("Hénon", 1, 0.419, 2, 1.22),
        ("Logistic", 1, np.log(2), 1, 1.0),
    ],
)
def test_published_values_are_found(title, step, exponent, dimension, correlation_dimension):
    found = diagnose(series(title, 10_000, step=step))
    assert found.verdict == "chaotic"
    assert found.lyapunov_per_step / step == pytest.approx(exponent, rel=0.1)
    assert found.dimension == dimension
    assert found.correlation_dimension == pytest.approx(correlation_dimension, rel=0.12)


@pytest.mark.parametrize(
    "title", ["Chua", "Ikeda", "Mackey-Glass, τ = 30", "Mackey-Glass map (Zhang and Hu)"]
)
def test_chaos_shows_through_noise(title):
    assert diagnose(series(title, 3000, noise=0.01)).verdict == "chaotic"


@pytest.mark.parametrize("name", NOT_CHAOS)
def test_cycles_and_coloured_noise_are_not_chaos(name):
    found = diagnose(NOT_CHAOS[name](np.random.default_rng(5), 800))
    assert found.verdict == ("stochastic" if "noise" in name or "walk" in name else "periodic")
    assert found.lyapunov_per_step is None


@pytest.mark.parametrize(
    ("make", "seed", "length"), [(modulated, 5, 2500), (modulated, 7, 1000), (squared_hum, 2, 2500)]
)
def test_distortion_that_beats_the_surrogates_is_still_not_chaos(make, seed, length):
    found = diagnose(make(np.random.default_rng(seed), length))
    assert found.surrogate_test.ratio < 0.6
    assert found.verdict != "chaotic"


def test_a_drifting_angle_is_not_chaos_but_a_stretching_one_is():
    drifting = (0.13 * np.arange(2000) + np.cumsum(np.random.default_rng(19).normal(0, 0.004, 2000))) % 1
    found = diagnose(drifting)
    assert (found.verdict, found.lyapunov_per_step) == ("inconclusive", None)
    assert "wraps round" in found.reason
    stretching = list(accumulate(TIME, lambda x, _: (1.3 * x + 0.1) % 1))
    assert diagnose(stretching).lyapunov_per_step == pytest.approx(np.log(1.3), rel=0.15)


def test_a_sawtooth_leans_one_way_in_time_and_noise_does_not():
    assert irreversibility(TIME % 7.3 - 3.65, 2) > 20
    assert irreversibility(noise(), 2) < 4


@pytest.mark.parametrize(
    ("spoil", "note"),
    [
        (lambda x: np.round(20 * x), ""),
        (lambda x: 1.05 + 1e-9 * x, ""),
        (lambda x: 1e200 * x, ""),
        (lambda x: np.where(TIME % 37 == 0, np.nan, x), "missing"),
        (lambda x: np.where(TIME == 300, np.inf, x), "missing"),
        (lambda x: np.where(TIME == 300, 9999, x), "spikes"),
        (lambda x: x + TIME / 100, "trend"),
    ],
    ids=["ties", "tiny spread", "huge", "gaps", "infinity", "outlier", "trend"],
)
def test_untidy_chaos_is_still_chaos(spoil, note):
    found = diagnose(spoil(series("Hénon", 600)))
    assert (found.verdict, found.delay) == ("chaotic", 1)
    assert found.lyapunov_per_step == pytest.approx(0.419, rel=0.3)
    assert note in " ".join(found.notes)


@pytest.mark.parametrize(
    ("values", "verdict", "reason"),
    [
        (0.05 * TIME + np.sin(2 * np.pi * TIME / 12), "periodic", "every 12 steps"),
        (np.tile([1.0, 4.0, 2.0, 7.0], 100), "periodic", "100%"),
        (TIME % 150.0, "periodic", "keep their phase"),
        (np.exp(-TIME / 100) * np.sin(TIME / 3), "inconclusive", "transient"),
        (1.0 * (TIME == 100), "inconclusive", "transient"),
        (np.tile(np.exp(-TIME / 150) * np.sin(TIME / 3), 2) + noise(1200) / 500, "inconclusive", "transient"),
        (noise(80), "inconclusive", "too few"),
        (np.where(TIME % 2, np.nan, noise()), "inconclusive", "too few"),
        (series("Lorenz", 600, step=0.004, transient=5000), "inconclusive", "few swings"),
    ],
    ids=[
        "season",
        "exact",
        "sawtooth",
        "damped",
        "spike",
        "two impacts",
        "short",
        "every other",
        "oversampled",
    ],
)
def test_verdicts_give_their_reason(values, verdict, reason):
    found = diagnose(values)
    assert found.verdict == verdict
    assert reason in found.reason
    assert findings(found, StepAxis())["Lyapunov exponent"].startswith(("None", "Not measured"))
    assert Diagnosis.model_validate_json(found.model_dump_json()) == found


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (np.ones(100), "does not vary"),
        (noise(6), "at least 50 values"),
        (np.full(100, np.nan), "has 0"),
        (2.0 * TIME, "smooth trend"),
        (np.ones((100, 2)), "one series"),
    ],
)
def test_refusals_name_the_cause(values, cause):
    with pytest.raises(Refusal, match=cause):
        diagnose(values)


def test_white_noise_has_no_dimension_and_says_so():
    said = findings(diagnose(noise(1000)), StepAxis())
    assert said["Dimension"].startswith("None found")
    assert said["Correlation dimension"].startswith("None")
    assert said["Surrogate test"].startswith("No nonlinear structure")


def test_the_exponent_comes_with_its_unit_and_range():
    found = diagnose(series("Hénon", 400))
    said = findings(found, StepAxis(step=0.5, unit="s", name="time"))
    first, last = found.divergence.fitted_range
    assert f"({2 * found.lyapunov_per_step:.3g} per s), 95% interval" in said["Lyapunov exponent"]
    assert f"over steps {first} to {last}" in said["Neighbours"]
    curve = found.divergence.log_distance
    assert found.fitted_over(2, 3).lyapunov_per_step == pytest.approx(curve[3] - curve[2])
    with pytest.raises(Refusal, match="must rise"):
        found.fitted_over(5, 2)
    assert last < found.divergence.time_to(0.7)


def test_the_seed_fixes_the_outcome():
    assert diagnose(noise(200), seed=3) == diagnose(noise(200), seed=3) != diagnose(noise(200), seed=4)


def test_it_can_be_cancelled():
    monitor = Monitor(lambda progress: progress.fraction > 0.3 and monitor.cancel())
    with pytest.raises(Cancelled):
        diagnose(noise(), monitor)


@pytest.mark.parametrize(
    ("path", "verdict"),
    [
        ("cases/quantised.csv", "chaotic"),
        ("cases/leading-gap.csv", "chaotic"),
        ("cases/sine.csv", "periodic"),
        ("cases/absent-rows.csv", "periodic"),
        ("cases/random-walk.csv", "stochastic"),
        ("data/reference/SF_A.dat", "chaotic"),
        ("data/reference/SF_Acont.dat", "chaotic"),
        ("data/field/electrochemical_13.csv", "chaotic"),
        ("data/field/F0056CH2.CSV", "inconclusive"),
    ],
)
def test_reference_files(shared, path, verdict):
    dataset = read_dataset(shared / path)
    assert diagnose(dataset.column(dataset.preferred).values).verdict == verdict


@pytest.mark.parametrize(
    ("name", "exponent"),
    [
        ("weak-chaos-lorenz", 0.01),
        ("duffing-flow", 0.05),
        ("duffing-strobe", 1.0),
        ("intermittent-logistic", 0.29),
    ],
)
def test_reference_exponents(shared, name, exponent):
    found = diagnose(np.loadtxt(shared / f"cases/diagnosis/{name}.txt"))
    assert found.lyapunov_per_step == pytest.approx(exponent, rel=0.12)


@pytest.mark.parametrize(
    "values",
    [
        series("Rössler", 1500, system=Rossler(c=4.3)),
        series("Logistic", 800, system=Logistic(r=3.8282)),
        series("Duffing", 1200),
    ],
    ids=["weak", "intermittent", "forced"],
)
def test_the_models_see_chaos_that_neighbours_miss(values):
    assert diagnose(values).verdict == "chaotic"


def test_a_cycle_locked_to_the_sampling_still_needs_two_dimensions():
    angle = 2 * np.pi * TIME / 27
    assert diagnose(np.round(np.sin(angle) + 0.3 * np.sin(2 * angle + 1), 6)).dimension == 2


@pytest.mark.parametrize(("r", "period"), [(3.2, 2), (3.5, 4), (3.555, 8), (3.835, 3), (3.845, 6)])
def test_the_period_includes_its_subharmonics(r, period):
    found = diagnose(series("Logistic", 240, system=Logistic(r=r)))
    assert (found.verdict, found.period) == ("periodic", pytest.approx(period, rel=1e-3))


def test_a_dozen_cycles_of_chaos_are_not_called_periodic():
    assert diagnose(series("Rössler", 600, step=0.1, transient=2000)).verdict == "inconclusive"


def test_reference_cycles(shared):
    assert diagnose(np.loadtxt(shared / "cases/diagnosis/limit-cycle-dim1.txt")).dimension == 2
    assert diagnose(np.loadtxt(shared / "cases/diagnosis/period-four.txt")).period == pytest.approx(
        4, rel=1e-3
    )
