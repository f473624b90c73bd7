import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from mklgui.charts import Bars, Line, Points
from mklgui.charts.catalogue import all_charts
from mklgui.charts.subject import Subject
from mklgui.charts.trajectory import trajectory
from mklgui.data import Dataset, Henon, Preparation, Simulation, StepAxis
from mklgui.experiments import Experiment, Pairs, Run, SeriesTask, TableTask, run
from mklgui.figures.colours import DARK, LIGHT
from mklgui.gui.plots import PlotArea
from mklgui.gui.widgets import theme
from mklgui.kernels import PRESETS
from mklgui.models.validation import Validation

LEFT = Qt.MouseButton.LeftButton


def run_of(experiment, name="Run", colour=0):
    return Run(name=name, result=run(experiment), colour=colour)


@pytest.fixture(scope="module")
def lorenz():
    data = Simulation(length=400).generate()
    return run_of(Experiment.on(data, pairs=Pairs(count=80), validation=Validation(folds=3)))


@pytest.fixture(scope="module")
def baseline(lorenz):
    return run_of(lorenz.result.experiment.replace(method="autoregression"), "Baseline", 1)


@pytest.fixture(scope="module")
def regression():
    load = np.linspace(0, 3, 12)
    data = Dataset.from_array(np.column_stack([load, np.sin(load)]), columns=["load", "wear"])
    return run_of(Experiment(data=data, task=TableTask(inputs=("load",), target="wear")))


@pytest.fixture
def area(qtbot):
    area = PlotArea()
    qtbot.addWidget(area)
    area.resize(1030, 480)
    area.show()
    QApplication.processEvents()
    return area


def marked(chart, label, kind=Line):
    return next(
        mark
        for mark in chart.marks
        if mark.label == label and isinstance(mark, kind) and mark.x_extent(chart.x)
    )


def pixels_of(widget, colour):
    QApplication.processEvents()
    image = widget.grab().toImage()
    rgb = np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4)[:, 2::-1].astype(int)
    return int((np.abs(rgb - QColor(colour).getRgb()[:3]).sum(axis=1) < 40).sum())


def drag(qtbot, canvas, start, by):
    qtbot.mouseMove(canvas.viewport(), start)
    qtbot.mousePress(canvas.viewport(), LEFT, pos=start)
    for share in (0.5, 1.0):
        # pyqtgraph drops moves that come sooner than this after the last.
        qtbot.wait(15)
        qtbot.mouseMove(canvas.viewport(), start + by * share)
    qtbot.mouseRelease(canvas.viewport(), LEFT, pos=start + by)


def scroll(canvas):
    middle, none = canvas.drawn.frame.center(), Qt.KeyboardModifier.NoModifier
    event = QWheelEvent(
        middle,
        QPointF(canvas.mapToGlobal(middle.toPoint())),
        QPoint(),
        QPoint(0, 240),
        Qt.MouseButton.NoButton,
        none,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(canvas.viewport(), event)


@pytest.mark.parametrize("fixture", ["lorenz", "baseline", "regression"])
@pytest.mark.parametrize("ran", [False, True])
def test_no_plot_in_sight_is_empty(area, request, fixture, ran):
    shown = request.getfixturevalue(fixture)
    area.show_runs([shown]) if ran else area.show_data(shown.result.experiment)
    for panel in area.in_sight():
        for tab in range(panel.tabs.count()):
            panel.tabs.setCurrentIndex(tab)
            panel.grab()
            assert not panel.chart.empty


def test_the_charts_hold_the_results_numbers(lorenz):
    result, charts = lorenz.result, all_charts(Subject.of([lorenz]))
    series, time = charts["Series"], result.series.time
    np.testing.assert_array_equal(marked(series, "One-step").y, result.direct.values[:, 0])
    forecast = next(
        m for m in series.marks if m.kind and len(m.x) and m.x[-1] == time.positions(result.forecast.rows[-1])
    )
    assert forecast.y[-1] == result.forecast.values[-1, 0]
    support = marked(series, "Support vectors", Points)
    np.testing.assert_array_equal(support.y, result.actual[np.sort(result.support_rows()), 0])
    errors = marked(charts["Residuals"], "Test").y
    assert np.sqrt(np.mean(errors**2)) == pytest.approx(result.direct.score.rmse)
    assert sum(charts["Histogram"].marks[0].lengths) == 100
    weights = charts["Weights"]
    bars = [mark for mark in weights.marks if isinstance(mark, Bars) and len(mark.lengths)]
    named = {weights.y.categories[round(bar.positions[0])]: bar.lengths[0] for bar in bars}
    assert named == dict(result.kernel_weights)


def test_a_table_is_judged_by_held_out_predictions(regression):
    charts = all_charts(Subject.of([regression]))
    np.testing.assert_array_equal(
        marked(charts["Agreement"], "Held out", Points).y, regression.result.validation.predicted
    )
    np.testing.assert_array_equal(marked(charts["Fit"], "Fitted curve").y, regression.result.curve[:, 1])


def test_a_trajectory_has_real_or_delay_coordinates(lorenz):
    subject = Subject.of([lorenz])
    real, delayed = trajectory(subject), trajectory(subject, delayed=True)
    assert (real.names, real.remarks, delayed.remarks) == (
        ("x", "y", "z"),
        ("y, z reconstructed from x",),
        (),
    )
    assert np.corrcoef(real.paths[1].points[:, 2], lorenz.result.states[:, 2])[0, 1] == pytest.approx(1)
    assert np.corrcoef(real.observed[:, 2], lorenz.result.series.column("z").values)[0, 1] == pytest.approx(1)
    lag = int(delayed.names[1].removesuffix(" back"))
    # Any longer, and Lorenz's two wings fold over each other.
    assert lag <= 2
    true, predicted = (path.points for path in delayed.paths)
    np.testing.assert_array_equal(true[:lag, 1], predicted[:lag, 1])
    assert np.corrcoef(predicted[lag:, 1], lorenz.result.free_run.values[:-lag, 0])[0, 1] == pytest.approx(1)
    assert not real.jumps
    assert trajectory(Subject(Experiment.on(Simulation(system=Henon(), length=200).generate()))).jumps


def test_a_run_is_drawn_in_real_coordinates_only_if_it_has_them_all(lorenz):
    task = SeriesTask(columns=("z", "x", "y"))
    joint = run_of(lorenz.result.experiment.replace(task=task, method="autoregression"))
    drawn = trajectory(Subject.of([joint]))
    assert drawn.names == ("x", "y", "z")
    assert np.corrcoef(drawn.paths[1].points[:, 2], joint.result.free_run.values[:, 0])[0, 1] > 0.999999
    assert trajectory(Subject.of([joint], "x"), delayed=True).names[0] == "now"
    blind = run_of(joint.result.experiment.replace(task=SeriesTask(columns=("z",))))
    assert trajectory(Subject.of([blind, joint])).names[0] == "now"


def test_the_prepared_series_has_a_tab_while_a_step_is_on(area):
    values = np.exp(np.sin(np.arange(60.0)))
    plain = Experiment.on(Dataset.from_array(values))
    logged = plain.replace(task=plain.task.replace(preparation=Preparation(log=True, difference=1)))
    area.show_data(logged)
    area.top.tabs.setCurrentIndex(1)
    assert area.top.chart.y.label == "change in log x"
    np.testing.assert_allclose(area.top.chart.marks[0].y[1:], np.diff(np.log(values)))
    area.show_data(logged.replace(data=Dataset.from_array(-values)))
    assert "needs positive values" in area.top.chart.message
    area.show_data(plain)
    assert area.top.tabs.count() == 1


def test_each_forecast_is_bold_for_its_own_horizon_in_a_fan_with_paths_on_request():
    made = run_of(Experiment.on(Simulation(system=Henon(), length=200).generate(), method="neighbours"))
    free, ahead = (
        made.result.free_run.replace(reliable_steps=7),
        made.result.forecast.replace(reliable_steps=3),
    )
    made = made.replace(result=made.result.replace(free_run=free, forecast=ahead))
    chart = all_charts(Subject.of([made]))["Series"]
    assert [len(mark.x) for mark in chart.marks if mark.kind == "Forecast"] == [7, 3]
    *_, outer, middle, inner = (mark for mark in chart.marks if mark.label == "50, 80, 90% bands")
    np.testing.assert_array_equal(outer.upper, ahead.upper[:, 0])
    np.testing.assert_array_equal([middle.lower, inner.lower, inner.upper], ahead.fan[[0, 1, 3], :, 0])
    assert not any(mark.label == "Paths" for mark in chart.showing().marks)
    paths = [mark.y for mark in chart.showing({"Paths"}).marks if mark.label == "Paths"]
    np.testing.assert_array_equal([paths[12], paths[23]], ahead.paths[[0, -1], :, 0])


def test_runs_keep_their_colours_in_both_themes(area, lorenz, baseline):
    for colours in LIGHT, DARK:
        theme.apply(colours)
        area.show_runs([baseline])
        assert pixels_of(area.top.canvas, colours.run_colour(0)) == 0
        area.show_runs([lorenz, baseline])
        assert all(pixels_of(area.top.canvas, colours.run_colour(position)) > 5 for position in (0, 1))
        assert pixels_of(area.top.canvas, colours.surface) > 50_000


def test_runs_on_other_data_are_owned_up_to(area, lorenz, regression):
    for runs in [lorenz, regression], [regression, lorenz]:
        area.show_runs(runs)
        assert "1 on other data not shown" in [entry.text for entry in area.top.legend.entries]


def test_zoom_is_linked_outlasts_new_runs_and_resets(area, qtbot, lorenz, baseline):
    area.show_runs([lorenz])
    area.errors.tabs.setCurrentIndex(1)
    top, below = area.top.canvas, area.errors.canvas
    whole = top.drawn.view[0]
    scroll(top)
    zoomed = top.drawn.view[0]
    assert whole[0] < zoomed[0] < zoomed[1] < whole[1]
    area.show_runs([baseline])
    assert top.drawn.view[0] == below.drawn.view[0] == zoomed
    assert area.charts()["Series"].x.limits == zoomed
    qtbot.keyClick(below, Qt.Key.Key_Right)
    assert top.drawn.view[0][0] > zoomed[0]
    qtbot.mouseDClick(top.viewport(), LEFT)
    assert top.drawn.view[0] == below.drawn.view[0] == area.top.chart.fit_x() != zoomed


@pytest.mark.parametrize("step", [1.0, 4e-11])
def test_dragging_the_boundary_asks_for_a_new_split(area, qtbot, step):
    data = Dataset.from_array(np.sin(np.arange(200))).replace(time=StepAxis(step=step, unit="s", name="time"))
    area.show_data(Experiment.on(data))
    QApplication.processEvents()
    drawn = area.top.canvas.drawn
    start, end = (QPoint(round(drawn.across(row * step)), 60) for row in (149.5, 99.5))
    with qtbot.waitSignal(area.split_moved, timeout=1000) as moved:
        drag(qtbot, area.top.canvas, start, end - start)
    assert moved.args == [0.5]
    assert area.top.canvas.zoom == [None, None]


def test_the_trajectory_turns_and_follows_its_slider(area, qtbot, lorenz):
    area.show_runs([lorenz])
    space, before = area.space, area.space.pose
    drag(qtbot, space.canvas, QPoint(80, 60), QPoint(50, 0))
    assert space.pose.azimuth == pytest.approx(before.azimuth + 30)
    space.slider.setValue(7)
    assert len(marked(space.chart, "Forecast").x) == len(marked(space.chart, "Observed").x)
    tips = [mark.xy for mark in space.chart.marks if mark.kind == "Observed"]
    np.testing.assert_allclose(tips[0], space.pose.project(space.trajectory.paths[0].points[6:7]))


def test_the_read_out_shows_names_as_plain_text(area, qtbot):
    area.show_data(Experiment.on(Dataset.from_array(np.arange(50.0), columns=["<b>x"])))
    canvas = area.top.canvas
    qtbot.mouseMove(canvas.viewport(), QPoint(round(canvas.drawn.across(20)), 50))
    assert canvas.readout.text() == "20\nObserved: 20"
    assert canvas.readout.textFormat() == Qt.TextFormat.PlainText


def test_enlarging_choosing_a_column_and_asking_for_a_line(area, qtbot, lorenz):
    joint = lorenz.result.experiment.replace(
        task=SeriesTask(columns=("x", "y", "z")), method="autoregression"
    )
    area.show_runs([run_of(joint)])
    area.errors.enlarge.click()
    QApplication.processEvents()
    assert area.errors.size() == area.size()
    qtbot.keyClick(area, Qt.Key.Key_Escape)
    qtbot.keyClick(area.top.columns, "z")
    assert area.top.chart.y.label == "z"
    entry = next(entry for entry in area.top.legend.entries if entry.text == "One-step")
    qtbot.mouseClick(area.top.legend, LEFT, pos=entry.box.center().toPoint())
    charts = area.charts()
    drawn = [{mark.label for mark in charts[f"Series {name}"].showing().marks} for name in "xz"]
    assert ["One-step" in labels for labels in drawn] == [False, True]


def test_a_map_opens_close_enough_to_read_unless_the_horizon_was_chosen():
    automatic = Experiment.on(Simulation(system=Henon(), transient=0).generate(), method="persistence")
    chosen = automatic.replace(task=automatic.task.replace(steps=500))
    views = [all_charts(Subject.of([run_of(each)]))["Forecast"].x.limits for each in (automatic, chosen)]
    assert 2800 < views[0][0] < 3000 < views[0][1] < 3100
    assert views[1][1] == 3499


def test_overlaid_runs_open_where_they_can_be_judged(lorenz, baseline):
    low, high = all_charts(Subject.of([lorenz, baseline]))["Series"].x.limits
    times = lorenz.result.series.time.positions(lorenz.result.free_run.rows)
    assert low < times[0] < low + (high - low) / 3
    assert times[lorenz.result.errors.reliable_steps] < high <= times[-1]


@pytest.mark.parametrize(("factor", "drawn"), [(-10.0, 2), (10.0, 6)])
def test_a_run_that_runs_away_ends_as_it_leaves_the_data_but_growth_is_drawn(lorenz, factor, drawn):
    forecast = lorenz.result.forecast.replace(values=factor ** np.arange(6)[:, None], lower=None, upper=None)
    wild = lorenz.replace(result=lorenz.result.replace(forecast=forecast, free_run=None))
    marks = [
        mark for mark in all_charts(Subject.of([wild]))["Series"].marks if isinstance(mark, Line | Points)
    ]
    values = {value for mark in marks if mark.kind in ("Forecast", "No longer reliable") for value in mark.y}
    assert values == set(factor ** np.arange(drawn))
    assert [list(mark.y) for mark in marks if mark.label == "Ran away"] == [[-10]] * (drawn == 2)


def test_a_long_series_opens_on_both_its_test_run_and_its_forecast(area):
    data = Dataset.from_array(np.sin(np.arange(30_000) / 9))
    area.show_runs([run_of(Experiment.on(data, method="persistence"))])
    for chart, start in zip(area.top.seen(), (22_500, 30_000), strict=True):
        low, high = chart.fit_x()
        assert 0.5 < (high - start) / (high - low) < 1
    area.top.stretches["all"].click()
    assert (area.top.canvas.drawn.view[0], len(area.top.seen())) == ((0, 30_499), 1)
    area.top.reset_zoom()
    assert len(area.top.seen()) == 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "values", [[1.0], [3.0] * 9, [np.nan] * 9, [1e300, -1e300] * 5, [1e-300, 3e-300] * 5]
)
def test_odd_series_can_be_looked_at(area, values):
    area.show_data(Experiment.on(Dataset.from_array(values)))
    area.grab()
    assert area.top.canvas.drawn.x_ticks
    assert area.top.canvas.drawn.y_ticks


def test_a_crop_that_leaves_nothing_is_explained(area, lorenz):
    experiment = lorenz.result.experiment
    area.show_data(experiment.replace(task=experiment.task.replace(preparation=Preparation(first=999))))
    assert "only 400" in area.top.chart.message


def test_a_right_click_opens_the_plots_own_menu(area, lorenz):
    area.show_runs([lorenz])
    viewport, point = area.top.canvas.viewport(), QPoint(200, 50)
    QApplication.sendEvent(
        viewport, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, viewport.mapToGlobal(point))
    )
    menu = QApplication.activePopupWidget()
    assert menu.actions()[-1].text() == "&Export figure…"
    menu.close()


def test_overlaid_weights_name_every_kernel_that_counts(area, lorenz):
    experiment = lorenz.result.experiment.replace(validation=None)
    family = run_of(
        experiment.replace(machine=experiment.machine.replace(kernels=PRESETS["Chebyshev family"]))
    )
    area.show_runs([lorenz, family])
    area.top.show_chart(area.charts()["Weights"])
    drawn = area.top.canvas.drawn
    counted = {
        name for each in (lorenz, family) for name, weight in each.result.kernel_weights if weight > 0.01
    }
    assert counted <= set(drawn.chart.y.categories)
    assert len(drawn.y_ticks) == len(drawn.chart.y.categories)
