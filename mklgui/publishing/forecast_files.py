"""A forecast as the command line writes it, and the summary and the folder of many files' forecasts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from mklgui.core.export_folder import ExportFolder
from mklgui.experiments import Prediction, SeriesResult
from mklgui.experiments.applying import Outlook
from mklgui.experiments.batch import FileForecast
from mklgui.publishing.table import Cell, Moment, Table, write_table

_SUMMARY = (
    *("file", "column", "values", "model", "next time", "next value", "lower", "upper", "reliable steps"),
    *("one-step RMSE", "summary", "problem", "notes", "forecast file"),
)


def plain_forecast(outcome: SeriesResult | Outlook) -> Table:
    """Further columns are named after what they hold, so that a header never starts with the user's text."""
    forecast = outcome.forecast
    assert forecast is not None
    columns: dict[str, Sequence[Cell]] = {
        "time": list(map(Moment, outcome.series.time.labels(forecast.rows)))
    }
    others = [each for each, _ in outcome.what_ifs] if isinstance(outcome, Outlook) else []
    for each in forecast, *others:
        condition = "" if each is forecast else f" if {each.label}"
        for channel, name in enumerate(outcome.task.columns):
            for part, values in _parts(each, channel).items():
                columns[(f"{part}_{name}" if channel else part) + condition] = values
    return Table("Forecast", list(columns), list(zip(*columns.values(), strict=True)), digits=6)


def summary_table(files: Sequence[FileForecast]) -> Table:
    rows = []
    for each, shown, name in zip(files, _shown(files), _file_names(files), strict=True):
        cells: dict[str, Cell] = {"file": shown, "problem": each.problem or None}
        if each.outcome is not None and not each.problem:
            cells |= _facts(each.outcome) | {"forecast file": name}
        rows.append([cells.get(title) for title in _SUMMARY])
    return Table("Summary", _SUMMARY, rows, minor=frozenset({"notes", "forecast file"}), digits=6)


def write_forecasts(files: Sequence[FileForecast], folder: str | Path, overwrite: bool = False) -> None:
    """summary.csv, and a table for each file that has a forecast."""
    with ExportFolder(Path(folder), overwrite).replacing() as new:
        write_table(summary_table(files), new / "summary.csv")
        for each, name in zip(files, _file_names(files), strict=True):
            if each.outcome is not None and not each.problem:
                write_table(plain_forecast(each.outcome), new / name)


def _parts(forecast: Prediction, channel: int) -> dict[str, list[Cell]]:
    parts = {"forecast": forecast.values, "lower": forecast.lower, "upper": forecast.upper}
    blank: list[Cell] = [None] * len(forecast.values)
    return {part: blank if values is None else values[:, channel].tolist() for part, values in parts.items()}


def _facts(outcome: SeriesResult | Outlook) -> dict[str, Cell]:
    forecast, series = outcome.forecast, outcome.series
    assert forecast is not None
    if isinstance(outcome, Outlook):
        model, error = outcome.applied.result.model, outcome.applied.judgement.one_step_rmse
    else:
        model, error = outcome.model, float(outcome.errors.rmse[0, 0]) if outcome.errors else None
    value, lower, upper = (values[0] for values in _parts(forecast, 0).values())
    return {
        "column": outcome.task.columns[0],
        "values": len(series),
        "model": model.description,
        "next time": Moment(series.time.labels([forecast.start])[0]),
        "next value": value,
        "lower": lower,
        "upper": upper,
        "reliable steps": forecast.reliable_steps,
        "one-step RMSE": error,
        "summary": outcome.summary,
        "notes": " ".join([*series.notes, *outcome.notes]),
    }


def _shown(files: Sequence[FileForecast]) -> list[str]:
    """Each with its folder, where the name alone would not tell."""
    uses = Counter(path.name for path in {each.path for each in files})
    told = (each.path if uses[each.path.name] > 1 else each.path.name for each in files)
    return [str(each).encode(errors="replace").decode() for each in told]


def _file_names(files: Sequence[FileForecast]) -> list[str]:
    """They differ even where the system ignores case."""
    names: dict[str, str] = {}
    numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(1))
    for each in files:
        stem = each.path.stem.encode(errors="replace").decode()[:100]
        numbered = (f"{stem}{f'-{n}' * (n > 1)}.forecast.csv" for n in numbers[stem.casefold()])
        name = next(name for name in numbered if name.casefold() not in names)
        names[name.casefold()] = name
    return list(names.values())
