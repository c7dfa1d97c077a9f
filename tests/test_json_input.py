"""JSON input, against a model in Python, and at its limits."""

import csv
import io
import json
import random
from decimal import Decimal

import pytest

KEYS = ["id", "a", "b", "é", 'q"', "x y", "a-key-longer-than-sixteen-bytes", "a-key-longer-than-sixteen-bytez"]
PIECES = ["a", "é", "😀", '"', "\\", "\\\\", "\n", "}", "]", "{", "[", ",", " ", "\t", "x" * 30]


def random_value(rng, depth):
    kind = rng.randrange(8 if depth < 3 else 6)
    if kind < 3:
        return "".join(rng.choices(PIECES, k=rng.randrange(6)))
    if kind < 6:
        return rng.choice([None, True, False, rng.randrange(-(10**20), 10**20), rng.randrange(10**6) / 64])
    if kind == 6:
        return [random_value(rng, depth + 1) for _ in range(rng.randrange(3))]
    return random_object(rng, depth + 1)


def random_object(rng, depth=0):
    return {key: random_value(rng, depth) for key in rng.sample(KEYS, rng.randrange(1, 5))}


def flattened(record, prefix=""):
    for key, value in record.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{key}_")
        elif value is not None:
            yield prefix + key, value


FRAMINGS = {
    "lines": lambda records: "".join(json.dumps(record) + "\n" for record in records),
    "array": lambda records: json.dumps(records, ensure_ascii=False, separators=(",", ":")),
    "indented": lambda records: json.dumps(records, indent=1),
    "sequence": lambda records: "\r\n".join(json.dumps(record, indent=0, ensure_ascii=False) for record in records),
}


@pytest.mark.parametrize("framing", FRAMINGS)
def test_random_records_agree_with_python_on_any_threads(outfeed, framing):
    rng = random.Random(framing)
    records = [random_object(rng) for _ in range(2500)]
    outfeed.write("in.json", FRAMINGS[framing](records))
    text = outfeed("export", "in.json", "-", "--threads", 3).text
    assert text == outfeed("export", "in.json", "-", "--threads", 1).text
    rows = list(csv.DictReader(io.StringIO(text, newline="")))
    assert len(rows) == len(records)
    for row, record in zip(rows, records):
        for name, value in flattened(record):
            cell = row.pop(name)
            assert (cell if isinstance(value, str) else json.loads(cell)) == value
        assert not any(row.values())


def test_a_damaged_array_is_refused_exactly_when_python_refuses_it(outfeed):
    rng = random.Random(1)
    whole = '[{"a": -1.5e3, "b": {"c": "x\\n\\u00e9"}}, {"d": [true, null, {"e": 0}]}]'
    for _ in range(120):
        place = rng.randrange(1, len(whole))
        text = whole[:place] + rng.choice(["", *'"\\,:{}[]0-.e ']) + whole[place + rng.randrange(2) :]
        try:
            valid = all(isinstance(item, dict) for item in json.loads(text, parse_float=Decimal))
        except ValueError:
            valid = False
        result = outfeed("export", "-", "-", "--in-format", "json", stdin=text, code=None)
        assert result.code == (0 if valid else 3), text


@pytest.mark.parametrize("opener, closer", [('{"a":', "}"), ("[", "]")])
def test_nesting_stops_past_256_levels(outfeed, opener, closer):
    for levels, code, says in [(256, 0, ()), (257, 3, "256"), (100_000, 3, "256")]:
        outfeed.write("in.jsonl", '{"a":' + opener * (levels - 1) + "1" + closer * (levels - 1) + "}")
        outfeed("export", "in.jsonl", "-", code=code, says=says)


def test_columns_stop_past_the_limit(outfeed):
    outfeed.write("in.jsonl", "".join(f'{{"k{number}":1}}\n' for number in range(16385)))
    outfeed("export", "in.jsonl", "-", code=3, says=["line 16385", "16,384"])


@pytest.mark.parametrize("start", ['{"a":"', '[{"a":"'])
def test_an_endless_record_stops_at_the_limit(outfeed, start):
    outfeed.write("in.json", start + "x" * (65 << 20))
    outfeed("export", "in.json", "-", code=3, says="64 MiB")


@pytest.mark.parametrize("start, end", [("", "\n"), ("", "\r\n"), ("[", "]")])
def test_a_record_may_be_as_long_as_the_limit_and_no_longer(outfeed, start, end):
    for size, code, says in [(64 << 20, 0, "1 row"), ((64 << 20) + 1, 3, "64 MiB")]:
        outfeed.write("in.json", start + '{"a":"' + "x" * (size - 8) + '"}' + end)
        outfeed("export", "in.json", "-", "--columns", "length(a)", code=code, says=says)


def test_postgresql_json_is_flattened(outfeed, postgres):
    query = """select 1 as id, '{"a": {"b": 1.50}}'::jsonb as doc union all select 2, '{"c": "x"}' order by 1"""
    assert (
        outfeed("export", postgres.url, "-", "--query", query, "--in-flatten").text
        == "id,doc_a_b,doc_c\n1,1.50,\n2,,x\n"
    )
