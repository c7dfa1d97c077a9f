"""Job state of format 1, as the first release stored it, opens whole."""

import sqlite3
from contextlib import closing
from pathlib import Path

from tests.deliveries import RUN, files_in, owed

STORED = Path(__file__).with_name("state_format_1")
OWED_COPY = "f6c4f8fd1a16e11d4eecf9c4"
OWED_ROWS = "operation,id,name\nUPDATE,2,Bob\n"
# Since the stored runs, Ada is gone, Bob and Cy are as they were, and Di and Ed are new, Ed with an old stamp.
ACCOUNTS = """id,name,region,at
2,Bob,north,2025-03-05 11:00:00
3,Cy,north,2025-03-03 12:00:00
4,Di,north,2025-03-05 11:00:00
5,Ed,north,2025-03-01 09:00:00
"""


def test_a_job_carries_on_from_format_1(outfeed):
    outfeed.env["REGION"] = "north"
    outfeed.write("job.toml", (STORED / "job.toml").read_text())
    outfeed.write("accounts-2025.csv", ACCOUNTS)
    outfeed.write(f".outfeed/job.sqlite-outbox/{OWED_COPY}", OWED_ROWS)
    with closing(sqlite3.connect(outfeed.folder / ".outfeed/job.sqlite")) as state:
        state.executescript((STORED / "state.sql").read_text())
    today = ["--now", "2025-03-07T01:00:00"]

    exports = outfeed("state", "job.toml", "--json", *today).json["exports"]
    assert [(export["watermark"], export["changed"]) for export in exports] == [("2025-03-05 11:00:00", False)] * 2
    history = outfeed("history", "job.toml").text
    for line in ["done, 6 rows written", "out/changes-1-41.csv: 3 rows", '"short" has 1 field', "unfinished, 2 rows"]:
        assert line in history
    assert owed(outfeed) == [(2, "changes-2-42.csv")]

    (outfeed.folder / "inbox").mkdir()
    outfeed(*RUN, *today)
    assert files_in(outfeed.folder / "inbox") == {
        "changes-2-42.csv": OWED_ROWS,
        "changes-3-43.csv": "operation,id,name\nINSERT,4,Di\nINSERT,5,Ed\nDELETE,1,\n",
    }
    assert outfeed.read("out/new-3.csv") == "id,name\n4,Di\n"
    assert "unfinished" not in outfeed("history", "job.toml").text

    outfeed.write("accounts-2026.csv", ACCOUNTS)
    assert outfeed(*RUN, "--now", "2026-01-01T01:00:00", "--json").json["rows_written"] == 0
