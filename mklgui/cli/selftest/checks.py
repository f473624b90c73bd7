"""`mklgui selftest`: each check uses a part of the installation that packaging could have left out."""

import gzip
import os
import tempfile
import zipfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from time import perf_counter

import numpy as np
import typer

from mklgui import MKLSVR, Forecaster
from mklgui.cli.output import JsonFlag, print_json
from mklgui.core.parallel import parallel_list
from mklgui.data import EXAMPLES, SYSTEM_PRESETS, read_dataset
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


def selftest(json: JsonFlag = False) -> None:
    """Check this installation: the solvers, parallel work, reading, sessions and exports."""
    reports = []
    with tempfile.TemporaryDirectory() as folder:
        for name, check in CHECKS.items():
            began, problem = perf_counter(), None
            try:
                check(Path(folder))
            except Exception as error:
                problem = f"{type(error).__name__}: {error}"
            reports.append({"check": name, "problem": problem, "seconds": perf_counter() - began})
            if not json:
                print(f"FAILED  {name}. {problem}" if problem else f"ok      {name}", flush=True)
    if json:
        print_json({"checks": reports})
    raise typer.Exit(int(any(report["problem"] for report in reports)))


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


def _diagnosis(folder: Path) -> None:
    values = SYSTEM_PRESETS["Hénon"].replace(length=1000).generate().column("x").values
    _require(diagnose(values).verdict == "chaotic", "the Hénon map was not found to be chaotic")


def _workbook(folder: Path) -> None:
    values = np.sin(np.arange(40)).round(6)
    write_table(Table("Data", ["level"], [[value] for value in values.tolist()]), folder / "data.xlsx")
    read = read_dataset(folder / "data.xlsx").column("level").values
    _require(np.array_equal(read, values), "the values came back changed")


def _lab_formats(folder: Path) -> None:
    import h5py
    from nptdms import ChannelObject, TdmsWriter
    from scipy.io import netcdf_file, savemat, wavfile

    values, own = np.sin(np.arange(40)), folder / "formats"
    own.mkdir()
    wavfile.write(own / "a.wav", 8, values)
    savemat(own / "a.mat", {"x": values, "fs": 8})
    with h5py.File(own / "a.h5", "w") as file:
        file.create_dataset("x", data=values, compression="gzip").attrs["fs"] = 8
    with netcdf_file(own / "a.nc", "w") as file:
        file.createDimension("row", len(values))
        file.createVariable("x", "d", ("row",))[:] = values
        file.fs = 8  # type: ignore[attr-defined]
    with TdmsWriter(own / "a.tdms") as writer:
        writer.write_segment([ChannelObject("rig", "x", values, {"wf_increment": 0.125})])
    (own / "a.gz").write_bytes(gzip.compress((own / "a.wav").read_bytes()))
    with zipfile.ZipFile(own / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(own / "a.wav", "a.wav")
    for path in own.iterdir():
        data = read_dataset(path)
        is_same = np.array_equal(data.columns[0].values, values) and data.time.step == 0.125
        _require(is_same, f"a {path.suffix} file came back changed")


def _session_file(folder: Path) -> None:
    save_session(_session(), folder / "session.json")
    _require(load_session(folder / "session.json") == _session(), "the session came back changed")


def _examples(folder: Path) -> None:
    _require(all(len(load()) for load in EXAMPLES.values()), "an example series is empty")
    _require(all(load_session(path).runs for path in GALLERY.values()), "an example session is empty")


def _figures(folder: Path) -> None:
    from mklgui.figures import write_folder
    from mklgui.figures.application import start_qt_without_display

    start_qt_without_display()
    written = write_folder(_session().runs, _session().runs, folder)
    for suffix, mark in (".png", b"PNG"), (".svg", b"</text>"), (".pdf", b"/Font"), (".html", b"<table"):
        files = [path for path in written if path.suffix == suffix]
        _require(files and all(mark in path.read_bytes() for path in files), f"a {suffix} file is incomplete")


CHECKS: dict[str, Callable[[Path], None]] = {
    "Both solvers": _solvers,
    "Tuning in parallel": _parallel_tuning,
    "The automatic forecaster": _auto,
    "Diagnosis": _diagnosis,
    "Reading and writing xlsx": _workbook,
    "Reading WAV, MATLAB, HDF5, NetCDF, TDMS, gzip and zip": _lab_formats,
    "A session, saved and opened": _session_file,
    "The examples": _examples,
    "Figures as PNG, SVG and PDF, and the report": _figures,
}
