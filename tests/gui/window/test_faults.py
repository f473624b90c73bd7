import pytest
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from mklgui.gui.plots import canvas
from mklgui.gui.plots.top_panel import TopPanel


def test_macos_is_left_no_menu_role_to_guess(user):
    menus = [menu for menu in user.window.menuBar().children() if isinstance(menu, QMenu) and menu.title()]
    roles = {entry.text(): entry.menuRole() for menu in menus for entry in menu.actions()}
    assert QAction.MenuRole.TextHeuristicRole not in roles.values()
    assert roles["&Quit"] == QAction.MenuRole.QuitRole


@pytest.mark.parametrize(
    ("owner", "step"), [(TopPanel, "show_subject"), (canvas, "arrange"), (canvas.Backdrop, "paint")]
)
def test_a_fault_in_a_chart_is_told_in_its_place_and_passes(user, monkeypatch, app_home, owner, step):
    real = getattr(owner, step)

    def faulty(*arguments):
        chart = getattr(arguments[-1], "chart", arguments[0])
        if not getattr(chart, "empty", False):
            raise KeyError("a fault")
        return real(*arguments)

    top = user.window.findChild(TopPanel)
    with monkeypatch.context() as patch:
        patch.setattr(owner, step, faulty)
        user.press("run")
        user.window.grab()
        user.qtbot.waitUntil(lambda: "went wrong" in top.canvas.chart.message)
    assert "a fault" in (app_home / "mklgui.log").read_text()
    user.enter(user.sidebar.solver.fit, "C", "7")
    user.press("run")
    assert not top.canvas.chart.empty
