"""Scores Auto on measured series beside the peers' recorded scores, or with --peers measures those."""

import time
from functools import partial
from statistics import geometric_mean, median

from benchmarks.measured.auto import Auto
from benchmarks.measured.library_peers import LIBRARY_PEERS
from benchmarks.measured.protocol import rolling_deciles, score
from benchmarks.measured.quick_peers import QUICK_PEERS
from benchmarks.measured.series import FURTHER, TWELVE, load
from benchmarks.scores import AutoScores, PeerScores, chosen, command_line
from benchmarks.tables import markdown_table, publish

PEERS = QUICK_PEERS | LIBRARY_PEERS
SETS = {"twelve": TWELVE, "further": FURTHER}
RECORDED = PeerScores("measured")


def measure(method, name: str) -> dict[str, float]:
    series = load(name)
    return score(rolling_deciles(method, series), series)


def measure_auto(name: str) -> dict[str, float]:
    """With the CPU seconds of the search, of the slowest update, and of a long forecast with its bands."""
    series, spent, contenders = load(name), {}, []

    def timed(part, work):
        started = time.process_time()
        outcome = work()
        spent[part] = max(spent.get(part, 0), time.process_time() - started)
        return outcome

    class Timed(Auto):
        def __init__(self, task):
            timed("fit", partial(super().__init__, task))
            contenders.append(self)

        def learn(self, rows):
            timed("update", partial(super().learn, rows))

    scores = score(rolling_deciles(Timed, series), series)
    timed("forecast", lambda: contenders[0].forecaster.forecast(200).lower)
    return scores | spent


def _peer_crps(peer: str, name: str) -> float:
    return measure(PEERS[peer], name)["crps"]


def report(title: str, ours: dict[str, dict]) -> None:
    peers = {name: RECORDED.of(name, PEERS) for name in ours}
    ratios = {name: ours[name]["crps"] / min(peers[name].values()) for name in ours}
    rows = [
        [
            f"`{name}`",
            *(f"{crps:.3f}" for crps in peers[name].values()),
            f"**{auto['crps']:.3f}**",
            f"{ratios[name]:.2f}",
            f"{auto['held']:.0%}",
        ]
        for name, auto in ours.items()
    ]
    wins = sum(auto["crps"] < peers[name]["Chronos-2"] for name, auto in ours.items())
    calibrated = sum(0.7 <= auto["held"] <= 0.9 for auto in ours.values())
    table = markdown_table(["Series", *PEERS, "Auto", "÷ best peer", "In the 80% band"], rows)
    summary = (
        f"Over the best peer, Auto's CRPS has a median of **{median(ratios.values()):.2f}**, a geometric "
        f"mean of **{geometric_mean(ratios.values()):.2f}** and a worst of **{max(ratios.values()):.2f}**.\n"
        f"It is lower than Chronos-2's on **{wins}** of {len(ours)}. "
        f"The 80% band holds 70% to 90% on **{calibrated}**."
    )
    publish(f"measured-{title}", f"{table}\n\n{summary}", complete=len(ours) == len(SETS[title]))


def main() -> None:
    options = command_line(__doc__, PEERS).parse_args()
    names = chosen(options.names, SETS)
    if options.peers is not None:
        for peer in options.peers or PEERS:
            for name in names:
                RECORDED.measure(name, peer, partial(_peer_crps, peer, name))
        return
    saved = AutoScores("measured", options.results)
    for title, members in SETS.items():
        if ours := {name: saved.get(name, partial(measure_auto, name)) for name in names if name in members}:
            report(title, ours)


if __name__ == "__main__":
    main()
