"""The simulated benchmark's tables, each from Auto's scores by series."""

from statistics import geometric_mean

import numpy as np

from benchmarks.forecasts.cases import peers_for
from benchmarks.scores import PeerScores
from benchmarks.tables import markdown_table

RECORDED = PeerScores("forecasts")
RELEASED = "Auto 0.2.0"


def valid_times(ours: dict[str, dict], condition: str) -> str:
    rows, ratios = [], []
    for series, auto in ours.items():
        *times, released = RECORDED.of(
            f"{series}, {condition}", [*peers_for(condition), RELEASED], max
        ).values()
        ratios.append((auto["time"] / max(times), auto["time"] / released))
        row = [series, *(f"{time:.1f}" for time in times), f"**{auto['time']:.1f}**"]
        rows.append(row + [f"{ratio:.2f}" for ratio in ratios[-1]])
    means = [f"**{geometric_mean(column):.2f}**" for column in zip(*ratios, strict=True)]
    header = ["Series", *peers_for(condition), "Auto", "÷ best peer", f"÷ {RELEASED}"]
    return markdown_table(header, [*rows, ["All", *[""] * (len(header) - 3), *means]])


def clouds(ours: dict[str, dict]) -> str:
    def cells(over_fixed, rank, held):
        return [f"{over_fixed:.2f}", f"{rank:.2f}", *(f"{share:.0%}" for share in held)]

    scores = [(auto["over_fixed"], auto["rank"], auto["held"]) for auto in ours.values()]
    over_fixed, rank, held = zip(*scores, strict=True)
    overall = cells(geometric_mean(over_fixed), np.mean(rank), np.mean(held, axis=0))
    rows = [[series, *cells(*own)] for series, own in zip(ours, scores, strict=True)]
    header = ["Series", "CRPS ÷ fixed width", "Horizons' rank correlation"]
    header += ["Held: first third", "Second", "Last", "Calm starts", "Stormy"]
    return markdown_table(header, [*rows, ["All", *(f"**{cell}**" for cell in overall)]])


def rough(ours: dict[str, dict], condition: str) -> str:
    rows, ratios = [], []
    for series, auto in ours.items():
        peers = RECORDED.of(f"{series}, {condition}", peers_for(condition)).values()
        ratios.append(auto["crps"] / min(peers))
        rows.append(
            [series, *(f"{crps:.3f}" for crps in peers), f"**{auto['crps']:.3f}**", f"{ratios[-1]:.2f}"]
        )
    header = ["Series", *peers_for(condition), "Auto", "÷ best peer"]
    last = ["All", *[""] * (len(header) - 2), f"**{geometric_mean(ratios):.2f}**"]
    return markdown_table(header, [*rows, last])


def whole_lorenz(auto: dict) -> str:
    return markdown_table(["Valid time"], [[f"**{auto['time']:.1f}**"]])


def santa_fe(auto: dict) -> str:
    header = ["The competition's 100 values", "Median of 20 later origins", "Worst of them"]
    return markdown_table(
        header, [[f"**{auto['first']:.3f}**", f"**{auto['median']:.3f}**", f"{auto['worst']:.2f}"]]
    )
