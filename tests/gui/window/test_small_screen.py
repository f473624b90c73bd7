"""Everything fits a 1080p laptop at 150%, which leaves 1280 × 670, and can be worked from the keyboard."""

import pytest
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QScreen
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QDialog,
    QLabel,
    QMenu,
    QScrollArea,
    QTabBar,
    QTreeWidget,
    QWidget,
)

from mklgui.core.resources import resource
from mklgui.experiments import load_session
from mklgui.gui.forms.fold import Fold
from mklgui.gui.plots import Plot
from mklgui.gui.shell.page_list import PAGES
from mklgui.gui.state.outline import EDITABLE_METHODS
from mklgui.gui.state.worker import running_jobs
from mklgui.gui.widgets import ElidedLabel

SCREEN = QSize(1280, 670)
TITLE_BAR = 30


def is_clipped(widget):
    if not widget.parentWidget().rect().adjusted(-1, -9999, 1, 9999).contains(widget.geometry()):
        return True
    metrics = widget.fontMetrics()
    match widget:
        case ElidedLabel():
            return metrics.horizontalAdvance(widget.text()) > widget.width()
        case QLabel() if widget.wordWrap():
            return widget.heightForWidth(widget.width()) > widget.height()
        case QLabel() | QAbstractButton() | QTabBar():
            return widget.size().expandedTo(widget.sizeHint()) != widget.size() or "…" in said(widget)[:-1]
        case QComboBox():
            return metrics.horizontalAdvance(widget.currentText()) > widget.width() - 26
        case QTreeWidget():
            shown = [column for column in range(widget.columnCount()) if not widget.isColumnHidden(column)]
            narrow = [
                column for column in shown if widget.columnWidth(column) < widget.sizeHintForColumn(column)
            ]
            return bool(narrow) or widget.horizontalScrollBar().maximum() > 0
        case QAbstractItemView() | QScrollArea():
            return widget.horizontalScrollBar().maximum() > 0
        case Plot() if not widget.chart.empty:
            drawn, entries = widget.canvas.drawn, widget.legend.entries
            words = [label for _, label in drawn.y_ticks] + [entry.text for entry in entries]
            return (
                any("…" in word for word in words)
                or any(entry.box.bottom() > widget.legend.height() for entry in entries)
                or drawn.style.width(drawn.chart.x.label) > drawn.frame.width()
                or drawn.style.width(drawn.chart.y.label) > drawn.area.height()
            )
    return False


def said(widget):
    return (
        widget.chart.title if isinstance(widget, Plot) else getattr(widget, "text", widget.accessibleName)()
    )


def misfits(top):
    for _ in range(3):
        QApplication.processEvents()
    inside = [each for each in top.findChildren(QWidget) if each.isVisible() and each.window() is top]
    # What an item view scrolls is its own affair.
    views = [each for each in inside if isinstance(each, QAbstractItemView)]
    inside = [each for each in inside if not any(v is not each and v.isAncestorOf(each) for v in views)]
    return [f"{type(each).__name__} {said(each)}" for each in inside if is_clipped(each)]


@pytest.fixture
def on_laptop(new_user, monkeypatch):
    monkeypatch.setattr(QScreen, "availableSize", lambda _: SCREEN)

    def open_with(example):
        user = new_user(load_session(resource("examples", f"{example}.json")))
        user.window.showNormal()
        user.window.resize(SCREEN)
        return user

    return open_with


@pytest.mark.parametrize("example", ["henon-kernels", "sunspots", "small-table"])
def test_every_page_fits(on_laptop, example):
    user = on_laptop(example)
    for title in PAGES:
        user.window.pages.turn_to(title)
        user.wait()
        assert (title, misfits(user.window), user.window.size()) == (title, [], SCREEN)
        for tabs in user.window.pages.current.findChildren(QTabBar):
            for tab in range(1, tabs.count() * tabs.isVisible()):
                tabs.setCurrentIndex(tab)
                user.wait()
                assert (tabs.tabText(tab), misfits(user.window), user.window.size()) == (
                    tabs.tabText(tab),
                    [],
                    SCREEN,
                )
    user.window.pages.turn_to("Forecast")
    user.window.runs.table.selectAll()
    assert misfits(user.window) == []
    user.document.commit("deletion", user.document.session.replace(runs=(), selected=()))
    assert (misfits(user.window), user.window.size()) == ([], SCREEN)


def test_every_fold_and_every_method_fits_the_side_panel(on_laptop):
    user = on_laptop("henon-kernels")
    panel, width = user.sidebar.method, user.sidebar.width()
    for fold in user.sidebar.findChildren(Fold):
        fold.set_open(True)
        assert (fold.objectName(), misfits(user.window)) == (fold.objectName(), [])
    user.choose("File", "Type your own")
    assert (misfits(user.window), user.window.size()) == ([], SCREEN)
    for kind in EDITABLE_METHODS:
        panel.chooser.activated.emit(panel.chooser.findText(kind.label))
        for row in [None, *panel.rows.values()] if panel.tree.isVisible() else [None]:
            panel.tree.setCurrentItem(row or panel.tree.currentItem())
            assert (kind.label, misfits(user.window), user.sidebar.width()) == (kind.label, [], width)


def test_every_dialog_fits(on_laptop, monthly_csv):
    user = on_laptop("henon-kernels")
    user.will_pick(monthly_csv)
    for entry in (
        ("File", "Import"),
        ("Edit", "Names"),
        ("Edit", "All settings"),
        ("Analyse", "Sweep"),
        ("Analyse", "Chebyshev"),
        ("Reproduce", "MKL"),
        ("Reproduce", "Chebyshev"),
        ("Export", "Figure"),
        ("Export", "Results"),
        ("Help", "Quick"),
        ("Help", "About"),
    ):
        user.choose(*entry, wait=False)
        if entry[0] in ("File", "Export"):
            user.qtbot.waitUntil(lambda: not running_jobs(), timeout=60_000)
        (dialog,) = (each for each in user.window.findChildren(QDialog) if each.isVisible())
        assert (entry, misfits(dialog)) == (entry, [])
        assert dialog.width() <= SCREEN.width(), entry
        assert dialog.height() + TITLE_BAR <= SCREEN.height(), entry
        dialog.close()
    user.window.sources.many_chosen.emit([monthly_csv] * 2)
    (dialog,) = (each for each in user.window.findChildren(QDialog) if each.isVisible())
    assert (misfits(dialog), dialog.size().boundedTo(SCREEN - QSize(0, TITLE_BAR))) == ([], dialog.size())
    dialog.close()


def test_the_check_sees_a_label_that_is_cut(user):
    user.sidebar.run_bar.buttons["diagnose"].setFixedWidth(30)
    assert "_ActionButton Diagnose" in misfits(user.window)


def activate(user):
    user.window.activateWindow()
    user.qtbot.waitUntil(user.window.isActiveWindow)


def test_every_shortcut_answers_its_keys_wherever_the_focus_is(on_laptop):
    user, heard = on_laptop("henon-kernels"), []
    activate(user)
    menus = user.window.menuBar().findChildren(QMenu)
    actions = {action for menu in menus for action in menu.actions() if action.shortcuts()}
    assert len(actions) > 25
    for action in actions:
        action.triggered.disconnect()
        action.triggered.connect(lambda _=False, action=action: heard.append(action))
        action.setEnabled(True)
    field = user.sidebar.dataset.split.controls["test_fraction"].field
    for focus in (field, user.window.runs.table, user.window.results.plots.top.canvas):
        focus.setFocus()
        for action in actions:
            # Some platforms add a media key, which has no character to send.
            for keys in (keys for keys in action.shortcuts() if keys[0].key() < Qt.Key.Key_Back):
                if keys.toString() == "Del" and focus is not user.window.runs.table:
                    continue
                if focus is field and action.text() == "&Paste data":
                    continue
                heard.clear()
                user.qtbot.keyClick(focus, keys[0].key(), keys[0].keyboardModifiers())
                assert heard == [action], f"{keys.toString()} in {focus}"


def test_the_keyboards_place_can_always_be_seen(on_laptop):
    user = on_laptop("henon-kernels")
    activate(user)
    window, visited, unseen = user.window, [], []
    window.focusNextPrevChild(True)
    while (focus := window.focusWidget()) not in visited:
        visited.append(focus)
        around = focus.parentWidget()
        focused = around.grab().toImage()
        focus.clearFocus()
        if focused == around.grab().toImage():
            unseen.append(f"{type(focus).__name__} {focus.accessibleName()}")
        focus.setFocus(Qt.FocusReason.TabFocusReason)
        window.focusNextPrevChild(True)
    assert len(visited) > 25
    assert unseen == []
