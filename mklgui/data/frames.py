"""pandas objects and masked arrays as datasets, and the times of a forecast as a pandas index."""

from datetime import timedelta, timezone
from typing import TYPE_CHECKING, Any

import numpy as np

from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.data.dataset import Dataset
from mklgui.data.options import Ambiguous, ReadOptions
from mklgui.data.reading.record import Reading
from mklgui.data.recordings import join_recordings
from mklgui.data.time_axis import DAY, CalendarAxis

if TYPE_CHECKING:
    import pandas as pd

    from mklgui.data.reading.time.times import Times

_ADVICE = {
    "spacing": "Resample the series, or pass its values alone to take each row as one step.",
    "repeats": "Keep one row for each time, or say which recording each row belongs to with `groups`.",
}


def dataset_from_pandas(values: Any, groups: Any = None, name: str = "Series") -> Dataset:
    """From a Series, a DataFrame or an array, in which masked values are gaps. The first column is preferred.

    Rows are put in the order of their times, and absent times are gaps. The times are the index, or else a
    column of dates. `groups` labels each row's recording, as the outer levels of a MultiIndex do.
    """
    if not hasattr(values, "to_numpy") or not hasattr(values, "iloc"):
        try:
            data = Dataset.from_array(np.ma.filled(np.ma.asarray(values, np.float64), np.nan), name)
        except TypeError as error:
            raise Refusal(f"A series must be numbers: {error}.") from error
        if groups is None:
            return data
        values = {column.name: column.values for column in data.columns}
    import pandas as pd

    frame = pd.DataFrame(
        values.rename("x") if isinstance(values, pd.Series) and values.name is None else values
    )
    if groups is None and frame.index.nlevels > 1:
        groups = [levels[0] if len(levels) == 2 else levels[:-1] for levels in frame.index]
    if groups is None:
        return _recording(frame, name)
    if len(groups) != len(frame) or pd.isna(labels := pd.Series(list(groups))).any():
        raise Refusal(f"The groups need a label for each of the {len(frame):,} rows.")
    parts = [
        _recording(frame.iloc[rows.index], str(label)) for label, rows in labels.groupby(labels, sort=False)
    ]
    return join_recordings(parts).replace(name=name)


def next_times(dataset: Dataset, count: int, like: Any = None) -> "pd.Index[Any]":
    """The times of the rows after the last observed one.

    They have the kind, name and time zone of `like`, the pandas object or index that gave the dataset.
    """
    import pandas as pd

    time, rows = dataset.time, dataset.observed_rows() + np.arange(count)
    index = (
        like if isinstance(like, pd.Index) else _time_index(like) if hasattr(like, "iloc") else pd.Index([])
    )
    if not isinstance(time, CalendarAxis):
        positions = np.array(time.labels(rows), np.float64)
        if isinstance(index, pd.TimedeltaIndex):
            return pd.to_timedelta(positions, unit="s").rename(index.name)
        is_whole = index.dtype.kind != "f" and not (time.start % 1 or time.step % 1)
        return pd.Index(positions.astype(np.int64) if is_whole else positions, name=index.name)
    stamps = pd.DatetimeIndex(time.stamps(rows), name=index.name)
    if isinstance(index, pd.PeriodIndex):
        return stamps.to_period(index.freq)  # type: ignore[arg-type]
    if time.utc_offset is None:
        return stamps
    fixed = timezone(timedelta(minutes=time.utc_offset))
    zone = getattr(index, "tz", None) or fixed
    if time.period == "second" and time.step % DAY:
        return stamps.tz_localize(fixed).tz_convert(zone)
    # Days and schedules keep their local hour when the clocks change.
    return stamps.tz_localize(zone, ambiguous=np.ones(count, bool), nonexistent="shift_forward")


def _time_index(values: Any) -> "pd.Index[Any]":
    import pandas as pd

    index: pd.Index[Any] = values.index.get_level_values(-1)
    dated = [column for _, column in pd.DataFrame(values).items() if _is_time(column.dtype)]
    return pd.Index(dated[0]) if dated and not _is_time(index.dtype) else index


def _is_time(dtype: Any) -> bool:
    return dtype.kind in "mM" or str(dtype).startswith("period")


def _recording(frame: "pd.DataFrame", name: str) -> Dataset:
    from mklgui.data.reading.cells import Kind
    from mklgui.data.reading.series import placed
    from mklgui.data.reading.table import Field, Table, distinct_names
    from mklgui.data.reading.time.spacing import axis_from

    columns = [(str(label), column) for label, column in frame.items() if not _is_time(column.dtype)]
    if not columns or not len(frame):
        raise Refusal("The series has no values.")
    fields = []
    for number, label in enumerate(distinct_names([label for label, _ in columns], len(columns)), 1):
        try:
            cells = columns[number - 1][1].to_numpy(np.float64, na_value=np.nan)
        except (TypeError, ValueError) as error:
            raise Refusal(
                f"The column {label!r} does not hold numbers. Leave it out, or make it the index."
            ) from error
        fields.append(Field(number, label, Kind.NUMBER, cells))
    table = Table(fields, np.arange(1, len(frame) + 1))
    reading = Reading(name, ReadOptions(time="none"), Monitor(), place="row")
    try:
        times = _times(_time_index(frame), reading)
        data = placed(table, times, fields[0], reading)
    except Ambiguous as question:
        raise Refusal(
            f"{question} {_ADVICE.get(question.setting or '', 'Give the index as dates.')}"
        ) from None
    # A lone row has no step, but its time says where in a series it belongs.
    is_lone = len(frame) == 1 and times is not None and np.isfinite(times.values[0])
    return data.replace(time=axis_from(times, 1.0)) if is_lone and times else data


def _times(index: "pd.Index[Any]", reading: Reading) -> "Times | None":
    import pandas as pd

    from mklgui.data.reading.cells import Kind, kind_of
    from mklgui.data.reading.table import Field
    from mklgui.data.reading.time.columns import dated_times, zoned
    from mklgui.data.reading.time.dates import seconds_of
    from mklgui.data.reading.time.times import Times
    from mklgui.data.reading.words import names_time

    name = str(index.name or "time")
    if isinstance(index, pd.PeriodIndex):
        index = index.to_timestamp()
    if isinstance(index, pd.DatetimeIndex):
        wall = seconds_of(index.tz_localize(None))
        times = Times(wall, name, (), is_date=True)
        return (
            times
            if index.tz is None
            else zoned(times, np.rint(wall - seconds_of(index.tz_convert(None))), reading)
        )
    if isinstance(index, pd.TimedeltaIndex):
        return Times(index.total_seconds().to_numpy(), name, ())
    if index.dtype.kind not in "iuf":
        cells = index.astype(str).to_numpy(object, na_value="")
        dated = [Field(0, name, Kind.DATE, cells)] if kind_of(cells[0]) is Kind.DATE else []
        return next(dated_times(dated, reading), None)
    # Whole numbers with no such name are only labels, which a sort or a reversal leaves out of order.
    is_time = index.dtype.kind == "f" or names_time(str(index.name or ""))
    if not is_time and len(index) > 2 and index.is_monotonic_decreasing and index[0] > index[-1] > 1:
        raise Refusal(
            f"The index falls from {index[0]} to {index[-1]}, so the rows may be newest first. "
            "Use sort_index() if they are, and reset_index(drop=True) if they are not."
        )
    if not is_time and not (index.is_monotonic_increasing and index.is_unique):
        return None
    return Times(index.to_numpy(np.float64), name if is_time else "step", (), unit="")
