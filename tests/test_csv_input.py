"""CSV input against Python's csv module, against Outfeed's own output, and against public files."""

import csv
import io
import json
import random

import pytest

DIALECTS = """rfc4180 default mongodb_csv excel python tdf mongodb_tsv postgresql_csv informix_unload_csv mysql
    postgresql_text oracle informix_unload""".split()
PIECES = ["a", "é", "語", "1.50", " ", ",", ";", "|", "\t", '"', "'", "\\", "\\N", "n", "\n", "\r", "\r\n", "#"]
NAMES = ["id", "x", "y"]


def random_rows(seed, count, nulls):
    chance = random.Random(seed)

    def value():
        if nulls and chance.random() < 0.1:
            return None
        return "".join(chance.choices(PIECES, k=chance.randrange(5)))

    # The leading letter keeps a value from looking like a formula to the excel dialect.
    return [[str(number), value(), "v" + (value() or "")] for number in range(count)]


def read(outfeed, path, *flags):
    text = outfeed("export", path, "-", "--format", "jsonl", *flags).text
    return [json.loads(line) for line in text.split("\n")[:-1]]


def values(records):
    return [list(record.values()) for record in records]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_what_is_written_reads_back(outfeed, dialect):
    rows = random_rows(dialect, 2000, nulls=True)
    if dialect == "excel":
        rows = [[id, x and "v" + x, y] for id, x, y in rows]
    outfeed.write("in.jsonl", "".join(json.dumps(dict(zip(NAMES, row))) + "\n" for row in rows))
    outfeed("export", "in.jsonl", "out.txt", "--dialect", dialect)
    if dialect == "python":
        # Python writes NULL and the empty string alike.
        rows = [[value or None for value in row] for row in rows]
    assert values(read(outfeed, "out.txt", "--in-dialect", dialect)) == rows


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("delimiter", ",;\t|")
def test_agrees_with_python(outfeed, delimiter, quoting):
    rows = random_rows(f"{delimiter}{quoting}", 20000, nulls=False)
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=delimiter, quoting=quoting).writerows([NAMES, *rows])
    outfeed.write("in.csv", text.getvalue())
    found = values(read(outfeed, "in.csv", "--threads", 3))
    assert [[value or "" for value in row] for row in found] == rows


@pytest.mark.parametrize("name", ["comma_in_quotes", "empty", "escaped_quotes", "newlines", "newlines_crlf"])
def test_spectrum(outfeed, corpus, name):
    answer = json.loads((corpus / f"csv/{name}.json").read_text())
    assert read(outfeed, corpus / f"csv/{name}.csv") == answer


@pytest.mark.parametrize(
    "name, flags, answer",
    [
        ("test_utf8_bom", [], "foo,bar,baz\n1,2,3\n4,5,ʤ\n"),
        ("test_latin1", ["--in-encoding", "iso-8859-1"], "a,b,c\n1,2,3\n4,5,©\n"),
        ("test_utf16_little", [], "a,b,c\n1,2,3\n4,5,ʤ\n"),
        (
            "bad",
            ["--on-error", "reject", "--rejects", "bad.csv"],
            "column_a,column_b,column_c\n0,mixed types.... uh oh,17\n",
        ),
        ("comment", ["--in-comment", "#"], "a,b,c\n1,2,3\n"),
        (
            "option-quote-escape",
            ["--in-quote-char", "'", "--in-escape", "\\"],
            "a,b,c\n1,some 'escaped' value,2\n3,'',4\n5,6,7\n",
        ),
    ],
)
def test_public_file(outfeed, corpus, name, flags, answer):
    assert outfeed("export", corpus / f"csv/{name}.csv", "-", *flags).text == answer


def test_postgresql_export(outfeed, corpus):
    assert values(read(outfeed, corpus / "csv/psql.csv", "--in-header=false")) == [
        ["1", "abc", "test line 1\ntest line 2", None, ""],
        ["2", "xyz", "\\b:\b \\t:\t \\n:\n \\r:\r", "a", "b"],
        ["3", "a", "b,c,d", '"quoted"', "e"],
    ]
