"""What holds for every kind of database, against real servers."""

import signal
import sqlite3
import subprocess
import time
from contextlib import closing
from dataclasses import dataclass
from typing import Callable

import pytest

from tests.servers.process import HOST, free_port, wait_until

SERVERS = ["postgres", "mariadb", "odbc_postgres", "odbc_mariadb"]
everywhere = pytest.mark.parametrize("database", ["sqlite", *SERVERS], indirect=True)
on_servers = pytest.mark.parametrize("database", SERVERS, indirect=True)

PAYMENTS = """
create table if not exists Pay_Items(id integer, name varchar(12), amount decimal(8,2));
delete from Pay_Items;
insert into Pay_Items values (1, 'O''Neil', 9.25), (2, '007', 100.75), (3, 'Zoë', 1000.25), (4, null, null);
"""
DIGITS = "(select 0 n" + "".join(f" union all select {n}" for n in range(1, 10)) + ")"
MANY_ROWS = f"select p.* from Pay_Items p, {DIGITS} a, {DIGITS} b, {DIGITS} c, {DIGITS} d"


@dataclass
class Database:
    kind: str
    url: str
    sql: Callable[[str], str]

    @property
    def is_postgres(self):
        return "postgres" in self.kind

    def sleep(self, seconds):
        return f"{'pg_sleep' if self.is_postgres else 'sleep'}({seconds})"

    def sessions(self, marker):
        """The other sessions that are running a statement which holds `marker`."""
        if self.is_postgres:
            # Through ODBC the statement on show is a FETCH.
            running = "pg_stat_activity where wait_event = 'PgSleep'"
            return self.sql(f"select pid from {running}").split()
        running = f"information_schema.processlist where info like '%{marker}%' and id <> connection_id()"
        return self.sql(f"select id from {running}").split()


@pytest.fixture
def database(request, tmp_path_factory):
    kind = request.param
    if kind == "sqlite":
        path = tmp_path_factory.mktemp("sqlite") / "shop.db"

        def sql(statements):
            with closing(sqlite3.connect(path)) as connection:
                connection.executescript(statements)

        made = Database(kind, f"sqlite:{path}", sql)
    else:
        server = request.getfixturevalue(kind.removeprefix("odbc_"))
        made = Database(kind, f"odbc:{server.odbc}" if kind.startswith("odbc") else server.url, server.sql)
    made.sql(PAYMENTS)
    return made


def job(outfeed, database, source, *exports):
    tables = "".join(f"[[export]]\n{export}\n" for export in exports)
    return outfeed.write("job.toml", f"[source.s]\nurl = '{database.url}'\n{source}\n{tables}").name


@everywhere
def test_a_table_is_found_in_any_letter_case(outfeed, database):
    schema = "public" if database.is_postgres else "main" if database.kind == "sqlite" else "shop"
    names = ["PAY_ITEMS", '"pay_items"', f"{schema}.Pay_Items"]
    for name in names:
        text = outfeed("export", database.url, "-", "--table", name, "--order", "id").text
        assert text == "id,name,amount\n1,O'Neil,9.25\n2,007,100.75\n3,Zoë,1000.25\n4,,\n"
    outfeed("export", database.url, "-", "--table", "pay_item", code=2, says=["--table", "did you mean", "pay_items"])


@everywhere
def test_variables_are_values(outfeed, database):
    name = job(
        outfeed,
        database,
        "query = '''select id, ':who' as plain from Pay_Items /* :who */ where amount > :min or name = :who -- :x'''",
        "path = '-'\norder = 'id'\nheader = false",
    )

    def run(who, least):
        return outfeed("run", name, "--var", f"who={who}", "--var", f"min={least}").text

    assert run("O'Neil", "999.50") == "1,:who\n3,:who\n"
    assert run("007", "5000") == "2,:who\n"
    assert run("7", "100.75") == "3,:who\n"
    assert run("x\\' or 1=1 -- ", "5000") == ""


@everywhere
def test_a_filter_and_a_limit_keep_the_order_of_a_query(outfeed, database):
    query = "select id from Pay_Items order by id desc; -- newest first"
    assert outfeed("export", database.url, "-", "--query", query, "--filter", "id <> 3").text == "id\n4\n2\n1\n"
    assert outfeed("export", database.url, "-", "--query", query, "--limit", 2).text == "id\n4\n3\n"
    assert outfeed("export", database.url, "-", "--query", query, "--order", "id", "--limit", 1).text == "id\n1\n"


@everywhere
def test_widths_and_scales_come_from_the_database(outfeed, database):
    layout = "path = '-'\nformat = 'fixed'\ncolumns = ['name', 'amount']\nfilter = 'id = 3'"
    assert outfeed("run", job(outfeed, database, "table = 'Pay_Items'", layout)).text == "Zoë" + " " * 11 + "1000.25\n"


@everywhere
def test_bad_sql_is_placed_in_the_job(outfeed, database):
    name = job(outfeed, database, "table = 'Pay_Items'", "path = 'out.csv'\nfilter = \"name = 'é' and amont > 1\"")
    outfeed("run", name, code=2, says=["job.toml:6:26", "amont", "amount"])
    for query in ["select from where", "select * from nowhere", "select 1; select 2", "delete from Pay_Items"]:
        outfeed("export", database.url, "out.csv", "--query", query, code=2, says="--query")
    assert list(outfeed.files()) == ["job.toml"]


@everywhere
def test_long_values_come_whole(outfeed, database):
    values = ["é😀" * size + "." for size in (1, 200, 700, 50_000, 0)]
    database.sql(
        "drop table if exists long_notes;"
        f"create table long_notes(id integer, note {'mediumtext' if 'mariadb' in database.kind else 'text'});"
        + "".join(f"insert into long_notes values ({index}, '{value}');" for index, value in enumerate(values))
    )
    text = outfeed("export", database.url, "-", "--table", "long_notes", "--order", "id").text
    assert text.splitlines()[1:] == [f"{index},{value}" for index, value in enumerate(values)]


@on_servers
def test_all_exports_of_a_run_read_one_snapshot(outfeed, database):
    trailer = "trailer = [{ query = 'select count(*), sum(amount) from Pay_Items' }]"
    name = job(
        outfeed,
        database,
        f"query = '{MANY_ROWS}'",
        "path = '-'",
        "path = 'one.csv'\nlimit = 1",
        f"path = 'all.csv'\n{trailer}",
    )
    # The run cannot go on until its standard output is read.
    with outfeed.start("run", name, stdout=subprocess.PIPE) as run:
        run.stdout.read(1)
        database.sql("delete from Pay_Items")
        run.stdout.read()
    assert run.returncode == 0
    lines = outfeed.read("all.csv").splitlines()
    assert (len(lines), lines[-1]) == (40_002, "4,1110.25")


@everywhere
def test_a_preview_stops_each_export_early(outfeed, database):
    name = job(outfeed, database, f"query = '{MANY_ROWS}'", "path = 'one.csv'", "path = 'two.csv'")
    assert outfeed("preview", name).text.count("id,name,amount") == 2


@on_servers
def test_a_source_cannot_write(outfeed, database):
    if database.is_postgres:
        body = "returns int language sql as 'delete from Pay_Items; select 1'"
    else:
        body = "returns int begin delete from Pay_Items; return 1; end //"
    database.sql(("" if database.is_postgres else "delimiter //\n") + f"create or replace function wipe() {body}")
    assert outfeed("export", database.url, "out.csv", "--query", "select wipe()", code=None, says="read").code in (1, 2)
    assert database.sql("select count(*) from Pay_Items") == "4\n"


def start_slow_export(outfeed, database):
    query = f"select id, {database.sleep(30)} as slow_marker from Pay_Items"
    run = outfeed.start("export", database.url, "out.csv", "--query", query, stderr=subprocess.PIPE)
    wait_until(lambda: database.sessions("slow_marker"), 20)
    return run


@on_servers
def test_ctrl_c_stops_a_slow_query_on_the_server(outfeed, database):
    with start_slow_export(outfeed, database) as run:
        run.send_signal(signal.SIGINT)
        assert run.wait(10) == 130
    wait_until(lambda: not database.sessions("slow_marker"), 10)
    assert outfeed.files() == {}


def test_ctrl_c_stops_a_slow_sqlite_query(outfeed):
    endless = "with recursive n(i) as (select 1 union all select i + 1 from n) select count(*) from n"
    with outfeed.start("export", "sqlite::memory:", "out.csv", "--query", endless) as run:
        time.sleep(0.5)
        run.send_signal(signal.SIGINT)
        assert run.wait(10) == 130


@on_servers
def test_a_dropped_connection_publishes_nothing(outfeed, database):
    with start_slow_export(outfeed, database) as run:
        (session,) = database.sessions("slow_marker")
        database.sql(f"select pg_terminate_backend({session})" if database.is_postgres else f"kill {session}")
        assert run.wait(10) == 1
        assert b"cannot read the query" in run.stderr.read()
    assert outfeed.files() == {}


@on_servers
def test_a_failure_after_many_rows_publishes_nothing(outfeed, database):
    numbers = "generate_series(1, 30000) seq" if database.is_postgres else "seq_1_to_30000"
    query = f"select seq, (select id from Pay_Items where seq = 29000) from {numbers}"
    outfeed("export", database.url, "out.csv", "--query", query, code=1, says="more than")
    assert outfeed.files() == {}


@on_servers
def test_passwords_work_and_are_never_shown(outfeed, database):
    password = "s3cret;{x} @/%é"
    if database.is_postgres:
        database.sql(f"drop user if exists clerk; create user clerk password '{password}'")
        url = database.url.replace("postgres@", "clerk@").replace("UID=postgres", "UID=clerk")
    else:
        database.sql(f"create or replace user clerk@'{HOST}' identified by '{password}'")
        database.sql(f"create table if not exists other(a int); grant select on other to clerk@'{HOST}'")
        url = database.url.replace("root@", "clerk@").replace("UID=root", "UID=clerk")

    def export(secret, query, **expected):
        result = outfeed("export", url, "-", "--in-password", secret, "--query", query, **expected)
        assert "s3cret" not in result.stderr
        return result.text

    assert export(password, "select 1 as one") == "one\n1\n"
    export("s3cret-but-wrong", "select 1", code=1, says="cannot connect")
    export(password, "select * from Pay_Items", code=1, says="denied")


@pytest.mark.parametrize(
    "url, code",
    [
        ("postgresql://clerk:s3cret@{closed}/shop", 1),
        ("mysql://clerk:s3cret@{closed}/shop", 1),
        ("odbc:Driver=No Such Driver;PWD=s3cret", 1),
        ("postgresql://clerk:s3cret@{closed}/shop?colour=blue", 2),
        ("mysql://clerk:s3cret@{closed}/shop?colour=blue", 2),
        ("oracle://clerk:s3cret@{closed}/shop", 2),
    ],
)
def test_a_bad_address_is_reported_without_its_password(outfeed, url, code):
    result = outfeed("export", url.format(closed=f"{HOST}:{free_port()}"), "out.csv", "--table", "t", code=code)
    assert "s3cret" not in result.stderr


@everywhere
def test_a_query_may_group_by_an_expression(outfeed, database):
    rows = "select 'a' region, 2 n union all select 'A', 3 union all select 'b', 4"
    query = f"select upper(region) r, sum(n) total from ({rows}) three group by 1 order by 1"
    assert outfeed("export", database.url, "-", "--query", query).text == "r,total\nA,5\nB,4\n"
