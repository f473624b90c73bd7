"""What `mklgui forecast` prints."""

import csv
import json
import sys
from collections.abc import Sequence
from typing import Any

from mklgui.cli.output import print_json, print_notes
from mklgui.experiments import SeriesResult
from mklgui.experiments.applying import Outlook
from mklgui.experiments.batch import FileForecast
from mklgui.publishing import as_csv
from mklgui.publishing.forecast_files import plain_forecast, summary_table


def print_forecast(
    outcome: SeriesResult | Outlook, as_json: bool, *, as_stream: bool = False, header: bool = True
) -> None:
    """In a stream of forecasts, each is one line of JSON, or rows that end in the time of their start."""
    titles, *rows = plain_forecast(outcome).lines() if outcome.forecast else [[]]
    if as_json:
        report: dict[str, Any] = {"column": outcome.task.columns[0], "summary": outcome.summary}
        report["notes"] = outcome.notes
        report |= _scores(outcome) | {str(t): [row[place] for row in rows] for place, t in enumerate(titles)}
        print(json.dumps(report, indent=None if as_stream else 2, allow_nan=False))
    else:
        print_notes([*outcome.notes, outcome.summary])
        if as_stream:
            titles, rows = [*titles, "from"], [[*row, rows[0][0]] for row in rows]
        csv.writer(sys.stdout, lineterminator="\n").writerows([titles] * (header and bool(rows)) + rows)
    sys.stdout.flush()


def print_summary(files: Sequence[FileForecast], as_json: bool) -> None:
    table = summary_table(files)
    print_notes(f"{each.path}: {each.problem}" for each in files if each.problem)
    if as_json:
        _, *rows = table.lines()
        print_json([dict(zip(table.header, row, strict=True)) for row in rows])
    else:
        print(as_csv(table).replace("\r\n", "\n"), end="")


def _scores(outcome: SeriesResult | Outlook) -> dict[str, Any]:
    if not isinstance(outcome, Outlook):
        return {}
    judged, time = outcome.applied.judgement, outcome.series.time
    scores: dict[str, Any] = {"new_rows": judged.rows, "one_step_rmse": judged.one_step_rmse}
    if (runs := judged.scores) is not None:
        scores |= {"steps": runs.steps, "free_run_rmse": runs.rmse().value, "crps": float(runs.crps.mean())}
        scores["persistence_rmse"] = runs.rmse(of_persistence=True).value
    return {"scores": scores, "departures": [time.labels([each[0], each[-1]]) for each in judged.departures]}
