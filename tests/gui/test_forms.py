from typing import Literal

import pytest
from PySide6.QtCore import Qt

from mklgui.core.errors import Refusal
from mklgui.core.spec import Spec, setting
from mklgui.gui.forms import SpecForm


class Sample(Spec):
    price: float = setting(1 / 3, "Price", "Raise it <now>.", gt=0, usual=(1e-2, 1e6), log=True)
    count: int | None = setting(None, "Count", "How many.", ge=1, labels=("All",))
    kind: Literal[1, 2] = setting(1, "Kind", "Which.", labels=("First", "Second"))
    on: bool = setting(False, "On", "Whether.")
    widths: tuple[float, ...] | None = setting(None, "Widths", "One each.")


@pytest.fixture
def form(qtbot):
    form = SpecForm(Sample())
    qtbot.addWidget(form)
    form.show()
    return form


def enter(qtbot, form, name, text):
    form.controls[name].field.setText(text)
    qtbot.keyClick(form.controls[name].field, Qt.Key.Key_Return)


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("price", "2.5e-7", 2.5e-7),
        ("price", "8/3", 8 / 3),
        ("count", "1e3", 1000),
        ("price", "0,25", 0.25),
        ("widths", "1, 2.5 3", (1, 2.5, 3)),
        ("widths", "1,5 2,5", (1.5, 2.5)),
    ],
)
def test_typed_values_reach_the_spec(qtbot, form, name, text, value):
    with qtbot.waitSignal(form.changed) as signal:
        enter(qtbot, form, name, text)
    assert signal.args == [Sample(**{name: value})]


@pytest.mark.parametrize("text", ["-1", "0", "nan", "inf", "1,000", "much", "", "1/0"])
def test_a_refused_value_is_put_back_with_its_reason(qtbot, form, text):
    with qtbot.assertNotEmitted(form.changed):
        enter(qtbot, form, "price", text)
    assert form.problem.isVisible()
    assert form.problem.text().startswith("Price should be")
    assert form.controls["price"].field.text() == "0.333333"


def test_a_list_that_could_mean_two_things_is_put_back(qtbot, form):
    with qtbot.assertNotEmitted(form.changed):
        enter(qtbot, form, "widths", "1,5")
    assert "more than one way" in form.problem.text()
    assert form.controls["widths"].field.text() == ""


def test_leaving_a_field_untouched_does_not_round_it(qtbot, form):
    qtbot.keyClick(form.controls["price"].field, Qt.Key.Key_Return)
    assert form.spec.price == 1 / 3


def test_a_blank_optional_number_is_none(qtbot, form):
    form.set_spec(Sample(count=4))
    qtbot.keyClick(form.controls["count"].field, Qt.Key.Key_Up)
    assert form.spec.count == 5
    enter(qtbot, form, "count", "")
    assert form.spec.count is None


def test_a_slider_covers_the_usual_range_and_commits_when_let_go(qtbot, form):
    dragged, changed = [], []
    form.dragged.connect(lambda spec: dragged.append(spec.price))
    form.changed.connect(lambda spec: changed.append(spec.price))
    slider = form.controls["price"].slider
    slider.setSliderDown(True)
    for position in (0, slider.maximum() // 2, slider.maximum()):
        with qtbot.waitSignal(form.dragged):
            slider.setValue(position)
    assert (dragged, changed) == ([0.01, 100, 1e6], [])
    slider.setSliderDown(False)
    assert changed == [1e6]


def test_choices_and_switches_keep_their_types(qtbot, form):
    form.controls["kind"].field.setCurrentText("Second")
    form.controls["on"].field.click()
    assert form.spec == Sample(kind=2, on=True)
    with qtbot.assertNotEmitted(form.changed):
        form.set_spec(Sample())
    assert form.controls["kind"].field.currentText() == "First"


def test_a_problem_shows_only_in_the_form_that_has_its_setting(form):
    assert not form.show_problem(Refusal("Elsewhere.", "other"))
    assert form.show_problem(Refusal("Too many.", "count"))
    assert form.problem.text() == "Too many."
