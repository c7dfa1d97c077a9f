"""Task files and JSON IO jobs. Each job that runs is also converted, and its TOML must write the same bytes."""

import csv
import io
import json
import random
import re
import sqlite3
from contextlib import closing

import pytest

NOW = ["--now", "2020-05-26T07:30:30"]
PAYMENTS = """
create table payments(CUSTOMER_NUMBER integer, NAME varchar(12), ZIP varchar(5), AMOUNT decimal(8,2));
insert into payments values (1, 'Zoë Northern', '60601', 40.5), (2, 'Al', '60602', 59.5), (3, 'Bo', '10001', 0.01);
"""
SOURCES = """
[source.PAY]
url = "sqlite:shop.db"
table = "payments"
[source.BIG]
url = "sqlite:shop.db"
query = "select * from payments where amount > 1"
[source.FILE]
path = "in.csv"
[source.default]
url = "sqlite:shop.db"
"""


@pytest.fixture
def shop(outfeed):
    with closing(sqlite3.connect(outfeed.folder / "shop.db")) as database:
        database.executescript(PAYMENTS)
    outfeed.write("sources.toml", SOURCES)
    outfeed.write("in.csv", "ZIP,n\n60601,1\n10001,2\n")
    return outfeed


def written_by(outfeed, job, *flags):
    """The text of the files that a job makes or changes. They are then put back as they were."""
    before = outfeed.files()
    outfeed("run", job, *NOW, *flags, "--state-dir", f".outfeed/{job}")
    written = {path: content for path, content in outfeed.files().items() if before.get(path) != content}
    for path in written:
        outfeed.write(path, before[path]) if path in before else (outfeed.folder / path).unlink()
    return {path: content.decode() for path, content in written.items()}


def run_both_ways(outfeed, name, text, *flags):
    outfeed.write(name, text)
    outfeed.write("converted.toml", outfeed("convert", name).stdout)
    written = written_by(outfeed, name, *flags)
    assert written_by(outfeed, "converted.toml", *flags) == written
    return written


def bare_xml(text):
    return re.sub(r"<\?xml.*?\?>|(?<=>)\s+|^\s+", "", text)


@pytest.mark.parametrize(
    "parameters, want",
    [
        ("", "1,Zoë Northern,60601,40.5\n2,Al,60602,59.5\n3,Bo,10001,0.01\n"),
        ("record=CUSTOMER_NUMBER, NAME, ZIP\nfilter=zip = '10001'", "3,Bo,10001\n"),
        ("record=NAME{3}\nfilter=zip in (‘60601’,’60602’)\norder=customer_number desc", "Al\nZoë\n"),
        ("record = ZIP\nfilter = WHERE amount > 1\n  and zip <> '60602';\norder = ORDER BY zip", "60601\n"),
        ("record = ZIP, NAME\nfilter = amount < 1\ndelimiter = ;", "10001;Bo\n"),
        ("record = ZIP, NAME\nfilter = amount < 1\ndelimiter = \\t;", "10001\tBo\n"),
        ("record = ZIP, NAME\nfilter = amount < 1\ndelimiter =", "10001,Bo\n"),
        ("record = CUSTOMER_NUMBER, NAME\nfilter = amount < 1\ntextInQuotes = true", '3,"Bo"\n'),
        ("record = NAME\nfilter = amount < 1\ntextInQuotes = TRUE\ntextQuote = '", "'Bo'\n"),
        ("record = NAME\nfilter = amount < 1\ntextQuote = o", "Bo\n"),
        ("record = ZIP\nfilter = amount < 1\ncreateHeader = true", "ZIP\n10001\n"),
        ("record = ZIP\nfilter = amount < 1\nheader = UNUSED", "10001\n"),
        ("record = ZIP\nfilter = amount < 1\ncreateHeader = true\nheader = A\n  {header}\nB", "A\nZIP\nB\n10001\n"),
        ("record = AMOUNT\nfilter = amount > 50\nzeroPad = true", "59.50\n"),
        ("filter = 1 = 0\ntrailer=SELECT 'TOTAL', sum(amount) from payments", "TOTAL,100.01\n"),
        ("filter = 1 = 0\ntrailer = select name from {source} order by 1", "Al\n"),
        ("filter = 1 = 0\ntrailer = select 'TOTAL' t {3}, count(*) from payments", "TOT,3\n"),
        ("fileFormat = FIXED\nrecord = NAME, ZIP\nfilter = amount > 1", "Zoë Northern60601\nAl          60602\n"),
        ("fileFormat = FIXED\nrecord = NAME{,3}, ZIP{12}\nfilter = zip = '60601'", "Zoë         60601\n"),
        ("fileFormat = FIXED\nrecord = ZIP{1,2}, NAME{,3}\ndelimiter = |\nfilter = amount < 1", " 10|Bo \n"),
        ("fileFormat = FIXED\nrecord = AMOUNT{,7}\nzeroPad = true\nfilter = amount > 50", "0059.50\n"),
        (
            "fileFormat = FIXED\nrecord = ZIP\nfilter = 1 = 0\ntrailer=SELECT 'TOTAL', sum(amount) from payments",
            "TOTAL 100.01\n",
        ),
        (
            "fileFormat = FIXED\nrecord = ZIP\nfilter = 1 = 0\n"
            "trailer= select 'TOTAL' total {0,10}, sum(amount) amount {20} from payments",
            "TOTAL               100.01\n",
        ),
        (
            "fileFormat = FIXED\nrecord = ZIP\nfilter = 1 = 0\n"
            "trailer = select 'from, {1}', count(*) {12,2} from payments",
            "from, {1}    3\n",
        ),
    ],
)
def test_task_parameters(shop, parameters, want):
    assert run_both_ways(shop, "t.task", f"sourceId = PAY\nfilePath = out.xml\n{parameters}\n") == {"out.xml": want}


@pytest.mark.parametrize(
    "parameters, want",
    [
        ("", "<root><customerNumber>3</customerNumber></root>"),
        ("xmlColumnNames = true\ndelimiter = |", "<root><CUSTOMER_NUMBER>3</CUSTOMER_NUMBER></root>"),
        ('xmlRoot = <feed v="1">\ncreateHeader = true', '<feed v="1"><customerNumber>3</customerNumber></feed>'),
        (
            "xmlRecordTemplate = <record-container>{record}</record-container>",
            "<root><record-container><customerNumber>3</customerNumber></record-container></root>",
        ),
    ],
)
def test_task_xml(shop, parameters, want):
    task = "sourceId = PAY\nfilePath = out\nfileFormat = XML\nrecord = CUSTOMER_NUMBER\nfilter = amount < 1\n"
    assert bare_xml(run_both_ways(shop, "t.task", task + parameters)["out"]) == want


@pytest.mark.parametrize(
    "options, first, second",
    [
        ("", "ZIP\n60601\n", "60602\nT\n"),
        ("headerOption = FIRST_THREAD\ntrailerOption = LAST_THREAD", "ZIP\n60601\n", "60602\nT\n"),
        ("headerOption = ALL\ntrailerOption = ALL", "ZIP\n60601\nT\n", "ZIP\n60602\nT\n"),
    ],
)
def test_task_threads(shop, options, first, second):
    task = "sourceId = BIG\nfilePath = {$threadNumber}of{$threadCount}\nthreads = 2\nrecord = ZIP\n"
    task += f"createHeader = true\ntrailer = select 'T'\n{options}"
    assert run_both_ways(shop, "t.task", task) == {"1of2": first, "2of2": second}


@pytest.mark.parametrize(
    "option, first, second",
    [
        ("FIRST_THREAD", "<root><zip>60601</zip>", "<zip>60602</zip></root>"),
        ("ALL", "<root><zip>60601</zip></root>", "<root><zip>60602</zip></root>"),
    ],
)
def test_task_xml_root_option(shop, option, first, second):
    task = f"sourceId = BIG\nfilePath = o.xml\nfileFormat = XML\nthreads = 2\nrecord = ZIP\nxmlRootOption = {option}"
    written = run_both_ways(shop, "t.task", task)
    assert {path: bare_xml(text) for path, text in written.items()} == {"o_1.xml": first, "o_2.xml": second}


def test_task_file_options(shop):
    shop.write("out.csv", "OLD\n")
    task = "sourceId = FILE\nfilePath = out.csv\nrecord = n\nfileOption = "
    assert run_both_ways(shop, "t.task", task + "APPEND") == {"out.csv": "OLD\n1\n2\n"}
    assert run_both_ways(shop, "t.task", task + "REPLACE") == {"out.csv": "1\n2\n"}
    shop.write("t.task", task + "CREATE")
    shop("run", "t.task", code=1, says=["exists", "fileOption"])


def test_task_blocks_variables_and_code(shop):
    task = """\ufeff# Nightly
[parameters]
sourceId = BIG
createHeader = true
region = north

[block]
filePath = {#region}/{&desk}-{ZIP}-{$currentDateTime}.csv
maxFileCount = 2

[block]
sourceId = PAY
filePath = {$jobName}-{$taskId}.csv
createHeader = false

[code]
select ZIP
from {source};
""".replace(
        "\n", "\r\n"
    )
    assert run_both_ways(shop, "pay.task", task, "--var", "desk=a") == {
        "north/a-60601-20200526073030.csv": "ZIP\n60601\n",
        "north/a-60602-20200526073030.csv": "ZIP\n60602\n",
        "pay-2.csv": "60601\n60602\n10001\n",
    }


def test_task_variable_without_a_mark(shop):
    task = "folder = out\nsourceId = FILE\nfilePath = {folder}/a.csv\n"
    assert run_both_ways(shop, "job.task", task) == {"out/a.csv": "60601,1\n10001,2\n"}


def test_task_source_stands_for_the_table_that_the_source_reads(outfeed, postgres):
    postgres.sql('create table "Twin" as select 1 n; create table twin as select 2 n')
    outfeed.write("sources.toml", f'[source.T]\nurl = "{postgres.url}"\ntable = "Twin"\n')
    task = "sourceId = T\nfilePath = a.csv\ntrailer = select n from {source}\n[code]\nselect n * 10 from {source}\n"
    assert run_both_ways(outfeed, "job.task", task) == {"a.csv": "10\n1\n"}


def test_task_code_runs_on_the_default_source_from_any_sources_file(shop):
    task = "filePath = out.csv\n[code]\nselect count(*) from payments"
    assert run_both_ways(shop, "t.task", task) == {"out.csv": "3\n"}
    shop.write("jobs/t.task", task)
    shop("run", "jobs/t.task", code=2, says="--sources")
    assert written_by(shop, "jobs/t.task", "--sources", "sources.toml") == {"jobs/out.csv": "3\n"}


def test_task_groovy_in_a_block_of_its_own(shop):
    task = """[block]
sourceId = FILE
filePath = output-{}.csv
maxFileCount = 2
[block]
groovy =
def chooseMultiFileId(row) {
size = 2;
[row]
.collect { it.ZIP.take(size) }[0];
}
"""
    assert run_both_ways(shop, "t.task", task) == {"output-60.csv": "60601,1\n", "output-10.csv": "10001,2\n"}


def test_task_groovy_is_compiled_by_check_unless_skipped(shop):
    task = "sourceId = FILE\nfilePath = out-{}.csv\nscript = def chooseMultiFileId(row) { ) }\n"
    shop.write("t.task", task)
    shop("check", "t.task", code=2, says="t.task:3:")
    shop.write("t.task", task + "skipGroovyCompile = true")
    shop("check", "t.task")


@pytest.mark.parametrize(
    "parameters, says",
    [
        ("maxFileCont = 2", 't.task:3:1: a task has no parameter "maxFileCont"; did you mean `maxFileCount`?'),
        ("maxFileCount = 0", "t.task:3:16: `maxFileCount` cannot be 0"),
        ("fileOption = KEEP", 't.task:3:14: fileOption cannot be "KEEP"; use one of CREATE, APPEND, REPLACE'),
        ("zeroPad = yes", "t.task:3:11: zeroPad"),
        ("record = ZIP, NAM", "t.task:3:15:"),
        ("record = ZIP, NAME{x}", 't.task:3:15: "{x}" is not a position'),
        ("filePath = b.csv", "t.task:3:1: filePath is given twice"),
        ("[blok]", "did you mean `[block]`"),
        ("[block]\nsourceId = PAX", 't.task:4:1: there is no source "PAX"; did you mean `PAY`?'),
        ("[block]\nsourceId =\n[code]\nselect * from {source}", "t.task:6:15: {source} needs a sourceId"),
        ("[block]\nsourceId = FILE\n[code]\nselect n from {source}", "t.task:6:1: [code] needs a database"),
    ],
)
def test_task_errors_use_its_own_words_and_places(shop, parameters, says):
    shop.write("t.task", f"sourceId = PAY\nfilePath = a.csv\n{parameters}\n")
    shop("check", "t.task", code=2, says=says)


def io_job(path="out.csv", source=None, extra_columns=None, **keywords):
    extra_columns = {"rename_columns": False, "include_empty_columns": True} if extra_columns is None else extra_columns
    extra_columns = extra_columns | {"use": "mitto.iov2.transform#ExtraColumnsTransform"}
    job = {
        "input": source or {"dbo": "sqlite:///shop.db", "query": ["SELECT *", "from t;"], "use": "query.io#QueryInput"},
        "output": {"path": path, "use": "call:mitto.iov2#tocsv", **keywords},
        "steps": [
            {"transforms": [extra_columns], "use": "mitto.iov2.steps#Input"},
            {"transforms": [{"use": "mitto.iov2.transform#FlattenTransform"}], "use": "mitto.iov2.steps#Output"},
        ],
    }
    return json.dumps(job, indent=4)


@pytest.mark.parametrize(
    "path, want",
    [
        ("output_{year}_{month}_{day}_{hour}.csv", "output_2020_05_26_07.csv"),
        ("{start_time} {week}", "05-26-2020T07:30:30 22"),
        ("{last_year} {last_month} {last_day} {last_hour}", "2019 04 25 06"),
        ("{next_year} {next_month} {next_day} {next_hour}", "2021 06 27 08"),
        ("{last_day.day} {last_day.month} {last_day.year}", "25 5 2020"),
        ("{now:%A}, {now:%B} {now:%d}, {now:%Y}", "Tuesday, May 26, 2020"),
        ("{last_year:%c}", "Sun May 26 07:30:30 2019"),
        ("{now:%X} {now:%I}:{minute}:{second} {now:%p}", "07:30:30 07:30:30 AM"),
    ],
)
def test_io_job_path_variables(shop, path, want):
    assert list(run_both_ways(shop, "job.json", io_job(path, source={"path": "in.csv"}))) == [want]


@pytest.mark.parametrize(
    "options, want",
    [
        ({"rename_columns": False, "include_empty_columns": True}, "Unit Price,gone,c_id\r\n1,,7\r\n"),
        ({"rename_columns": True, "include_empty_columns": False}, "unit_price,c_id\r\n1,7\r\n"),
    ],
)
def test_io_job_transforms_and_replaces_its_file(shop, options, want):
    with closing(sqlite3.connect(shop.folder / "shop.db")) as database:
        database.executescript(
            """create table t("Unit Price" integer, gone text, c json); insert into t values (1, null, '{"id": 7}');"""
        )
    shop.write("out.csv", "OLD\n")
    assert run_both_ways(shop, "job.json", io_job(extra_columns=options)) == {"out.csv": want}


def test_io_job_reads_postgres_through_a_sqlalchemy_url(outfeed, postgres):
    dbo = postgres.url.replace("postgresql://", "postgresql+psycopg2://")
    query = ["""select true b, 1.50 n, 2::float8 f, timestamp '2025-03-04 09:30:00.25' t, '{"a": 1}'::jsonb j;"""]
    outfeed.write("job.json", io_job(source={"dbo": dbo, "query": query}))
    assert written_by(outfeed, "job.json") == {
        "out.csv": "b,n,f,t,j_a\r\nTrue,1.50,2.0,2025-03-04 09:30:00.250000,1\r\n"
    }


def test_io_job_passes_over_the_options_of_a_sqlite_url(shop):
    source = {"dbo": "sqlite+pysqlite:///shop.db?timeout=5", "query": "select count(*) n from payments"}
    assert run_both_ways(shop, "job.json", io_job(source=source)) == {"out.csv": "n\r\n3\r\n"}


def test_io_job_errors_use_its_own_words_and_places(shop):
    shop.write("job.json", io_job(source={"path": "in.csv"}, delimeter=";", quotechar="ab", quoting=9))
    shop("check", "job.json", code=2, says=["job.json:8:10:", "`delimiter`?", "job.json:9:23: `quotechar`", ":10:20:"])


def test_a_converted_job_holds_no_password(outfeed):
    outfeed.write("job.json", io_job(source={"dbo": "mysql+pymysql://u:hunter2@db/x", "query": "select 1"}))
    converted = outfeed("convert", "job.json").text
    assert 'url = "mysql://u@db/x"' in converted and "hunter2" not in converted


def random_keywords(chance):
    choices = {
        "dialect": ["excel", "excel-tab", "unix"],
        "delimiter": [",", ";", "\t", "|", " ", "."],
        "quotechar": ['"', "'"],
        "escapechar": ["\\", "^", None],
        "doublequote": [True, False],
        "lineterminator": ["\r\n", "\n", "\r", "$$"],
        "quoting": [csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC, csv.QUOTE_NONE],
        "skipinitialspace": [True, False],
        "strict": [True, False],
    }
    return {keyword: chance.choice(values) for keyword, values in choices.items() if chance.random() < 0.5}


def random_rows(chance, letters):
    kinds = {
        "text": lambda: "".join(chance.choices(letters, k=chance.randrange(4))),
        "integer": lambda: chance.randrange(-(10**12), 10**12),
        "real": lambda: chance.choice([1.0, 0.1, -2.5]) * 10.0 ** chance.randrange(-8, 20),
    }
    types = chance.choices(list(kinds), weights=[3, 1, 1], k=chance.randint(1, 4))
    return types, [[kinds[t]() if chance.random() < 0.85 else None for t in types] for _ in range(chance.randrange(12))]


@pytest.mark.parametrize("seed", range(4))
def test_io_job_writes_what_python_writes(outfeed, seed):
    chance = random.Random(seed)
    for _ in range(25):
        keywords = random_keywords(chance)
        # Some versions of Python leave a CR or LF bare unless the line terminator holds it. Outfeed never does.
        line_end = csv.writer(io.StringIO(), **keywords).dialect.lineterminator
        types, rows = random_rows(chance, "aé 1,;\t|.\"'\\^" + line_end)
        names = [f"c{number}" for number in range(len(types))]
        with closing(sqlite3.connect(outfeed.folder / "shop.db")) as database, database:
            database.execute("pragma synchronous = off")
            database.execute("drop table if exists t")
            database.execute(f"create table t({', '.join(map(' '.join, zip(names, types)))})")
            database.executemany(f"insert into t values ({', '.join('?' * len(types))})", rows)
        outfeed.write("job.json", io_job("-", **keywords))
        want = io.StringIO()
        try:
            csv.writer(want, **keywords).writerows([names, *rows])
        except csv.Error:
            outfeed("run", "job.json", code=3)
        else:
            assert outfeed("run", "job.json").text == want.getvalue(), keywords
