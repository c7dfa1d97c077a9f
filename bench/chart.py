"""Draws saved results as an SVG bar chart: python3 -m bench.chart RESULTS.json... > docs/performance.svg"""

import json
import math
import sys
from html import escape
from pathlib import Path

from bench.cases import CASES

LEFT = 330
ROW = 24
# Pixels for each doubling, on an axis that starts at this ratio.
DOUBLING = 62
LEAST = 0.25


def position(ratio: float) -> int:
    return LEFT + round(DOUBLING * math.log2(max(ratio, LEAST) / LEAST))


def bar(top: int, case: str, rival: str, ratio: float) -> str:
    goal = CASES[case].goal
    colour = "#2e7d5b" if ratio >= goal else "#c77700"
    return (
        f'<text x="{LEFT - 8}" y="{top + 13}" text-anchor="end">{escape(CASES[case].title)}</text>'
        f'<rect x="{LEFT}" y="{top}" width="{position(ratio) - LEFT}" height="17" fill="{colour}"/>'
        f'<rect x="{position(goal) - 1}" y="{top - 2}" width="2" height="21"/>'
        f'<text x="{position(max(ratio, goal)) + 6}" y="{top + 13}">{ratio:.1f}x {escape(rival)}</text>'
    )


def main() -> None:
    results = [result for path in sys.argv[1:] for result in json.loads(Path(path).read_text())["results"]]
    shown = [result for result in results if result["shape"] == "payments" and result["ratio"]]
    height = ROW * (len(shown) + 2)
    print(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 900 {height}" font-family="sans-serif" font-size="13">'
    )
    print('<rect width="100%" height="100%" fill="white"/>')
    print(f'<text x="{LEFT}" y="18">Times as fast as the fastest rival (log scale); the black mark is the goal</text>')
    for row, result in enumerate(shown):
        print(bar(ROW * row + 32, result["case"], result["rivals"][0]["name"], result["ratio"]))
    print("</svg>")


if __name__ == "__main__":
    main()
