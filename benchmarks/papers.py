"""Both papers' studies: their tables, and how long they take.

python -m benchmarks.papers [--record] [--nested] [--servo PATH]
"""

import argparse
import time
from pathlib import Path

from benchmarks.tables import markdown_table, publish
from mklgui.core.parallel import core_count
from mklgui.experiments.studies import Study, reproduce_chebyshev, reproduce_mkl

BESIDE_THE_CHECKOUT = Path(__file__).resolve().parents[2] / "shared/data/reference/servo.data"


def report(study: Study) -> str:
    findings = "\n".join(f"- {line}" for line in (*study.findings, *study.notes))
    return f"{markdown_table(study.header, study.cells)}\n\n{study.caption}\n\n{findings}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record", action="store_true")
    parser.add_argument("--nested", action="store_true", help="only the second paper's table, with nesting")
    parser.add_argument("--servo", default=BESIDE_THE_CHECKOUT if BESIDE_THE_CHECKOUT.exists() else None)
    options = parser.parse_args()
    if options.nested:
        publish("chebyshev-paper", report(reproduce_chebyshev(servo=options.servo, nested=True)))
        return

    start = time.perf_counter()
    first = reproduce_mkl()
    middle = time.perf_counter()
    second = reproduce_chebyshev(servo=options.servo)
    end = time.perf_counter()
    publish("mkl-paper", report(first))
    print(report(second))
    rows = [
        ("Zhang and Hu, 7 rows", core_count(), f"{middle - start:.0f} s", "60 s"),
        (f"Zhao, Feng and Yan, {len(second.rows)} rows", core_count(), f"{end - middle:.0f} s", "300 s"),
    ]
    publish("paper-times", markdown_table(("Study", "Cores", "Time", "Target on 2 cores"), rows))


if __name__ == "__main__":
    main()
