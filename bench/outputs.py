"""Reads what each tool wrote as rows, and boils them down to something that can be compared."""

import csv
import html
import mmap
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

Row = Sequence[str]
Reader = Callable[[Path], Iterator[Row]]
Key = Callable[[Row], object]
Fingerprint = tuple[int, int, int]


def delimited(delimiter: str = ",", header: bool = True) -> Reader:
    def read(path: Path) -> Iterator[Row]:
        with path.open(encoding="utf-8", newline="") as file:
            yield from islice(csv.reader(file, delimiter=delimiter), int(header), None)

    return read


CSV = delimited()


def lines(path: Path) -> Iterator[Row]:
    with path.open(encoding="utf-8", newline="\n") as file:
        yield from ([line] for line in file)


def xml(path: Path) -> Iterator[Row]:
    """The names and values in each <row>. ClickHouse writes NULL as \\N, where others leave the element out."""
    element = re.compile(r"<(\w+)>([^<]*)</")
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
        for row in re.finditer(rb"<row>(.*?)</row>", text, re.DOTALL):
            yield [
                html.unescape(f"{name}={value}") for name, value in element.findall(row[1].decode()) if value != "\\N"
            ]


def mariadb_batch(path: Path) -> Iterator[Row]:
    for (line,) in islice(lines(path), 1, None):
        yield ["" if value == "NULL" else value.replace("\\n", "\n") for value in line[:-1].split("\t")]


def isql(path: Path) -> Iterator[Row]:
    """isql quotes nothing, so a line with no tab continues the last value of the row before."""
    row: list[str] = []
    for (line,) in lines(path):
        if "\t" not in line:
            row[-1] += "\n" + line[:-1]
            continue
        if row:
            yield row
        row = line[:-1].split("\t")
    yield row


@dataclass(frozen=True)
class Agreement:
    """What two outputs must share: always their rows, and by default the order of them."""

    # The part of each row that must come in the same order.
    order: Key | None = tuple
    # What all rows of one file must have in common, when there are several files.
    split: Key | None = None
    # Evens out a difference of spelling that is no fault.
    tidy: Callable[[Row], Row] | None = None

    def fingerprint(self, files: Iterable[Iterable[Row]]) -> Fingerprint:
        """The number of rows, a hash of them in any order, and a hash of their order. Good across forks only."""
        count = content = order = 0
        for rows in files:
            keys = set()
            for row in map(self.tidy, rows) if self.tidy else rows:
                count += 1
                content += hash(tuple(row))
                if self.order:
                    order = hash((order, self.order(row)))
                if self.split:
                    keys.add(self.split(row))
            if len(keys) > 1:
                raise ValueError(f"one file holds the rows of {len(keys)} keys")
        return count, content, order
