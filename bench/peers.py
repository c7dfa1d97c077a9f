"""Installs the other tools, and says how to start each."""

import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from bench.outputs import CSV, Reader

CACHE = Path.home() / ".cache" / "outfeed"
BIN = CACHE / "peers" / "bin"
CHDB = CACHE / "clickhouse" / "node_modules" / "chdb"
CONDA_PACKAGES = ["duckdb-cli=1.5.1", "polars=1.44", "qsv=14", "miller=6.21", "fastexcel", "python=3.11"]

Command = list[str | Path]


@dataclass(frozen=True)
class Contender:
    """One way to do a job. It runs in an empty folder, and every file that it leaves there is its output."""

    name: str
    command: Command
    reader: Reader = CSV
    # The time of this command is taken off: an interpreter's start-up, or else only that of measuring.
    startup: Command = field(default_factory=lambda: ["true"])
    writes_to_stdout: bool = False


def install() -> None:
    if not (BIN / "qsv").exists():
        if not shutil.which("micromamba"):
            sys.exit("The peers come from conda-forge: install micromamba, or time Outfeed with --alone.")
        create: Command = ["micromamba", "create", "-qy", "-p", BIN.parent, "-c", "conda-forge", *CONDA_PACKAGES]
        subprocess.run(create, stdout=sys.stderr, check=True)
    if not CHDB.exists() and shutil.which("npm"):
        subprocess.run(["npm", "install", "--prefix", CHDB.parents[1], "chdb@3.4.0"], stdout=sys.stderr, check=False)
    if not CHDB.exists():
        print("ClickHouse (npm: chdb) could not be installed, so DuckDB is the only peer for XML.", file=sys.stderr)


def qsv(*arguments: str | Path) -> Contender:
    return Contender("qsv", [BIN / "qsv", *arguments])


def miller(*arguments: str | Path) -> Contender:
    return Contender("Miller", [BIN / "mlr", *arguments], writes_to_stdout=True)


def duckdb(sql: str) -> Contender:
    return Contender("DuckDB", [BIN / "duckdb", "-bail", "-c", sql])


def polars(code: str) -> Contender:
    python: Command = [BIN / "python", "-Wignore", "-c"]
    return Contender("Polars", [*python, f"import polars as pl\n{code}"], startup=[*python, "import polars"])


def clickhouse(sql: str) -> Contender:
    node: Command = ["node", "-e", "require(process.argv[1]).query(process.argv[2], 'CSV')", CHDB]
    return Contender("ClickHouse", [*node, sql], startup=[*node, "select 1"])
