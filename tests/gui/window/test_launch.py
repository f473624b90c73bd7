import subprocess
import sys

# Importing these takes long enough to be felt, so each waits until it is needed.
HEAVY = {"pandas", "cvxpy", "loky", "sklearn", "scipy.linalg", "scipy.optimize", "scipy.stats"}
SCRIPT = """
import sys
from pathlib import Path
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox
from mklgui.gui import app
from mklgui.gui.messages import prompts
print(*sys.modules)

def look():
    window = next(each for each in application.topLevelWidgets() if isinstance(each, app.MainWindow))
    if window.findChild(QMessageBox):
        print(window.document.experiment.data.name)
        print(window.fontMetrics().inFont("a"))
        window.close()
    elif not window.loading.busy:
        raise KeyError("a fault")

prompts.ask = lambda *arguments: QMessageBox.StandardButton.Discard
application = QApplication([])
timer = QTimer(interval=20, timeout=look)
timer.start()
sys.exit(app.launch(Path(sys.argv[1])))
"""


def test_the_app_starts_light_without_fonts_opens_its_file_and_survives_a_fault(
    monthly_csv, app_home, monkeypatch
):
    (app_home / "no-fonts.conf").write_text("<fontconfig/>")
    monkeypatch.setenv("FONTCONFIG_FILE", str(app_home / "no-fonts.conf"))
    command = [sys.executable, "-c", SCRIPT, monthly_csv]
    modules, name, legible = subprocess.check_output(command, text=True, timeout=120).splitlines()[:3]
    assert not HEAVY & set(modules.split())
    assert (name, legible) == ("tank.csv", "True")
    assert "a fault" in (app_home / "mklgui.log").read_text()
