import subprocess
import sys

# Importing these takes long enough to be felt, so each waits until it is needed.
HEAVY = {"pandas", "cvxpy", "loky", "sklearn", "scipy.linalg", "scipy.optimize", "scipy.stats"}
SCRIPT = """
import sys
from pathlib import Path
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox
from mklgui.gui import app, session_files
print(*sys.modules)

def look():
    window = next(each for each in application.topLevelWidgets() if isinstance(each, app.MainWindow))
    if window.findChild(QMessageBox):
        print(window.document.experiment.data.name)
        window.close()
    elif not window.loading.busy:
        raise KeyError("a fault")

session_files.ask = lambda *arguments: QMessageBox.StandardButton.Discard
application = QApplication([])
timer = QTimer(interval=20, timeout=look)
timer.start()
sys.exit(app.launch(Path(sys.argv[1])))
"""


def test_the_app_starts_light_opens_its_file_survives_a_fault_and_exits_cleanly(monthly_csv, app_home):
    command = [sys.executable, "-c", SCRIPT, monthly_csv]
    modules, name = subprocess.check_output(command, text=True, timeout=120).splitlines()[:2]
    assert not HEAVY & set(modules.split())
    assert name == "tank.csv"
    assert "a fault" in (app_home / "mklgui.log").read_text()
