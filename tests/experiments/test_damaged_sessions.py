"""A session with any one field changed is refused, or opens and draws every chart."""

import base64
import json
import random
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from mklgui.charts.catalogue import all_charts
from mklgui.charts.subject import Subject
from mklgui.core.errors import Refusal
from mklgui.experiments import GALLERY, load_session
from mklgui.figures import Figure, FigureOptions, write_figure
from mklgui.publishing import results_table

STORED = [*sorted((Path(__file__).parent / "formats").glob("version-*")), *map(Path, GALLERY.values())]


@cache
def single_runs():
    """Each stored run in a session of its own, as JSON. Large ones would only be slower."""
    sessions = []
    for path in STORED:
        document = json.loads(path.read_bytes())
        for run in document["session"]["runs"]:
            session = document["session"] | {"runs": [run], "selected": [0]}
            sessions.append(json.dumps(document | {"session": session}))
    return [text for text in sessions if len(text) < 300_000]


def is_array(value):
    return isinstance(value, dict) and "base64" in value


def fields(holder):
    for key in range(len(holder)) if isinstance(holder, list) else holder:
        yield holder, key
        if isinstance(holder[key], dict | list) and not is_array(holder[key]):
            yield from fields(holder[key])


def other_array(stored, chance):
    """With a checksum to match, so that only its place among the rest can give it away."""
    array = np.atleast_1d(np.frombuffer(base64.b64decode(stored["base64"])).reshape(stored["shape"]))
    others = array[:-1], array[:0], array[..., :-1], array.ravel(), array.T, array[None], np.r_[array, array]
    filled = (np.full_like(array, value) for value in (0, -1, np.nan, np.inf))
    other = chance.choice([*others, *filled])
    raw = other.tobytes()
    return {"shape": other.shape, "base64": base64.b64encode(raw).decode(), "crc32": zlib.crc32(raw)}


def other_value(value, chance):
    if is_array(value):
        return other_array(value, chance)
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return chance.choice([0, -1, value + 1, value - 1, 3 * value + 70, 10**6, 10**12])
    if isinstance(value, float):
        return chance.choice([0.0, -value, value / 2, 1e-300, 1e300])
    if isinstance(value, str):
        return chance.choice(["", "other", "x", "series", "table", "kernels", "gaussian", "log"])
    if isinstance(value, list):
        return chance.choice([[], value[1:], value + value[-1:], value[::-1]])
    return chance.choice([0, 1, 10**6, "other", {}])


def damaged(seed):
    chance = random.Random(seed)
    document = json.loads(chance.choice(single_runs()))
    # By name first, or the many settings of kernels would crowd out the rest.
    by_name = {}
    for holder, key in fields(document):
        by_name.setdefault(key if isinstance(key, str) else "item", []).append((holder, key))
    holder, key = chance.choice(by_name[chance.choice(sorted(by_name))])
    if (draw := chance.random()) < 0.1:
        del holder[key]
    else:
        holder[key] = None if draw < 0.2 else other_value(holder[key], chance)
    return document


def opens_and_draws(seed, folder):
    (folder / "session.json").write_text(json.dumps(damaged(seed)))
    try:
        session = load_session(folder / "session.json")
    except Refusal:
        return False
    charts = []
    # The editor may hold settings that leave no rows, which the window says in the plot's place.
    with suppress(Refusal):
        charts += all_charts(Subject(session.experiment)).values()
    if runs := [run.worded(session.wording) for run in session.runs]:
        charts += all_charts(Subject.of(runs).looked_into()).values()
        results_table(runs)
    if charts:
        write_figure(Figure(charts, FigureOptions()), folder / "charts.svg")
    return True


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_session_with_one_field_changed_is_refused_or_draws(qapp, tmp_path):
    outcomes = [opens_and_draws(seed, tmp_path) for seed in range(80)]
    assert 10 < sum(outcomes) < 70


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        (("runs", 0, "result", "direct", "start"), 40, "run 1 .* rows of direct lie outside the series"),
        (("runs", 0, "result", "experiment", "task", "columns"), ["other"], "no column named 'other'"),
        (("experiment", "task", "columns"), ["other"], "no column named 'other'"),
        (("runs", 0, "result", "experiment", "task", "preparation", "last"), 30, "outside the series"),
    ],
)
def test_parts_that_do_not_fit_each_other_are_named(place, value, message, tmp_path):
    document = json.loads((STORED[0].parent / "version-3.json").read_bytes())
    holder = document["session"]
    for key in place[:-1]:
        holder = holder[key]
    holder[place[-1]] = value
    (tmp_path / "work.json").write_text(json.dumps(document))
    with pytest.raises(Refusal, match=f"work.json is damaged.*{message}"):
        load_session(tmp_path / "work.json")


@pytest.mark.parametrize("name", ["shifted-start.json", "unknown-column.json"])
def test_the_shared_cases_are_refused(shared, name):
    with pytest.raises(Refusal, match="is damaged"):
        load_session(shared / "cases" / "sessions" / name)
