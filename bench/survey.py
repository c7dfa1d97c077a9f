"""Times every source against every format, and every feature on every shape of data and through every interface."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench.data import BUILD, SHAPES, Data
from bench.features import EBCDIC_FIELDS, FEATURES, FIXED_FIELDS, FORMATS, Feature, Keys
from bench.peers import Command
from bench.race import Failure, finished
from tests.designer import running_designer

MEMORY = Path("/dev/shm")


def toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {toml(each)}" for key, each in value.items()) + "}"
    return f"[{', '.join(map(toml, value))}]" if isinstance(value, list) else json.dumps(value)


def job(source: Keys, export: Keys) -> Keys:
    return {"source": {"rows": source}, "export": [({} if "rule" in export else {"path": "out.csv"}) | export]}


@contextmanager
def saved(tree: Keys) -> Iterator[Path]:
    """A job file in a folder of its own, which takes its output and state."""
    with tempfile.TemporaryDirectory(prefix="outfeed-bench-", dir=MEMORY) as folder:
        path = Path(folder, "job.toml")
        path.write_text("".join(f"{key} = {toml(value)}\n" for key, value in tree.items()))
        yield path


def flags(feature: Feature) -> list[str]:
    """None for a feature that takes tables, which only a job has."""
    keys = feature.export | {f"in_{key}": value for key, value in feature.source.items()}
    if any("{" in toml(value) for key, value in keys.items() if key != "path"):
        return []
    path = keys.pop("path", "out.csv")
    texts = {key: ",".join(value) if isinstance(value, list) else str(value) for key, value in keys.items()}
    return [path, *(f"--{key.replace('_', '-')}={text.replace('True', 'true')}" for key, text in texts.items())]


def print_table(corner: str, columns: Iterable[str], rows: Iterable[tuple[str, Iterable[float | None]]]) -> None:
    headings = [corner, *columns]
    print(f"\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    for name, times in rows:
        cells = ["" if seconds is None else f"{seconds * 1000:,.0f}" for seconds in times]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


@dataclass(frozen=True)
class Survey:
    program: Path
    data: Data
    runs: int
    only: list[str]
    shape_names: list[str]

    def chosen(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if not self.only or any(word.lower() in name.lower() for word in self.only)]

    def best(self, once: Callable[[], float]) -> float:
        return min(once() for _ in range(self.runs))

    def time_command(self, *arguments: str | Path) -> float:
        with finished([self.program, *arguments, "--quiet"], False, MEMORY) as (seconds, _, _):
            return seconds

    def time_job(self, tree: Keys) -> float:
        def once() -> float:
            with saved(tree) as path:
                return self.time_command("run", path)

        return self.best(once)

    def time_designer(self, tree: Keys, action: str) -> float:
        def once() -> float:
            with saved(tree) as path, running_designer(self.program, path.parent, flags=["--quiet"]) as designer:
                start = time.perf_counter()
                if action == "preview":
                    problems = designer("preview", job=path.name, tree=tree)["problems"]
                else:
                    designer("run", job=path.name)
                    problems = designer.wait_for(path.name)["exit"]
                if problems:
                    raise Failure(f"the designer's {action} failed: {problems}")
                return time.perf_counter() - start

        return self.best(once)

    def converted(self, suffix: str, command: Command) -> str:
        """The payments as `command` rewrites them, made once and kept."""
        source = self.data.file("payments").path
        path = source.with_suffix(suffix)
        if not path.exists():
            with source.open("rb") as text:
                path.write_bytes(subprocess.run(command, stdin=text, stdout=subprocess.PIPE, check=True).stdout)
        return str(path)

    def exported(self, name: str) -> str:
        suffix = Path(FORMATS[name]["path"]).suffix
        export = {"format": suffix[1:]} | FORMATS[name] | {"path": "-"}
        with saved(job({"path": "-"}, export)) as path:
            return self.converted(suffix, [self.program, "run", path, "--quiet"])

    def sources(self) -> None:
        data = self.data
        ebcdic = {"format": "ebcdic", "encoding": "cp037", "columns": EBCDIC_FIELDS}
        # A file is made, or a server started, only when its row is asked for.
        sources: dict[str, Callable[[], Keys]] = {
            "CSV": lambda: {"path": str(data.file("payments").path)},
            "CSV, gzip": lambda: {"path": self.converted(".csv.gz", ["gzip"])},
            "CSV, zstd": lambda: {"path": self.converted(".csv.zst", ["zstd"])},
            "CSV, Latin-1": lambda: {"path": self.converted(".l1", ["iconv", "-futf8", "-tl1"]), "encoding": "latin1"},
            "CSV, UTF-16": lambda: {"path": self.converted(".utf16", ["iconv", "-futf8", "-tutf16"])},
            "Fixed": lambda: {"path": self.exported("Fixed"), "format": "fixed", "columns": FIXED_FIELDS},
            "EBCDIC": lambda: {"path": self.exported("EBCDIC")} | ebcdic,
            "JSON lines": lambda: {"path": self.exported("JSON lines")},
            "XLSX": lambda: {"path": self.exported("XLSX")},
            "SQLite": lambda: {"url": f"sqlite:{data.sqlite}", "table": "payments"},
            "PostgreSQL": lambda: {"url": data.postgres.url, "table": "payments"},
            "MySQL": lambda: {"url": data.mariadb.url, "table": "payments"},
            "ODBC": lambda: {"url": f"odbc:{data.postgres.odbc}", "table": "payments"},
        }

        def times(source: Keys) -> list[float]:
            return [self.time_job(job(source, export)) for export in FORMATS.values()]

        print_table("Source", FORMATS, ((name, times(sources[name]())) for name in self.chosen(sources)))

    def feature_job(self, feature: Feature, shape: str, rows: int | None = None) -> Keys:
        return job({"path": str(self.data.file(shape, rows).path)} | feature.source, feature.export)

    def shapes(self) -> None:
        def times(feature: Feature) -> list[float]:
            return [self.time_job(self.feature_job(feature, shape)) for shape in self.shape_names]

        print_table("Feature", self.shape_names, ((name, times(FEATURES[name])) for name in self.chosen(FEATURES)))

    def interfaces(self) -> None:
        def times(feature: Feature) -> Iterator[float | None]:
            for rows in 100, None:
                tree, words = self.feature_job(feature, "payments", rows), flags(feature)
                source = tree["source"]["rows"]["path"]
                yield self.best(lambda: self.time_command("export", source, *words)) if words else None
                yield self.time_job(tree)
                yield self.time_designer(tree, "run")
            yield self.time_designer(tree, "preview")

        columns = ["Flags, 100 rows", "Job", "Designer", "Flags, all rows", "Job", "Designer", "Preview"]
        print_table("Feature", columns, ((name, list(times(FEATURES[name]))) for name in self.chosen(FEATURES)))


def main() -> int:
    tables = {"sources": Survey.sources, "shapes": Survey.shapes, "interfaces": Survey.interfaces}
    parser = argparse.ArgumentParser(prog="./dev bench survey", description=__doc__)
    parser.add_argument("--table", choices=tables, help="default: all three")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES), help="default: all")
    parser.add_argument("--rows", type=int, default=1_000_000, help="default: 1000000, which fits in a sheet")
    parser.add_argument("--runs", type=int, default=3, help="the best of this many counts (default: 3)")
    parser.add_argument("--data", type=Path, default=BUILD / "bench", help="where inputs are kept")
    parser.add_argument("--program", type=Path, default=BUILD / "release/outfeed")
    parser.add_argument("only", nargs="*", metavar="WORD", help="only the rows whose names hold one of these")
    options = parser.parse_args()
    print(f"Milliseconds for {options.rows:,} payments, or as many bytes of another shape.")
    with ExitStack() as cleanup:
        data = Data(options.data.resolve(), options.rows, cleanup)
        survey = Survey(options.program.resolve(), data, options.runs, options.only, options.shapes)
        for name in [options.table] if options.table else tables:
            tables[name](survey)
    return 0


if __name__ == "__main__":
    sys.exit(main())
