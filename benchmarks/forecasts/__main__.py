"""Scores Auto on simulated series beside the peers' recorded scores, or with --peers measures those."""

from functools import partial

from benchmarks.forecasts import cases, reports
from benchmarks.forecasts.cases import ROUGH, TIMED, TIMED_PEERS, peers_for, score_auto, score_peer
from benchmarks.forecasts.series import DEVELOPED_ON, UNSEEN
from benchmarks.measured.quick_peers import QUICK_PEERS
from benchmarks.scores import AutoScores, chosen, command_line
from benchmarks.tables import publish

SETS = {"developed": DEVELOPED_ON, "unseen": UNSEEN}
SINGLES = {"lorenz": (cases.whole_lorenz, reports.whole_lorenz), "laser": (cases.santa_fe, reports.santa_fe)}
PARTS = (*TIMED, *ROUGH, *SINGLES)


def series_in(condition: str) -> list[str]:
    # Only the built-in systems can be simulated with noise in their dynamics.
    return [*DEVELOPED_ON] if condition == "kicked" else [*DEVELOPED_ON, *UNSEEN]


def report(condition: str, ours: dict[str, dict]) -> None:
    complete = len(ours) == len(series_in(condition))
    if condition in ROUGH:
        publish(f"forecasts-{condition}", reports.rough(ours, condition), complete)
        return
    for title, members in SETS.items():
        if part := {series: auto for series, auto in ours.items() if series in members}:
            table = reports.valid_times(part, condition)
            publish(f"forecasts-{title}-{condition}", table, len(part) == len(members))
    if condition == "noisy":
        publish("forecasts-clouds", reports.clouds(ours), complete)


def main() -> None:
    parser = command_line(__doc__, [*TIMED_PEERS, *QUICK_PEERS])
    parser.add_argument("--parts", nargs="+", choices=PARTS)
    options = parser.parse_args()
    asked, saved = chosen(options.names, SETS), AutoScores("forecasts", options.results)
    for part in options.parts or ((*TIMED, *ROUGH) if options.names else PARTS):
        named = {f"{series}, {part}": series for series in asked if series in series_in(part)}
        if part in SINGLES:
            if options.peers is None:
                measure, table = SINGLES[part]
                publish(f"forecasts-{part}", table(saved.get(part, measure)))
        elif options.peers is not None:
            for case, series in named.items():
                for peer in peers_for(part):
                    if peer in options.peers or not options.peers:
                        reports.RECORDED.measure(case, peer, partial(score_peer, peer, series, part))
        elif named:
            print(f"\n{part}")
            report(part, {s: saved.get(case, partial(score_auto, s, part)) for case, s in named.items()})


if __name__ == "__main__":
    main()
