"""Prints a benchmark's table and, with --record, puts it in the manual."""

import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

DOCS = Path(__file__).resolve().parents[1] / "docs"


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def publish(name: str, text: str, complete: bool = True) -> None:
    """The manual marks the place with the lines `<!-- name -->` and `<!-- /name -->`."""
    print(f"\n{text}\n", flush=True)
    if "--record" not in sys.argv or not complete:
        return
    block = re.compile(rf"(<!-- {name} -->\n).*?(<!-- /{name} -->)", re.DOTALL)
    for page in DOCS.rglob("*.md"):
        old = page.read_text("utf-8")
        if block.search(old):
            page.write_text(block.sub(lambda found: f"{found[1]}{text}\n{found[2]}", old), "utf-8")
            return
    raise LookupError(f"No page in docs/ has a block named {name}.")
