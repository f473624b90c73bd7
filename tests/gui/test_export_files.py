import base64
import io
import re
import shutil
import subprocess
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from pypdf import PdfReader
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from scipy.ndimage import minimum_filter

from mklgui.charts import Axis, Chart, HeatMap, Line, Points
from mklgui.charts.catalogue import all_charts
from mklgui.charts.subject import Subject
from mklgui.core.errors import Cancelled, Refusal
from mklgui.core.monitor import Monitor
from mklgui.data import Dataset
from mklgui.experiments import Experiment, Pairs, Run, run
from mklgui.figures import Figure, FigureOptions, write_figure, write_report
from mklgui.figures.colours import DARK
from mklgui.figures.formats import as_image, as_pdf, as_png, as_svg
from mklgui.gui.widgets import theme

NAME = '<b>=1+1 & "a_b%"'
LABELS = [
    NAME,
    "Observed",
    "Forecast",
    "90% band",
    "step",
    "(b) Kernel weights",
    "Gaussian σ=2.5",
]


@pytest.fixture(scope="module")
def shown():
    values = np.sin(np.arange(150) / 4) + 0.05 * np.random.default_rng(0).normal(size=150)
    data = Dataset.from_array(values, name="Tank\n<i>level\x01", columns=[NAME])
    return Run(name="<u>mine", result=run(Experiment.on(data, pairs=Pairs(count=50))))


@pytest.fixture(scope="module")
def charts(shown):
    return all_charts(Subject.of([shown]))


@pytest.fixture
def figure(charts):
    panels = [charts[name] for name in ("Series", "Weights", "Trajectory")]
    return Figure(panels, FigureOptions(width=160, height=100, resolution=200))


def grey(image, width=200, height=125):
    small = image.scaled(width, height, mode=Qt.TransformationMode.SmoothTransformation)
    small = small.convertToFormat(QImage.Format.Format_Grayscale8)
    return np.frombuffer(small.constBits(), np.uint8).reshape(height, -1)[:, :width].astype(float)


def svg_texts(content):
    return "".join(text.text for text in ET.fromstring(content).iterfind(".//{*}text"))


def test_png_has_the_size_and_resolution_asked_for(figure):
    theme.apply(DARK)
    image = QImage.fromData(as_png(figure))
    assert (image.width(), image.height()) == (1260, 787)
    assert round(image.dotsPerMeterX() * 0.0254) == 200
    assert image.pixelColor(0, 0).name() == "#ffffff"
    assert 0.1 < np.mean(grey(image) < 240) < 0.6


def test_svg_keeps_text_as_text(figure):
    content = as_svg(figure)
    root = ET.fromstring(content)
    assert (root.get("width"), root.get("height")) == ("160mm", "100mm")
    assert all(label in svg_texts(content) for label in LABELS)
    assert not [element for element in root.iter() if element.tag.endswith(("}b", "}i", "}image"))]


def test_pdf_keeps_text_as_text_at_the_size_asked_for(figure):
    (page,) = PdfReader(io.BytesIO(as_pdf(figure))).pages
    assert [side * 25.4 / 72 for side in page.mediabox[2:]] == pytest.approx([160, 100], abs=0.2)
    heights = []

    def measure(text, matrix, text_matrix, font, size):
        if text.strip() == "Observed":
            heights.append(abs(size * matrix[0] * text_matrix[0]))

    text = " ".join(page.extract_text(visitor_text=measure).split())
    assert all(label in text for label in LABELS)
    assert heights == [pytest.approx(8, rel=0.02)] * 2
    assert not page.images


@pytest.mark.parametrize(
    ("suffix", "command"),
    [
        (".svg", ["rsvg-convert", "-w", "1260", "-o", "seen.png", "figure.svg"]),
        (".pdf", ["pdftoppm", "-r", "200", "-png", "-singlefile", "figure.pdf", "seen"]),
    ],
)
def test_other_programs_draw_the_vector_files_like_the_png(figure, tmp_path, suffix, command):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    # Zoomed in, so that lines would run over the axes unless the file clips them.
    x = np.arange(100)
    clipped = Chart(
        "Clipped", Axis(limits=(40, 60)), Axis(limits=(-0.5, 0.5)), (Line(x, np.sin(x), width=3),)
    )
    heat = Chart("Heat", marks=(HeatMap(np.arange(12).reshape(3, 4), label="RMSE"),))
    figure = Figure([*figure.charts, clipped, heat], figure.options.replace(font_size=6, columns=2))
    write_figure(figure, tmp_path / f"figure{suffix}")
    subprocess.run(command, cwd=tmp_path, check=True)
    theirs, ours = grey(QImage(str(tmp_path / "seen.png"))), grey(as_image(figure))
    assert np.corrcoef(theirs.ravel(), ours.ravel())[0, 1] > 0.98


def test_a_million_points_make_a_small_file():
    line = Line(np.arange(1e6), np.random.default_rng(0).normal(size=10**6))
    assert len(as_svg(Figure([Chart("Noise", marks=(line,), along_time=True)], FigureOptions()))) < 200_000


def test_a_tangle_is_drawn_from_few_pieces_and_keeps_its_outliers(monkeypatch):
    turn = np.arange(20_000) / 3
    radius = 1 + 0.03 * np.sin(turn / 7.1)
    radius[12_345] = 2
    line = Line(radius * np.cos(turn), radius * np.sin(turn), width=0.5)
    figure = Figure([Chart("", marks=(line,))], FigureOptions(width=60, resolution=150))
    size, thinned = len(as_svg(figure)), as_image(figure)
    monkeypatch.setattr("mklgui.figures.painting.uncovered", lambda pieces, *_: pieces)
    assert size < len(as_svg(figure)) / 2
    ours, whole = (grey(image, image.width(), image.height()) for image in (thinned, as_image(figure)))
    # No ink lies more than a pixel from ink that was kept.
    assert (minimum_filter(ours, 3) - whole).max() < 64


def test_the_legend_leaves_out_what_is_beyond_the_view():
    marks = Line([0, 1], [0, 1], label="Near"), Line([5, 6], [0, 1], label="Far")
    words = svg_texts(as_svg(Figure([Chart("", Axis(limits=(0, 2)), marks=marks)], FigureOptions())))
    assert ("Near" in words, "Far" in words) == (True, False)


def test_a_cloud_of_dots_makes_a_small_pdf():
    dots = Points(*np.random.default_rng(0).normal(size=(2, 10_000)), size=2, opacity=0.5)
    assert len(as_pdf(Figure([Chart("", marks=(dots,))], FigureOptions()))) < 400_000


@pytest.mark.parametrize(
    ("changes", "cause"),
    [({"width": 1000, "height": 1000, "resolution": 2400}, "too large"), ({"font_size": 40}, "do not fit")],
)
def test_an_impossible_figure_leaves_the_old_file(figure, tmp_path, changes, cause):
    path = tmp_path / "figure.png"
    path.write_text("old")
    with pytest.raises(Refusal, match=cause):
        write_figure(Figure(figure.charts, figure.options.replace(**changes)), path)
    assert path.read_text() == "old"


def test_the_html_report_needs_no_other_file(shown, charts, tmp_path):
    write_report([shown], charts, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    sources = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert sources
    drawn = [
        svg_texts(base64.b64decode(source.removeprefix("data:image/svg+xml;base64,"))) for source in sources
    ]
    assert NAME in drawn[0]
    assert any("Gaussian σ=2.5" in texts for texts in drawn)


def test_the_pdf_report_has_its_figures_and_words(shown, charts, tmp_path):
    write_report([shown], charts, tmp_path / "report.pdf")
    text = " ".join(
        " ".join(page.extract_text().split()) for page in PdfReader(tmp_path / "report.pdf").pages
    )
    for expected in (
        "<u>mine",
        "steps ahead",
        "duality gap",
        "Methods",
        "C = 1000",
        "Versions",
    ):
        assert expected in text


def test_a_cancelled_drawing_leaves_its_painter_tidy(qapp, qtlog):
    monitor = Monitor()
    monitor.cancel()
    with pytest.raises(Cancelled):
        as_image(Figure([Chart("", marks=(Line([0, 1], [0, 1]),))], FigureOptions(resolution=50)), monitor)
    assert not qtlog.records
