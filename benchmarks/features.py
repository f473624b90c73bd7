"""Every feature, through every interface that has it, at two sizes: CPU time and peak memory.

Each measurement is a fresh process. The bundle has a column once `python3 start.py bundle` has made it.
Name features to time only those.
"""

import os
import re
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import psutil

from benchmarks.tables import markdown_table, publish
from mklgui.core.threads import ONE_THREAD

ROOT = Path(__file__).resolve().parents[1]
BUNDLE = ROOT / "dist" / "mklgui" / "mklgui"
PROGRAMS = {"Command": [sys.executable, "-m", "mklgui"]} | ({"Bundle": [BUNDLE]} if BUNDLE.exists() else {})
SIZES = (2_000, 20_000)
TRIAL_ROWS, FILE_ROWS = 200, 500
AXES = [("dimension", "3..5"), ("C", "10, 100, 1000")]

# A feature's command, or None where the command line does not have it.
FEATURES = {
    "Read a CSV": "inspect data.csv",
    "Read a TDMS file": "inspect data.tdms",
    "Diagnose": "diagnose data.csv",
    "Kernel set": "forecast data.csv --method mkl-svr --test-share 0.25",
    "Auto": "forecast data.csv --test-share 0.25",
    "Auto, known input": "forecast rig.csv --column level --input drive --test-share 0.25",
    "Auto, recordings": "forecast trials.csv --column level --group all --test-share 0.25",
    "Describe the model": None,
    "Apply a saved model": "forecast other.csv --model model.json",
    "Update a model": "forecast longer.csv --model model.json --update",
    "Many files": "forecast files/*.csv --model model.json --out forecasts --overwrite",
    "A model's bifurcations": None,
    "Five baselines": None,
    "Tune": None,
    "Sweep 9 runs": "sweep session.json --vary dimension=3..5 --vary C=10,100,1000 --fresh",
    "Open and save a session": None,
    "Rerun, and export everything": "run session.json --out exports --overwrite",
}


def write_csv(name, step=0.4, **columns):
    rows = (
        ",".join([f"{step * row:.1f}", *(f"{cell:.6f}".replace("nan", "") for cell in cells)])
        for row, cells in enumerate(zip(*columns.values(), strict=True))
    )
    Path(name).write_text("\n".join([",".join(["time", *columns]), *rows, ""]))


def write_inputs(rows):
    """Systems, parameters and noise that no other benchmark or test uses."""
    import numpy as np
    from nptdms import ChannelObject, TdmsWriter

    from mklgui.data import Rossler, Simulation, read_dataset
    from mklgui.experiments import Experiment, Run, Session, run, save_session, starting_point
    from mklgui.experiments.applying import save_model

    def rossler(length, seed, c=10):
        simulation = Simulation(system=Rossler(a=0.15, b=0.2, c=c), length=length, noise=0.01, seed=seed)
        return simulation.generate().column("x").values

    def save(experiment, name):
        runs = (Run(name="First", result=run(experiment)),)
        save_session(Session(experiment=experiment, runs=runs, selected=(0,)), name)
        return runs[0].result

    values, other = np.split(rossler(21 * rows // 10, 77), [11 * rows // 10])
    write_csv("data.csv", level=values[:rows])
    write_csv("longer.csv", level=values)
    write_csv("other.csv", level=other)
    Path("files").mkdir()
    for number, part in enumerate(other.reshape(-1, FILE_ROWS)):
        write_csv(f"files/{number}.csv", level=part)
    with TdmsWriter("data.tdms") as writer:
        writer.write_segment([ChannelObject("rig", "level", values[:rows], {"wf_increment": 0.4})])

    random, level = np.random.default_rng(77), np.zeros(rows + 50)
    drive = np.convolve(random.normal(size=len(level)), [0.5, 0.5, 0.5], "same")
    for t in range(3, len(level)):
        level[t] = (
            1.3 * level[t - 1] - 0.6 * level[t - 2] - 0.2 * np.sin(level[t - 1]) + np.tanh(drive[t - 3])
        )
    level[rows:] = np.nan
    write_csv("rig.csv", level=level + random.normal(0, 0.02, len(level)), drive=drive)

    lines = (
        f"trial {trial},{0.4 * row:.1f},{value:.6f},{c:.4f}\n"
        for trial, c in enumerate(np.linspace(9, 11, rows // TRIAL_ROWS))
        for row, value in enumerate(rossler(TRIAL_ROWS, trial, c))
    )
    Path("trials.csv").write_text("trial,time,level,c\n" + "".join(lines))

    experiment = Experiment.on(read_dataset("data.csv"))
    save(experiment, "session.json")
    save_model(save(experiment.replace(method="auto"), "auto.json"), "model.json")
    save(starting_point(read_trials(inputs=["c"])), "trials.json")


def read_trials(inputs=()):
    from mklgui.data import ReadOptions, read_dataset

    return read_dataset("trials.csv", ReadOptions(column="level", group="all"), inputs=inputs)


def read_rig(inputs=()):
    from mklgui.data import ReadOptions, read_dataset

    return read_dataset("rig.csv", ReadOptions(column="level"), inputs=inputs)


def files():
    return sorted(Path("files").glob("*.csv"))


def in_python():
    from mklgui import Forecaster
    from mklgui.core.monitor import Monitor
    from mklgui.data import read_dataset
    from mklgui.dynamics import diagnose
    from mklgui.experiments import Use, load_session, run, save_session, starting_point
    from mklgui.experiments.applying import apply, load_model
    from mklgui.experiments.batch import forecast_files
    from mklgui.experiments.exploring.route import controls
    from mklgui.experiments.exploring.scene import Scene
    from mklgui.experiments.sweep import Sweep, run_sweep
    from mklgui.forecasting import BASELINES
    from mklgui.models.tuning import Tuning

    def auto(data):
        return run(starting_point(data).replace(method="auto"))

    def many_files():
        model = load_model("model.json")
        assert all(each.outcome for each in forecast_files(files(), lambda f: apply(model, read_dataset(f))))

    def bifurcations():
        result = load_session("trials.json").runs[0].result
        (control,) = controls(Scene(result.experiment, result))
        control.diagram(control.span, Monitor())

    experiment = load_session("session.json").experiment
    return {
        "Read a CSV": lambda: read_dataset("data.csv"),
        "Read a TDMS file": lambda: read_dataset("data.tdms"),
        "Diagnose": lambda: diagnose(experiment.data.column("level").values),
        "Kernel set": lambda: run(experiment),
        "Auto": lambda: run(experiment.replace(method="auto")),
        "Auto, known input": lambda: auto(read_rig(inputs=["drive"])),
        "Auto, recordings": lambda: auto(read_trials()),
        "Describe the model": lambda: Forecaster.load("model.json").describe(),
        "Apply a saved model": lambda: apply(load_model("model.json"), read_dataset("other.csv")),
        "Update a model": lambda: apply(
            load_model("model.json"), Use(data=read_dataset("longer.csv"), learning=True)
        ),
        "Many files": many_files,
        "A model's bifurcations": bifurcations,
        "Five baselines": lambda: [run(experiment.replace(method=name)) for name in BASELINES],
        "Tune": lambda: run(experiment.replace(tuning=Tuning())),
        "Sweep 9 runs": lambda: run_sweep(Sweep.of(experiment, AXES)),
        "Open and save a session": lambda: save_session(load_session("session.json"), "copy.json"),
    }


def in_window():
    from benchmarks.window import painted_window, spin
    from mklgui.experiments import starting_point
    from mklgui.experiments.sweep import Sweep, run_sweep
    from mklgui.figures import write_folder
    from mklgui.gui.state.worker import running_jobs
    from mklgui.gui.tools.job_dialog import JobDialog

    window = painted_window()
    document, turn_to = window.document, window.pages.turn_to

    def carry_out(*steps):
        for step in steps:
            step()
            spin(lambda: not running_jobs(), milliseconds=50)
        window.repaint()

    def opening(name):
        return lambda: window.sources.open(Path(name))

    def pressing(name, adds=1):
        def press():
            before = len(document.session.runs)
            carry_out(window.commands.starts[name].trigger)
            assert len(document.session.runs) == before + adds

        return press

    def importing(read):
        """As the import dialog does, once its questions have been answered."""
        revise = partial(document.revise, "data")
        return lambda: window.loading.submit(lambda _: starting_point(read()), revise, sys.exit)

    def apply_to(name, learning):
        carry_out(opening("model.json"), lambda: turn_to("Apply").feed.open(Path(name)))
        carry_out(*[turn_to("Apply").learning.click] * learning)
        outlook = turn_to("Apply").bench.outlook
        assert (outlook.use.data.name, bool(outlook.applied.updated)) == (name, learning)

    def many_files():
        window.live.forecast_each(files())
        dialog = window.findChild(JobDialog)
        dialog.method.setCurrentIndex(dialog.method.count() - 1)
        carry_out(dialog.start)
        assert all(each.outcome for each in dialog.files)

    def bifurcations():
        exploration = document.session.exploration.replace(view="bifurcation")
        document.amend(document.session.replace(exploration=exploration))
        carry_out(lambda: turn_to("Explore"))
        assert turn_to("Explore").view.outcome

    def sweep():
        from mklgui.gui.tools.sweeps import SweepDialog

        dialog = SweepDialog(document.experiment, window)
        dialog.show()
        dialog.run_job(lambda monitor: run_sweep(Sweep.of(document.experiment, AXES), monitor))

    def export():
        runs, folder = document.session.runs[-1:], Path("exports")
        folder.mkdir(exist_ok=True)
        window.loading.submit(lambda monitor: write_folder(runs, runs, folder, monitor, True), len, sys.exit)

    # The window rehearses a run while the user looks around.
    spin(lambda: not running_jobs(), 0.3, milliseconds=50)
    carry_out(opening("session.json"))
    steps = {
        "Read a CSV": [opening("data.csv")],
        "Read a TDMS file": [opening("data.tdms")],
        "Diagnose": [window.commands.diagnose.trigger],
        "Kernel set": [pressing("run")],
        "Auto": [pressing("auto")],
        "Auto, known input": [
            importing(read_rig),
            lambda: window.sidebar.dataset.columns.inputs.chosen.emit(["drive"]),
            pressing("auto"),
        ],
        "Auto, recordings": [importing(read_trials), pressing("auto")],
        "Describe the model": [opening("model.json"), lambda: turn_to("Model")],
        "Apply a saved model": [lambda: apply_to("other.csv", learning=False)],
        "Update a model": [lambda: apply_to("longer.csv", learning=True)],
        "Many files": [opening("model.json"), many_files],
        "A model's bifurcations": [opening("trials.json"), bifurcations],
        "Five baselines": [pressing("baselines", adds=5)],
        "Tune": [pressing("tune")],
        "Sweep 9 runs": [sweep],
        "Open and save a session": [opening("session.json"), lambda: window.files.save_to(Path("copy.json"))],
        "Rerun, and export everything": [pressing("run"), export],
    }
    return {feature: lambda each=each: carry_out(*each) for feature, each in steps.items()}


def cpu_seconds():
    """User and system time of this process and its workers, living or ended."""
    own = psutil.Process()
    return sum(sum(each.cpu_times()[:4]) for each in (own, *own.children(recursive=True)))


def time_inside(interface, feature):
    if work := {"Window": in_window, "Python": in_python}[interface]().get(feature):
        began = cpu_seconds()
        work()
        print("seconds", cpu_seconds() - began)
    if interface == "Window":
        from mklgui.gui.state.worker import stop_all_jobs

        stop_all_jobs()


def measure(command, folder, timed_inside=False):
    environment = (
        os.environ | ONE_THREAD | {"MKLGUI_HOME": tempfile.mkdtemp(dir=folder), "PYTHONPATH": str(ROOT)}
    )
    environment |= {"QT_QPA_PLATFORM": "offscreen", "PYTHONDONTWRITEBYTECODE": ""}
    with subprocess.Popen(
        command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    # The window outlives a fault in a slot, and only prints it.
    if status or b"Traceback" in output:
        raise RuntimeError(f"{command} ended with status {status}:\n{output.decode()}")
    reported = re.search(rb"^seconds (.*)", output, re.MULTILINE)
    if timed_inside and not reported:
        return "–"
    seconds = float(reported[1]) if timed_inside else usage.ru_utime + usage.ru_stime
    return f"{seconds:.{2 if seconds < 1 else 1 if seconds < 10 else 0}f} s, {usage.ru_maxrss // 1024} MB"


def row(feature, folder):
    inside = [sys.executable, "-m", "benchmarks.features", "--inside"]
    cells = [measure([*inside, interface, feature], folder, True) for interface in ("Window", "Python")]
    words = (FEATURES[feature] or "").split()
    arguments = [
        each for word in words for each in (sorted(Path(folder).glob(word)) if "*" in word else [word])
    ]
    return cells + [measure([*start, *arguments], folder) if words else "–" for start in PROGRAMS.values()]


def main():
    chosen = [feature for feature in FEATURES if feature in sys.argv] or FEATURES
    cells = {}
    for rows in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            measure([sys.executable, "-m", "benchmarks.features", "--inputs", str(rows)], folder)
            helps = [measure([*start, "--help"], folder) for start in PROGRAMS.values()]
            for feature in chosen:
                cells[feature, rows] = row(feature, folder)
                print(feature, rows, *cells[feature, rows], sep=" | ", file=sys.stderr)
    table = [["`--help`", "", "–", "–", *helps]]
    table += [[feature, f"{rows:,}", *cells[feature, rows]] for feature in chosen for rows in SIZES]
    header = ["Feature", "Rows", "Window", "Python", *PROGRAMS]
    publish("features", markdown_table(header, table), complete=chosen is FEATURES)


if __name__ == "__main__":
    if "--inside" in sys.argv:
        time_inside(*sys.argv[2:])
    elif "--inputs" in sys.argv:
        write_inputs(int(sys.argv[2]))
    else:
        main()
