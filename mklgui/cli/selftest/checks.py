"""Each check uses a part of the installation that packaging could have left out."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import numpy as np

from mklgui import MKLSVR, Forecaster
from mklgui.cli.selftest.samples import RATE, write_samples
from mklgui.core.parallel import parallel_list
from mklgui.data import EXAMPLES, SYSTEM_PRESETS, Ambiguous, Equations, ReadOptions, Simulation, read_dataset
from mklgui.dynamics import diagnose
from mklgui.experiments import (
    GALLERY,
    Experiment,
    Pairs,
    Run,
    Session,
    load_session,
    run,
    save_session,
    training_problem,
)
from mklgui.kernels import Gaussian, Linear
from mklgui.models.tuning import Tuning
from mklgui.publishing import Table, write_table
from mklgui.publishing.methods import LIBRARIES, versions


def _require(condition: object, problem: str) -> None:
    if not condition:
        raise RuntimeError(problem)


def _henon() -> Experiment:
    return Experiment.on(SYSTEM_PRESETS["Hénon"].replace(length=300).generate())


@cache
def _session() -> Session:
    return Session(experiment=_henon(), runs=(Run(name="Hénon", result=run(_henon())),))


def _solvers(folder: Path) -> None:
    X, y, _ = training_problem(_henon().replace(pairs=Pairs(count=80)))
    own, general = (MKLSVR([Linear(), Gaussian()], C=10, solver=s).fit(X, y) for s in ("auto", "clarabel"))
    _require(own.gap_ <= 1e-6, f"the default solver stopped at a gap of {own.gap_:.1e}")
    _require(np.allclose(own.predict(X), general.predict(X), atol=5e-3), "the two solvers disagree")


def _tune_in_worker(seed: int) -> tuple[int, float | None]:
    result = run(_henon().replace(pairs=Pairs(count=40), tuning=Tuning(budget=8), seed=seed))
    return os.getpid(), result.machines[0].settings.C if result.tuned else None


def _parallel_tuning(folder: Path) -> None:
    (process, price), _ = parallel_list(_tune_in_worker, [0, 1], workers=2)
    _require(process != os.getpid(), "no worker process started")
    _require(price is not None and price == _tune_in_worker(0)[1], "a worker chose different settings")


def _auto(folder: Path) -> None:
    sine = np.sin(np.arange(120) / 4)
    forecast = Forecaster().fit(sine[:100]).forecast(20)
    _require(np.allclose(forecast.mean, sine[100:], atol=0.01), "a sine was not continued")


def _measured(folder: Path) -> None:
    season = np.sin(np.arange(132) * np.pi / 6)
    noisy = season[:120] + 0.3 * np.random.default_rng(0).normal(size=120)
    forecast = Forecaster().fit(noisy).forecast(12)
    _require(np.abs(forecast.mean - season[120:]).mean() < 0.3, "a noisy season was not continued")
    _require((forecast.lower < forecast.quantile(0.5)).all(), "the band has no width")


def _model_file(folder: Path) -> None:
    drive = np.random.default_rng(0).normal(size=70)
    response = np.convolve(drive, [1, 0.5])[:70]
    Forecaster(method="autoregression").fit(response[:50], inputs=drive[:50]).save(folder / "model.json")
    loaded = Forecaster.load(folder / "model.json").update(response[50:60], drive[50:60])
    forecast = loaded.forecast(10, inputs=drive[60:])
    _require(np.allclose(forecast.mean, response[60:], atol=0.05), "the response to a drive was missed")


def _equations(folder: Path) -> None:
    circle = Equations(text="x' = y\ny' = -x\nx(0) = 1\ny(0) = 0")
    data = Simulation(system=circle, length=50, step=0.1, transient=0).generate()
    _require(np.allclose(np.hypot(*data.matrix(["x", "y"]).T), 1, atol=1e-3), "a circle was not followed")


def _diagnosis(folder: Path) -> None:
    values = SYSTEM_PRESETS["Hénon"].replace(length=1000).generate().column("x").values
    _require(diagnose(values).verdict == "chaotic", "the Hénon map was not found to be chaotic")


def _exponents(folder: Path) -> None:
    model = Forecaster(method="kernels").fit(_henon().data.column("x").values)
    largest = model.lyapunov_exponents()[0]
    _require(abs(largest - 0.419) < 0.1, f"the Hénon map's exponent came out as {largest:.2f}")


def _workbook(folder: Path) -> None:
    values = np.sin(np.arange(40)).round(6)
    write_table(Table("Data", ["level"], [[value] for value in values.tolist()]), folder / "data.xlsx")
    read = read_dataset(folder / "data.xlsx").column("level").values
    _require(np.array_equal(read, values), "the values came back changed")


def _lab_formats(folder: Path) -> None:
    values = np.sin(np.arange(40))
    for path in write_samples(values, folder / "formats"):
        data = read_dataset(path)
        is_same = np.array_equal(data.columns[0].values, values) and data.time.step == 1 / RATE
        _require(is_same, f"a {path.suffix} file came back changed")


def _legacy_text(folder: Path) -> None:
    rows = "".join(f"2024-03-{day:02} 12:00+01:00;{day},5\r\n" for day in range(1, 21))
    (folder / "log.csv").write_bytes(f"Дата измерения;Температура воздуха\r\n{rows}".encode("cp1251"))
    try:
        data = read_dataset(folder / "log.csv")
    except Ambiguous as question:
        data = read_dataset(folder / "log.csv", ReadOptions(encoding=question.choices[0]))
    _require(data.names == ("Температура воздуха",), "the heading came back garbled")
    _require(data.time.is_date and data.columns[0].values[0] == 1.5, "the rows came back changed")


def _session_file(folder: Path) -> None:
    save_session(_session(), folder / "session.json")
    _require(load_session(folder / "session.json") == _session(), "the session came back changed")


def _examples(folder: Path) -> None:
    _require(all(len(load()) for load in EXAMPLES.values()), "an example series is empty")
    examples = map(load_session, GALLERY.values())
    _require(all(each.runs or each.exploration.lesson for each in examples), "an example session is empty")


def _figures(folder: Path) -> None:
    from mklgui.figures import write_folder
    from mklgui.figures.application import start_qt_without_display

    start_qt_without_display()
    written = write_folder(_session().runs, _session().runs, folder / "export")
    for suffix, mark in (".png", b"PNG"), (".svg", b"</text>"), (".pdf", b"/Font"), (".html", b"<table"):
        files = [path for path in written if path.suffix == suffix]
        _require(files and all(mark in path.read_bytes() for path in files), f"a {suffix} file is incomplete")


def _versions(folder: Path) -> None:
    missing = set(LIBRARIES) - set(versions())
    _require(not missing, f"there is no record of {', '.join(sorted(missing))}")


def _window(folder: Path) -> None:
    from mklgui.figures.application import start_qt_without_display

    start_qt_without_display()
    from PySide6.QtCore import qInstallMessageHandler

    from mklgui.gui.messages.errors import log_file
    from mklgui.gui.shell.main_window import MainWindow
    from mklgui.gui.shell.page_list import PAGES

    with ExitStack() as stack:
        # Qt would remark on what it cannot do without a screen.
        stack.callback(qInstallMessageHandler, qInstallMessageHandler(lambda *_: None))
        # The user's own preferences are left alone.
        stack.callback(os.environ.update, MKLGUI_HOME=os.environ.get("MKLGUI_HOME", ""))
        os.environ["MKLGUI_HOME"] = str(folder / "home")
        window = MainWindow(_session().replace(selected=(0,)))
        stack.callback(window.close)
        for title in PAGES:
            window.pages.turn_to(title)
            window.grab()
        if log_file().exists():
            raise RuntimeError(log_file().read_text("utf-8"))


CHECKS: dict[str, Callable[[Path], None]] = {
    "Both solvers": _solvers,
    "Tuning in parallel": _parallel_tuning,
    "The automatic forecaster": _auto,
    "A noisy season, with its band": _measured,
    "A model with a known input, saved and updated": _model_file,
    "Diagnosis": _diagnosis,
    "Lyapunov exponents of a fitted model": _exponents,
    "Typed equations": _equations,
    "Reading text in a legacy code page": _legacy_text,
    "Reading and writing xlsx": _workbook,
    "Reading WAV, MATLAB, HDF5, NetCDF, TDMS, gzip and zip": _lab_formats,
    "A session, saved and opened": _session_file,
    "The examples": _examples,
    "Figures as PNG, SVG and PDF, and the report": _figures,
    "Library versions for reports": _versions,
    "Every page of the window": _window,
}
