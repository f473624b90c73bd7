import pytest

from mklgui.data import Equations, Logistic, Simulation
from mklgui.experiments import GALLERY, Experiment, Session, TableTask, load_session

LOGISTIC = Session(experiment=Experiment.on(Simulation(system=Logistic(), length=200).generate()))


def view_of(user, name):
    page = user.window.pages.turn_to("Explore")
    page.tabs.setCurrentIndex(list(page.views).index(name))
    user.wait()
    return page, page.view


def test_the_diagram_refines_on_zoom_and_a_click_opens_the_series(new_user, qtbot):
    user = new_user(LOGISTIC)
    page, view = view_of(user, "bifurcation")
    assert "r = 3, 3.45, 3.54" in page.headline.sentence.text()
    assert not user.document.modified

    view.exponent.canvas.zoom_to((3.82, 3.86))
    qtbot.waitUntil(lambda: view.outcome.values[0] == 3.82 and not page.lane.busy)
    refined = view.outcome
    view.diagram.clicked.emit(3.835002, 0.5)
    qtbot.waitUntil(lambda: view.series.chart.title == "At r = 3.835")
    assert len(set(user.document.experiment.data.column("x").values.round(6))) == 3
    assert view.outcome is refined
    user.document.undo()
    assert view.series.chart.title == "At r = 4"

    view.ends[0].edited.emit(5.0)
    assert user.document.session.exploration.span is None


def test_the_lesson_opens_on_its_view_and_plays(user, qtbot):
    user.choose("Gallery", "Lesson: the butterfly")
    qtbot.waitUntil(lambda: user.window.pages.title == "Explore")
    page, view = view_of(user, "butterfly")
    assert "Press Play" in page.lesson.text()
    assert list(page.charts()) == ["Equations", "Model", "Size of the cloud"]
    view.play.click()
    qtbot.waitUntil(lambda: 1 < view.step.value() < 30)
    view.play.click()
    held = view.step.value()
    qtbot.wait(120)
    assert (view.step.value(), view.play.text()) == (held, "Play")


def test_the_plane_moves(user):
    _, view = view_of(user, "section")
    view.axis.activated.emit(2)
    view.level.setValue(100)
    assert user.document.session.exploration.level == pytest.approx(view.outcome[0].extent[:, 2].mean())
    # At the height of Lorenz's fixed points, z rises only where |x| is past theirs.
    view.choose(level=27)
    assert all((mark.xy[0] * mark.xy[1] > 72).all() for mark in view.section.chart.marks)


def test_a_table_says_why_there_is_nothing(new_user):
    data = load_session(GALLERY["Chebyshev kernels on a table of 16 rows"]).experiment.data
    user = new_user(Session(experiment=Experiment(data=data, task=TableTask(inputs=("x",), target="y"))))
    for name in "bifurcation", "climate":
        assert "regression table" in view_of(user, name)[0].headline.sentence.text()


def test_typed_equations_mark_mistakes_and_have_sliders(user):
    user.choose("File", "Type your own")
    system = user.sidebar.dataset.system
    editor = system.equations

    def typed(text):
        editor.field.setPlainText(text)
        editor.check()
        user.wait()
        return user.document.experiment.data

    before = user.document.experiment.data
    assert typed("# 🦋\nu <- k*u*(1 - w)\nk = 3.2") is before
    assert [mark.cursor.selectedText() for mark in editor.field.extraSelections()] == ["w"]
    assert typed("u <- 2*u") is before
    assert "infinity" in editor.problem.text()
    assert editor.field.toPlainText() == "u <- 2*u"

    assert typed("u <- k*u*(1 - u)\nk = 3.2").names == user.document.experiment.task.columns == ("u",)
    user.enter(system.parameters.form, "k", "2.5")
    user.wait()
    assert user.document.experiment.data.column("u").values == pytest.approx(0.6)
    assert "k = 2.5" in editor.field.toPlainText()
    user.document.undo()
    assert editor.field.toPlainText().endswith("k = 3.2")


def test_a_built_in_system_can_be_edited_as_text(user):
    before = user.document.experiment.data
    user.sidebar.dataset.system.type.click()
    user.wait()
    after = user.document.experiment.data
    assert isinstance(after.origin.system, Equations)
    assert after.columns == before.columns
