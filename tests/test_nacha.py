"""Rebuilds public NACHA files, byte for byte, from a table of their entries."""

import csv
import io

import pytest

SUMS = """
  { value = "sum(left(routing, 8)::bigint) % 10000000000", width = 10, pad = "0" },
  { value = "sum(amount) filter (where code like '_7')", width = 12, scale = 2, pad = "0" },
  { value = "sum(amount) filter (where code like '_2')", width = 12, scale = 2, pad = "0" },"""
SERVICE_CLASS = """{ width = 3, value = '''case when count(*) filter (where code like '_7') = 0 then 220
  when count(*) filter (where code like '_2') = 0 then 225 else 200 end''' }"""
JOB = """
[source.entries]
path = "entries.csv"
[source.addenda]
path = "addenda.csv"

[[export]]
source = "entries"
path = "out.ach"
format = "fixed"
record_length = 94
final_line_end = false
block = { records = 10, fill = "9" }
header = ["{file_header}"]
columns = [
  { text = "6{code}{routing}", width = 12 },
  { name = "account", width = 17 },
  { name = "amount", width = 10, scale = 2, pad = "0" },
  { name = "receiver", width = 39 },
  { value = "least(child_count(), 1)", width = 1 },
  { name = "bank", width = 8 },
  { value = "row_number() - 1 + :first_trace", width = 7, pad = "0" },
]
trailer = [{ fields = [
  { text = "9", width = 1 },
  { value = "group_count()", width = 6, pad = "0" },
  { value = "(record_count() + 9) / 10", width = 6, pad = "0" },
  { value = "count(*) + child_count()", width = 8, pad = "0" }, SUMS
  { text = "", width = 39 },
] }]

[[export.child]]
source = "addenda"
on = { entry = "entry" }
columns = [
  { text = "705{text}", width = 83 },
  { value = "child_number()", width = 4, pad = "0" },
  { value = "row_number()", width = 7, pad = "0" },
]

[[export.group]]
by = ["batch", "company", "company_id", "purpose", "bank"]
header = [{ fields = [
  { text = "5", width = 1 }, SERVICE_CLASS,
  { name = "company", width = 36 },
  { name = "company_id", width = 10 },
  { name = "purpose", width = 29 },
  { name = "bank", width = 8 },
  { value = "group_number()", width = 7, pad = "0" },
] }]
trailer = [{ fields = [
  { text = "8", width = 1 }, SERVICE_CLASS,
  { value = "count(*) + child_count()", width = 6, pad = "0" }, SUMS
  { name = "company_id", width = 10 },
  { name = "bank", start = 79, width = 8 },
  { value = "group_number()", width = 7, pad = "0" },
] }]
""".replace(
    "SUMS", SUMS
)


def table(names, rows):
    text = io.StringIO()
    csv.writer(text).writerows([names.split(), *([str(value).rstrip() for value in row] for row in rows)])
    return text.getvalue()


@pytest.mark.parametrize("name", ["ppd-mixedDebitCredit", "web-debit", "ctx-debit"])
def test_rebuilds(outfeed, corpus, name):
    original = (corpus / "nacha" / f"{name}.ach").read_text()
    records = original.splitlines()
    entries, addenda, batch = [], [], []
    for number, line in enumerate(records):
        if line[0] == "5":
            batch = [number, line[4:40], line[40:50], line[50:79], line[79:87]]
        elif line[0] == "6":
            amount = f"{int(line[29:37])}.{line[37:39]}"
            entries.append([*batch, number, line[1:3], line[3:12], line[12:29], amount, line[39:78]])
        elif line[0] == "7":
            addenda.append([entries[-1][5], line[3:83]])
    names = "batch company company_id purpose bank entry code routing account amount receiver"
    outfeed.write("entries.csv", table(names, entries))
    outfeed.write("addenda.csv", table("entry text", addenda))
    outfeed.write("job.toml", JOB.replace("SERVICE_CLASS", SERVICE_CLASS))
    outfeed("run", "job.toml", "--var", f"file_header={records[0]}", "--var", f"first_trace={records[2][87:]}")
    assert outfeed.read("out.ach") == original
