"""Scores Auto on the systems of W. Gilpin's dysts benchmark (2021), beside its 16 published methods."""

from functools import partial

import numpy as np
import pandas as pd

from benchmarks.scores import AutoScores, chosen, command_line, shared_file
from benchmarks.tables import markdown_table, publish
from mklgui import Forecaster

SAMPLINGS = ("coarse", "fine")
SUBSET_STRIDE = 5


def smape(actual: np.ndarray, predicted: np.ndarray) -> float:
    return float(200 * np.mean(np.abs(actual - predicted) / (np.abs(actual) + np.abs(predicted))))


def split(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The published scores leave out the last value."""
    training = 5 * len(values) // 6
    return values[:training], values[training:-1]


def score_auto(values: np.ndarray) -> dict:
    training, actual = split(values)
    # sMAPE punishes a mean near zero, so the median is the forecast to give.
    return {"smape": smape(actual, Forecaster().fit(training).forecast(len(actual)).quantile(0.5))}


def by_system(ours: pd.Series, published: pd.DataFrame) -> str:
    rows = [
        [system, f"{ours[system]:.3g}", f"{scores.min():.3g}", scores.idxmin()]
        for system, scores in published.iterrows()
    ]
    return markdown_table(["System", "Auto", "Best published", "By"], rows)


def summary(ours: pd.Series, published: pd.DataFrame) -> str:
    medians, best = published.median(), published.min(axis=1)
    header = [
        "Auto's median",
        "The best method's median",
        "Median of each system's best",
        "Auto beats all 16 on",
    ]
    row = [
        f"**{ours.median():.3g}**",
        f"{medians.min():.3g} ({medians.idxmin()})",
        f"{best.median():.3g}",
        f"**{(ours < best).sum()}** of {len(ours)} systems",
    ]
    return markdown_table(header, [row])


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--parts", nargs="+", choices=SAMPLINGS, default=SAMPLINGS)
    options = parser.parse_args()
    saved = AutoScores("dysts", options.results)
    for sampling in options.parts:
        series = pd.read_csv(shared_file(f"dysts/{sampling}.csv"))
        sets = {"all": list(series), "subset": list(series)[::SUBSET_STRIDE]}
        systems = chosen(options.names, sets)
        published = pd.read_csv(shared_file(f"dysts/{sampling}-published-smape.csv"), index_col=0).loc[
            systems
        ]
        scores = [saved.get(f"{s}, {sampling}", partial(score_auto, series[s].to_numpy())) for s in systems]
        ours = pd.Series([score["smape"] for score in scores], systems)
        print(f"\n{sampling}\n\n{by_system(ours, published)}")
        publish(f"dysts-{sampling}", summary(ours, published), complete=systems in sets.values())


if __name__ == "__main__":
    main()
