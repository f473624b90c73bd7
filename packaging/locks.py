"""What a lock file installs on one system."""

from pathlib import Path

from packaging.requirements import Requirement


def pins(lock: str, **system: str) -> dict[str, str]:
    """Each package's name and its pin. `system` holds the markers that differ from this machine's."""
    lines = (Path(__file__).resolve().parents[1] / "requirements" / f"{lock}.txt").read_text().splitlines()
    return {
        each.name: f"{each.name}{each.specifier}"
        for each in map(Requirement, lines)
        if each.marker is None or each.marker.evaluate(system)
    }
