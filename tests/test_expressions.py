"""Generated expressions, sort orders and totals give the answers of a real PostgreSQL."""

import json
from decimal import Decimal
from random import Random

import pytest

from tests.sql_grammar import COLUMNS, random_expression, random_rows

ZONE = "America/New_York"
ROWS = random_rows(Random(1), 40)

ANSWER_FUNCTION = """
create extension if not exists unaccent;
create function answer(query text) returns json language plpgsql as $$
declare result json;
begin
  execute 'select json_agg(v) from (' || query || ') q(v)' into result;
  return result;
exception when others then return 'null';
end $$;
"""


def quoted(text, mark):
    return mark + text.replace(mark, mark * 2) + mark


@pytest.fixture(scope="module")
def answers(postgres):
    """Runs queries of one column over the table `awkward`. Gives a list for each, or None where the server refuses."""
    columns = ", ".join(f"{name} {kind}" for name, (kind, _) in COLUMNS.items())
    rows = (", ".join("null" if value is None else quoted(value, "'") for value in row) for row in ROWS)
    values = ", ".join(f"({number}, {row})" for number, row in enumerate(rows))
    postgres.sql(f"create table awkward(id int, {columns}); insert into awkward values {values}; {ANSWER_FUNCTION}")

    def ask(queries):
        calls = "".join(f"select answer($query${query}$query$)::jsonb;" for query in queries)
        return [json.loads(line) for line in postgres.sql(f"set timezone = '{ZONE}'; {calls}").splitlines()]

    return ask


def run_exports(outfeed, exports):
    """Runs one export of ROWS for each piece of TOML, and returns the records that each wrote."""
    lines = [",".join(["id", *COLUMNS])]
    for number, row in enumerate(ROWS):
        lines.append(",".join([str(number), *("" if value is None else quoted(value, '"') for value in row)]))
    outfeed.write("in.csv", "\n".join(lines))
    types = ", ".join(f'{name} = "{kind}"' for name, (kind, _) in COLUMNS.items())
    job = f'timezone = "{ZONE}"\n[source.rows]\npath = "in.csv"\ntypes = {{ {types} }}\n'
    outfeed.write(
        "job.toml", job + "".join(f'[[export]]\npath = "{n}.out"\n{keys}\n' for n, keys in enumerate(exports))
    )
    outfeed("run", "job.toml")
    return [outfeed.read(f"{number}.out").split("\n")[:-1] for number in range(len(exports))]


def toml_text(text):
    return json.dumps(text, ensure_ascii=False)


def assert_agreement(outfeed, answers, expressions, most_refused=0):
    expressions = [f"({expression})::text" for expression in expressions]
    replies = answers(f"select {expression} from awkward order by id" for expression in expressions)
    wanted = {expression: reply for expression, reply in zip(expressions, replies) if reply is not None}
    assert replies.count(None) <= most_refused

    fields = ",\n".join(f'{{ name = "c{n}", value = {toml_text(expression)} }}' for n, expression in enumerate(wanted))
    [lines] = run_exports(outfeed, [f'format = "jsonl"\ncolumns = [{fields}]'])
    records = [json.loads(line) for line in lines]
    for number, (expression, reply) in enumerate(wanted.items()):
        assert [record[f"c{number}"] for record in records] == reply, expression


@pytest.mark.parametrize("seed", range(3))
def test_expressions_agree(outfeed, answers, seed):
    random = Random(seed)
    assert_agreement(outfeed, answers, [random_expression(random) for _ in range(1000)], most_refused=20)


def test_arithmetic_on_quotients_agrees_once_rounded(outfeed, answers):
    formulas = [
        "n * (m / 12) * (i / 365.0)",
        "(n / 7) * (m / 3) * (k / 11.0) - 123456789012.34",
        "n * (1 + m / 1200) * (1 + m / 1200) * (1 + m / 1200)",
        "(m / 3000) * (m / 7000) * 1e9",
        "n / 3 + 12345678901234567890.12",
        "(n / 3) * (1.07 ^ 30) * (m / 7)",
        "sqrt(abs(m))",
    ]
    assert_agreement(outfeed, answers, [f"round({formula}, 6)" for formula in formulas])


def test_rarer_spellings_agree(outfeed, answers):
    classes = [r"[\W_]", "[^[:print:]]", "[[:punct:]]", "[[:graph:]]", "[[:cntrl:]]"]
    expressions = [
        *(rf"regexp_replace(s || E'€\t', '{pattern}', '#', 'g')" for pattern in classes),
        "regexp_replace(t, 'a', '#', 'ic')",
        "d + interval '1 month - 1 day'",
        "interval '1:30.5'",
        "to_number('555-1234', '999-9999')",
        "to_char(i, '999.')",
    ]
    assert_agreement(outfeed, answers, expressions)


def test_orders_agree(outfeed, answers):
    random = Random(5)
    keys = [*COLUMNS, "n * m", "lower(s)", "ts - d", "i > 0"]
    ways = ["", "desc", "nulls first", "desc nulls last"]
    orders = [", ".join(f"{key} {random.choice(ways)}" for key in random.sample(keys, 2)) for _ in range(40)]
    got = run_exports(outfeed, [f'order = "{order}"\ncolumns = ["id"]\nheader = false' for order in orders])
    wanted = answers(f"select id::text from awkward order by {order}, awkward.id" for order in orders)
    assert dict(zip(orders, got)) == dict(zip(orders, wanted))


def test_totals_agree(outfeed, answers):
    calls = [f"{name}({column})" for name in ["min", "max"] for column in ["i", "n", "f", "t", "d", "tm", "ts", "tz"]]
    calls += [f"count({word} {column})" for word in ["", "distinct"] for column in COLUMNS]
    calls += ["count(*)", "sum(i)", "sum(n)", "sum(distinct k)", "sum(n * m)", "avg(m)", "avg(i)"]
    totals = [f"({call} {rows})::text" for call in calls for rows in ["", "filter (where k > 1)"]]
    fields = ", ".join(map(toml_text, totals))
    [lines] = run_exports(outfeed, [f'quote = "all"\ncolumns = ["id"]\ntrailer = [{{ fields = [{fields}] }}]'])
    wanted = answers(f"select {total} from awkward" for total in totals)
    assert dict(zip(totals, json.loads(f"[{lines[-1]}]"))) == {total: reply for total, [reply] in zip(totals, wanted)}


def test_untyped_numbers_sort_by_value_ahead_of_text(outfeed):
    random = Random(6)

    def digits():
        return "".join(random.choices("00019", k=random.choice([1, 1, 2, 3, 18, 19])))

    numbers = [random.choice(["", "-"]) + digits() + random.choice(["", "." + digits()]) for _ in range(3000)]
    words = ["".join(random.choices("abZé\x01", k=random.randint(1, 20))) for _ in range(1000)]
    values = random.sample(numbers + words, 4000)
    wanted = sorted((value for value in values if value[-1].isdigit()), key=Decimal) + sorted(words)
    got = outfeed("export", "-", "-", "--order", "v", stdin="\n".join(["v", *values])).text
    assert got.split("\n")[1:-1] == wanted


@pytest.mark.parametrize(
    "start, end", [("(", ")"), ("not ", ""), ("- ", ""), ("abs(", ")"), ("", " + 1"), ("", "::text"), ("1 in (", ")")]
)
def test_deep_nesting_is_refused(outfeed, start, end):
    outfeed.write("in.csv", "v\n1\n")
    outfeed.write("job.toml", f'[source.s]\npath = "in.csv"\n[[export]]\nfilter = "{start * 50_000}v{end * 50_000}"')
    outfeed("run", "job.toml", code=2, says="256")


def test_long_lists_and_nesting_up_to_the_limit_work(outfeed):
    for condition in [
        "(" * 256 + "v = 1" + ")" * 256,
        " or ".join(f"v = {number}" for number in range(-5000, 2)),
        f"v in ({', '.join(map(str, range(-5000, 2)))})",
        " + ".join(["v"] * 1000) + " = 1000",
    ]:
        assert outfeed("export", "-", "-", "--filter", condition, stdin="v\n1\n2\n").text == "v\n1\n"
