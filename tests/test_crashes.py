"""Fails or kills a run at each of its disk calls in turn, and checks what it and the next run leave."""

import sqlite3
from contextlib import closing

import pytest

from tests.faults import hidden_names, run_with_fault, run_without_syncs, sweep

JOB = """
[source.s]
url = "sqlite:shop.db"
table = "t"

[defaults]
columns = ["id"]
incremental = { column = "at", key = ["id"] }

[[export]]
name = "split"
path = "out/{run_number}/{region}-{sequence}.csv"
sequence = { per = ["region"] }
deliver = [{ to = "bank", retries = 0 }]

[[export]]
name = "appended"
path = "all.xml"
xml_style = "attributes"
if_exists = "append"

[[export]]
name = "replaced"
path = "latest.csv"
if_exists = "replace"
"""
RUN = ["run", "job.toml", "--threads", "1"]
ROWS = "id,region\n1,north\n2,south\n3,north\n"


def add_rows(outfeed, *ids):
    with closing(sqlite3.connect(outfeed.folder / "shop.db")) as shop, shop:
        shop.execute("create table if not exists t(id integer, region text, at timestamp)")
        shop.executemany("insert into t values (?, ?, '2025-03-03 10:00:00')", [(i, "ns"[i % 2]) for i in ids])


def visible_files(outfeed):
    return {path: data for path, data in outfeed.files().items() if "/." not in f"/{path}"}


@pytest.fixture
def job(outfeed):
    """A job that has run once and has new rows. Gives the files before, and after its next run."""
    outfeed.write("job.toml", JOB)
    add_rows(outfeed, 1, 2)
    outfeed(*RUN)
    add_rows(outfeed, 3, 4, 5)
    before = outfeed.files()
    rows = b"".join(b'<row id="%d"/>\n' % i for i in (3, 4, 5))
    after = before | {"out/2/s-2.csv": b"id\n3\n5\n", "out/2/n-2.csv": b"id\n4\n", "latest.csv": b"id\n3\n4\n5\n"}
    after |= {"bank/s-2.csv": after["out/2/s-2.csv"], "bank/n-2.csv": after["out/2/n-2.csv"]}
    return before, after | {"all.xml": before["all.xml"].replace(b"</root>", rows + b"</root>")}


def check_next_run(outfeed, after):
    run_without_syncs(outfeed, RUN)
    files = outfeed.files()
    # When it first completed the spoiled run, it had no rows of its own.
    assert files["latest.csv"] in (after["latest.csv"], b"id\n")
    assert files["all.xml"].split() == after["all.xml"].split()
    assert files | {"latest.csv": 0, "all.xml": 0} == after | {"latest.csv": 0, "all.xml": 0}
    assert hidden_names(outfeed) == []
    assert list(outfeed.folder.glob(".outfeed/*-outbox")) == []


@pytest.mark.parametrize("how, lacks", [("kill", False), ("once", False), ("full", True)])
def test_a_job_is_all_or_nothing(outfeed, job, how, lacks):
    before, after = job
    codes = set()
    for result in sweep(outfeed, RUN, how, lacks):
        codes.add(result.code)
        files = visible_files(outfeed)
        if result.code == 1:
            assert files == before
        for path in files.keys() - {"all.xml"}:
            assert files[path] in (before.get(path), after[path])
        check_next_run(outfeed, after)
    assert how == "kill" or {1, 4} <= codes <= {0, 1, 4}


@pytest.mark.parametrize("how", ["kill", "once"])
def test_recovery_can_be_cut_short_too(outfeed, job, how):
    _, after = job
    next(result for result in sweep(outfeed, RUN, "full") if result.code == 4)
    recovered = 0
    for result in sweep(outfeed, RUN, how):
        check_next_run(outfeed, after)
        # Some calls later it is an ordinary run.
        recovered += "completed the publishing" in result.stderr
        if recovered == 12:
            break
    assert recovered == 12


@pytest.mark.parametrize("lacks", [False, True])
@pytest.mark.parametrize("if_exists", ["fail", "replace", "append"])
def test_a_failed_export_leaves_all_as_it_was(outfeed, if_exists, lacks):
    outfeed.write("in.csv", ROWS)
    if if_exists != "fail":
        outfeed.write("out/north.csv", "id,region\n0,north\n")
    before = outfeed.files()
    export = ["export", "in.csv", "out/{region}.csv", "--if-exists", if_exists]
    for result in sweep(outfeed, export, "once", lacks):
        assert result.code in (0, 1)
        if result.code == 1:
            assert outfeed.files() == before
            assert (outfeed.folder / "out").exists() == (if_exists != "fail")
        else:
            assert outfeed.read("out/south.csv") == "id,region\n2,south\n"


@pytest.mark.parametrize("lacks", [False, True])
def test_the_next_export_clears_up_after_a_killed_one(outfeed, lacks):
    outfeed.write("in.csv", ROWS)
    outfeed.write("out/north.csv", "OLD\n")
    export = ["export", "in.csv", "out/{region}.csv", "--if-exists", "replace"]
    for _ in sweep(outfeed, export, "kill", lacks):
        assert outfeed.read("out/north.csv") in ("OLD\n", "id,region\n1,north\n3,north\n")
        run_without_syncs(outfeed, export, lacks)
        assert hidden_names(outfeed) == []


def test_a_killed_export_of_new_files_leaves_only_whole_ones(outfeed):
    outfeed.write("in.csv", ROWS)
    whole = {"in.csv": ROWS, "north.csv": "id,region\n1,north\n3,north\n", "south.csv": "id,region\n2,south\n"}
    for _ in sweep(outfeed, ["export", "in.csv", "{region}.csv"], "kill"):
        assert {path: data.decode() for path, data in outfeed.files().items()}.items() <= whole.items()


APPEND = ["export", "in.csv", "out.csv", "--if-exists", "append"]
APPEND_MORE = ["export", "more.csv", "out.csv", "--if-exists", "append"]


@pytest.fixture
def appending(outfeed):
    outfeed.write("out.csv", "n\nold")
    outfeed.write("in.csv", "n\nfirst\nsecond\nthird\n")
    outfeed.write("more.csv", "n\nmore\n")


def cut_append(outfeed):
    next(_ for _ in sweep(outfeed, APPEND, "kill") if outfeed.read("out.csv") == "n\nold\nfirst\nsec")


def test_a_killed_append_is_completed_or_never_began(outfeed, appending):
    ends = set()
    for _ in sweep(outfeed, APPEND, "kill"):
        run_without_syncs(outfeed, APPEND_MORE)
        ends.add(outfeed.read("out.csv"))
        assert hidden_names(outfeed) == []
    assert ends == {"n\nold\nmore\n", "n\nold\nfirst\nsecond\nthird\nmore\n"}


def test_completing_an_append_keeps_what_another_program_added(outfeed, appending):
    cut_append(outfeed)
    outfeed.shell("echo FOREIGN >> out.csv")
    for _ in sweep(outfeed, ["export", "more.csv", "other.csv", "--if-exists", "replace"], "kill"):
        run_without_syncs(outfeed, APPEND_MORE)
        assert outfeed.read("out.csv") == "n\nold\nfirst\nsecFOREIGN\nsecond\nthird\nmore\n"


def test_a_cut_append_is_dropped_with_its_file(outfeed, appending):
    cut_append(outfeed)
    (outfeed.folder / "out.csv").unlink()
    outfeed(*APPEND_MORE, says="cut short")
    assert outfeed.read("out.csv") == "n\nmore\n"
    assert hidden_names(outfeed) == []


def test_history_shows_a_killed_run(outfeed, job):
    assert any(
        run_with_fault(outfeed, RUN, f"kill:{call}") and "killed" in outfeed("history", "job.toml").text
        for call in range(5, 50, 5)
    )
