"""The peers' valid times. Tuning them takes far longer than the rest, so they are kept between runs."""

import hashlib
import json
import tempfile
import warnings
from pathlib import Path

from benchmarks.forecasts import measure, peers
from benchmarks.forecasts.series import TRAINING, observe, orbit

_KEPT = Path(tempfile.gettempdir()) / "mklgui-peer-scores"


def peer_times(series: str, noise: float) -> dict[str, float]:
    truth, exponent = orbit(series).values[:, 0], orbit(series).exponent
    observed = observe(truth, noise)
    grids = repr({name: grid for name, (_, grid) in peers.PEERS.items()})
    kept = _KEPT / f"{hashlib.sha256(observed.tobytes() + grids.encode()).hexdigest()[:20]}.json"
    if not kept.exists():
        with warnings.catch_warnings(action="ignore"):
            runs = {name: peers.tuned(name, observed[:TRAINING], exponent) for name in peers.PEERS}
            times = {name: measure.valid_time(run, observed, truth, exponent) for name, run in runs.items()}
        _KEPT.mkdir(exist_ok=True)
        kept.write_text(json.dumps(times))
    return json.loads(kept.read_text())
