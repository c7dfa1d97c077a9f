"""Results, as a Markdown table and as JSON."""

import json
import os
import platform
from dataclasses import asdict, dataclass, field

from bench.cases import CASES
from bench.race import Timing

HEADING = """| Job | Shape | Outfeed | Fastest rival | Ratio | Goal | Memory goal | Met |
|---|---|---|---|---|---|---|---|"""


def described(timing: Timing) -> str:
    seconds = f"{timing.seconds:.2f} s" if timing.seconds >= 0.1 else f"{timing.seconds * 1000:.1f} ms"
    return seconds if timing.megabytes is None else f"{seconds}, {timing.megabytes:,.0f} MB"


@dataclass(frozen=True)
class Result:
    case: str
    shape: str
    outfeed: Timing | None = None
    # The fastest first.
    rivals: list[Timing] = field(default_factory=list)
    failure: str | None = None

    @property
    def ratio(self) -> float | None:
        return self.rivals[0].seconds / self.outfeed.seconds if self.outfeed and self.rivals else None

    @property
    def verdict(self) -> str:
        case = CASES[self.case]
        if not self.outfeed:
            return "failed"
        if self.ratio is not None and self.ratio < case.goal:
            return "no"
        if case.megabytes and (self.outfeed.megabytes or 0) > case.megabytes:
            return "not in memory"
        return "" if self.ratio is None else "yes"

    def markdown(self) -> str:
        case = CASES[self.case]
        cells = [
            case.title,
            self.shape,
            described(self.outfeed) if self.outfeed else "",
            f"{self.rivals[0].name} {described(self.rivals[0])}" if self.rivals else "",
            f"{self.ratio:.2f}x" if self.ratio else "",
            f"{case.goal:g}x",
            f"{case.megabytes} MB" if case.megabytes else "",
            self.verdict,
        ]
        return f"| {' | '.join(cells)} |"


def as_json(results: list[Result], payments: int) -> str:
    machine = {"architecture": platform.machine(), "cores": len(os.sched_getaffinity(0))}
    entries = [
        asdict(each) | {"ratio": each.ratio, "goal": CASES[each.case].goal, "met": each.verdict} for each in results
    ]
    return json.dumps({"machine": machine, "payments": payments, "results": entries}, indent=2) + "\n"
