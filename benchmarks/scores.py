"""What the forecast benchmarks share: their command line, and scores that are saved case by case."""

import argparse
import hashlib
import json
import re
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Collection
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[1]
CACHE = Path(tempfile.gettempdir()) / "mklgui-benchmarks"
_FORECASTER_LAYERS = ("forecasting", "dynamics", "models", "solvers", "kernels")


def shared_file(name: str) -> Path:
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        sys.exit(f"Skipped: this needs ../shared/data/{name}, which is not part of the project.")
    return path


def packaged_series(name: str, read: Callable) -> np.ndarray:
    """The values are kept, so that an environment without the package can score on them too."""
    kept = CACHE / f"{name}.npy"
    if not kept.exists():
        CACHE.mkdir(exist_ok=True)
        np.save(kept, np.asarray(read(), float).ravel())
    return np.load(kept)


def command_line(description: str, peers: Collection[str] = ()) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("names", nargs="*", help="the series or sets to score; all of them by default")
    parser.add_argument("--record", action="store_true", help="put the complete tables in the manual")
    parser.add_argument("--results", type=Path, help="keep Auto's scores here, and reuse them even if stale")
    if peers:
        parser.add_argument("--peers", nargs="*", choices=list(peers), help="measure peers instead of Auto")
    return parser


def chosen(names: list[str], sets: dict[str, Collection[str]]) -> list[str]:
    """The series that were asked for, singly or by their set's name."""
    known = list(dict.fromkeys(series for members in sets.values() for series in members))
    if unknown := set(names) - {*known, *sets}:
        sys.exit(f"There is no {min(unknown)!r}. Choose from: {'; '.join([*sets, *known])}.")
    asked = {series for name in names for series in sets.get(name, [name])}
    return [series for series in known if series in asked or not names]


def _timed(case: str, measure: Callable[[], object]):
    started = time.process_time()
    scores = measure()
    print(f"{case}: {scores} in {time.process_time() - started:.0f} CPU-s", file=sys.stderr, flush=True)
    return scores


class PeerScores:
    """Files of {case: {peer: score}} beside a benchmark.

    `peers.json` is what --peers measures. `earlier_peers.json` has scores under the same protocol from other
    code or another tuning. Where a peer is in both, its better score counts.
    """

    def __init__(self, benchmark: str) -> None:
        self.path = ROOT / "benchmarks" / benchmark / "peers.json"

    def of(self, case: str, peers: Collection[str], better: Callable = min) -> dict[str, float]:
        files = (self.path, self.path.with_stem("earlier_peers"))
        sources = [json.loads(file.read_text("utf-8")).get(case, {}) for file in files]
        return {peer: better(scores[peer] for scores in sources if peer in scores) for peer in peers}

    def measure(self, case: str, peer: str, measure: Callable[[], float]) -> None:
        with warnings.catch_warnings(action="ignore"):
            score = _timed(f"{case}, {peer}", measure)
        cases = json.loads(self.path.read_text("utf-8"))
        cases.setdefault(case, {})[peer] = float(f"{score:.4g}")
        lines = (json.dumps({name: scores}, ensure_ascii=False)[1:-1] for name, scores in cases.items())
        self.path.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


class AutoScores:
    """Auto's scores, a file for each case, so that a run can be resumed or split between processes.

    The usual folder is named after the code that forecasts and scores, so a change to either measures afresh.
    """

    def __init__(self, benchmark: str, folder: Path | None = None) -> None:
        if folder is None:
            layers = [file for layer in _FORECASTER_LAYERS for file in ROOT.glob(f"mklgui/{layer}/**/*.py")]
            harness = [*ROOT.glob(f"benchmarks/{benchmark}.py"), *ROOT.glob("benchmarks/*/*.py")]
            code = b"".join(file.read_bytes() for file in sorted([*layers, *harness]))
            folder = CACHE / hashlib.sha256(code).hexdigest()[:12]
        self.folder = folder / benchmark
        self.folder.mkdir(parents=True, exist_ok=True)

    def get(self, case: str, measure: Callable[[], dict]) -> dict:
        path = self.folder / (re.sub(r"\W+", "-", case) + ".json")
        if not path.exists():
            path.write_text(json.dumps(_timed(case, measure)))
        return json.loads(path.read_text())
