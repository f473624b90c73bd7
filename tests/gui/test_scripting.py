"""Scripts and notebooks get the window's figures."""

import pytest
from PySide6.QtGui import QImage

import mklgui
from mklgui.core.errors import Refusal
from mklgui.core.resources import resource
from mklgui.experiments import load_session


@pytest.fixture(scope="module")
def session():
    return load_session(resource("examples", "sunspots.json"))


def test_a_notebook_gets_a_picture_at_twice_the_width_shown(session):
    png, size = mklgui.plot(session.runs[0].result)._repr_png_()
    assert QImage.fromData(png).width() == pytest.approx(2 * size["width"], rel=0.02)


def test_charts_are_chosen_by_name_and_saved_in_the_sessions_words(session, tmp_path):
    wording = session.wording.with_text("axis", "steps ahead", "lead time")
    mklgui.plot(session.replace(wording=wording), "Horizon", width=85).save(tmp_path / "a.svg")
    drawn = (tmp_path / "a.svg").read_text("utf-8")
    assert "lead time" in drawn
    assert "steps ahead" not in drawn


def test_an_unknown_chart_is_refused_with_the_choices(session):
    with pytest.raises(Refusal, match=r"no chart named 'Horizn'.*Horizon"):
        mklgui.plot(session, "Horizn")
