"""Times how long the designer's preview of a large file takes to follow an edit. Exits with 1 if it is too long."""

import argparse
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from bench.data import Data
from tests.designer import running_designer

BUILD = Path(__file__).resolve().parents[1] / "build"
GOAL_SECONDS = 0.2
REPEATS = 5
EDITS: dict[str, dict[str, object]] = {
    "every column": {},
    "fixed width with a trailer": {
        "format": "fixed",
        "columns": [{"name": "account", "width": 14}, {"name": "amount", "width": 12, "scale": 2, "pad": "0"}],
        "trailer": [{"fields": [{"value": "sum(amount)", "width": 26}]}],
    },
    "a split by value": {"path": "out-{region}.csv"},
    "a sort": {"order": "payee desc"},
    "a filter that no row passes": {"filter": "region = 'nowhere'"},
    "an invalid rule": {"rule": [{"when": "amount >", "path": "big.csv"}]},
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench designer", description=__doc__)
    parser.add_argument("--rows", type=int, default=9_000_000, help="payments (default: 9000000, which is 1 GB)")
    parser.add_argument("--data", type=Path, default=BUILD / "bench", help="where the input is kept")
    options = parser.parse_args()
    options.data.mkdir(parents=True, exist_ok=True)
    slowest = 0.0
    with ExitStack() as cleanup:
        source = Data(BUILD / "release/bench_data", options.data.resolve(), options.rows, cleanup).file("payments").path
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        designer = cleanup.enter_context(running_designer(BUILD / "release/outfeed", folder))
        tree = {"source": {"payments": {"path": str(source)}}}
        designer("save", job="job.toml", tree=tree | {"export": [{}]})
        print(f"| Preview of {source.stat().st_size / 1e9:.2f} GB | Median | Slowest |\n|---|---|---|")
        for title, keys in EDITS.items():
            times = []
            for _ in range(REPEATS):
                start = time.perf_counter()
                preview = designer("preview", job="job.toml", tree=tree | {"export": [{"path": "out.csv"} | keys]})
                times.append(time.perf_counter() - start)
                assert bool(preview["problems"]) == ("rule" in keys), preview["problems"]
            print(f"| {title} | {statistics.median(times) * 1000:.0f} ms | {max(times) * 1000:.0f} ms |")
            slowest = max(slowest, *times)
    return int(slowest > GOAL_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
