"""Every feature, through every interface that has it, at three sizes: time and peak memory.

Each measurement is a fresh process. The bundle's column needs `python3 start.py bundle` first.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.tables import markdown_table, publish
from mklgui.core.threads import ONE_THREAD

ROOT = Path(__file__).resolve().parents[1]
BUNDLE = ROOT / "dist" / "mklgui" / "mklgui"
SIZES = (1_000, 10_000, 100_000)
DATA, SESSION = "data.csv", "session.json"
AXES = [("dimension", "3..5"), ("C", "10, 100, 1000")]

# A feature's command, or None where the command line does not have it.
FEATURES = {
    "Read a CSV": f"inspect {DATA}",
    "Diagnose": f"diagnose {DATA}",
    "Kernel set": f"forecast {DATA} --method mkl-svr --test-share 0.25",
    "Auto": f"forecast {DATA} --test-share 0.25",
    "Five baselines": None,
    "Tune": None,
    "Sweep 9 runs": f"sweep {SESSION} --vary dimension=3..5 --vary C=10,100,1000 --fresh",
    "Open and save a session": None,
    "Rerun, and export everything": f"run {SESSION} --out exports",
}


def write_inputs(rows):
    """A system, parameters and noise that no other benchmark or test uses."""
    from mklgui.data import Rossler, Simulation, read_dataset
    from mklgui.experiments import Experiment, Run, Session, run, save_session

    values = Simulation(system=Rossler(a=0.15, b=0.2, c=10), length=rows, noise=0.01, seed=77).generate()
    lines = (f"{0.4 * row:.1f},{value:.6f}\n" for row, value in enumerate(values.column("x").values))
    Path(DATA).write_text("time,level\n" + "".join(lines))
    experiment = Experiment.on(read_dataset(DATA))
    runs = (Run(name="First", result=run(experiment)),)
    save_session(Session(experiment=experiment, runs=runs, selected=(0,)), SESSION)


def in_python():
    from mklgui.data import read_dataset
    from mklgui.dynamics import diagnose
    from mklgui.experiments import load_session, run, save_session
    from mklgui.experiments.sweep import Sweep, run_sweep
    from mklgui.forecasting import BASELINES
    from mklgui.models.tuning import Tuning

    experiment = load_session(SESSION).experiment
    return {
        "Read a CSV": lambda: read_dataset(DATA),
        "Diagnose": lambda: diagnose(experiment.data.column("level").values),
        "Kernel set": lambda: run(experiment),
        "Auto": lambda: run(experiment.replace(method="auto")),
        "Five baselines": lambda: [run(experiment.replace(method=name)) for name in BASELINES],
        "Tune": lambda: run(experiment.replace(tuning=Tuning())),
        "Sweep 9 runs": lambda: run_sweep(Sweep.of(experiment, AXES)),
        "Open and save a session": lambda: save_session(load_session(SESSION), "copy.json"),
    }


def in_window():
    from benchmarks.window import painted_window, spin
    from mklgui.experiments.sweep import Sweep, run_sweep
    from mklgui.figures import write_folder
    from mklgui.gui.state.lane import Lane

    window = painted_window()

    def carry_out(*steps):
        for step in steps:
            step()
            spin(lambda: not any(lane.busy for lane in window.findChildren(Lane)))
        window.repaint()

    def open_session():
        window.files.open(Path(SESSION))

    def sweep():
        from mklgui.gui.tools.sweeps import SweepDialog

        dialog = SweepDialog(window.document.experiment, window)
        dialog.show()
        dialog.run_job(lambda monitor: run_sweep(Sweep.of(window.document.experiment, AXES), monitor))

    def export():
        runs = window.document.session.runs[-1:]
        Path("exports").mkdir(exist_ok=True)
        window.loading.submit(
            lambda monitor: write_folder(runs, runs, Path("exports"), monitor), len, sys.exit
        )

    carry_out(open_session)
    press = {name: command.trigger for name, command in window.commands.starts.items()}
    steps = {
        "Read a CSV": [lambda: window.sources.open(Path(DATA))],
        "Diagnose": [window.tools.diagnose.trigger],
        "Kernel set": [press["run"]],
        "Auto": [press["auto"]],
        "Five baselines": [press["baselines"]],
        "Tune": [press["tune"]],
        "Sweep 9 runs": [sweep],
        "Open and save a session": [open_session, lambda: window.files.save_to(Path("copy.json"))],
        "Rerun, and export everything": [press["run"], export],
    }
    return {feature: lambda each=each: carry_out(*each) for feature, each in steps.items()}


def time_inside(interface, feature):
    if work := {"window": in_window, "python": in_python}[interface]().get(feature):
        began = time.perf_counter()
        work()
        print("seconds", time.perf_counter() - began)
    if interface == "window":
        from mklgui.gui.state.worker import stop_all_jobs

        stop_all_jobs()


def measure(command, folder, timed_inside):
    environment = (
        os.environ | ONE_THREAD | {"MKLGUI_HOME": f"{folder}/{time.time_ns()}", "PYTHONPATH": str(ROOT)}
    )
    environment |= {"QT_QPA_PLATFORM": "offscreen", "PYTHONDONTWRITEBYTECODE": ""}
    began = time.perf_counter()
    with subprocess.Popen(
        command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} ended with status {status}:\n{output.decode()}")
    reported = re.search(rb"^seconds (.*)", output, re.MULTILINE)
    if timed_inside and not reported:
        return "–"
    seconds = float(reported[1]) if timed_inside else time.perf_counter() - began
    return f"{seconds:.{2 if seconds < 10 else 0}f} s, {usage.ru_maxrss // 1024} MB"


def row(feature, folder):
    inside = [sys.executable, "-m", "benchmarks.features", "--inside"]
    cells = [measure([*inside, interface, feature], folder, True) for interface in ("window", "python")]
    for program in [sys.executable, "-m", "mklgui"], [BUNDLE]:
        available = FEATURES[feature] and Path(program[0]).exists()
        cells.append(measure([*program, *FEATURES[feature].split()], folder, False) if available else "–")
    return cells


def main():
    chosen = [feature for feature in FEATURES if feature in sys.argv] or FEATURES
    cells = {}
    with tempfile.TemporaryDirectory() as folder:
        for rows in SIZES:
            measure([sys.executable, "-m", "benchmarks.features", "--inputs", str(rows)], folder, False)
            for feature in chosen:
                cells[feature, rows] = row(feature, folder)
                print(feature, rows, *cells[feature, rows], sep=" | ", file=sys.stderr)
        helps = [
            measure([*start, "--help"], folder, False) if Path(start[0]).exists() else "–"
            for start in ([sys.executable, "-m", "mklgui"], [BUNDLE])
        ]
    table = [["`--help`", "", "–", "–", *helps]]
    table += [[feature, f"{rows:,}", *cells[feature, rows]] for feature in chosen for rows in SIZES]
    publish("features", markdown_table(["Feature", "Rows", "Window", "Python", "Command", "Bundle"], table))


if __name__ == "__main__":
    if "--inside" in sys.argv:
        time_inside(*sys.argv[2:])
    elif "--inputs" in sys.argv:
        write_inputs(int(sys.argv[2]))
    else:
        main()
