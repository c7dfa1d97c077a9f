"""What the tests of delivery share."""

import json

ROWS = "id,region\n1,north\n2,south\n3,north\n"
# More than the buffers of a socket hold.
MANY_ROWS = "id,region\n" + f"1,{'n' * 1000}\n" * 12_000
RUN = ["run", "job.toml"]
DELIVER = ["deliver", "job.toml"]


def write_job(outfeed, *entries, path="out/pay.csv", export="", top="", rows=ROWS):
    """Each entry is a dictionary of the keys of one delivery. Unless it says so, there are no retries."""
    tables = [
        ", ".join(f"{k} = {json.dumps(v, default=str)}" for k, v in ({"retries": 0} | e).items()) for e in entries
    ]
    deliver = ", ".join(f"{{ {table} }}" for table in tables)
    outfeed.write("in.csv", rows)
    outfeed.write(
        "job.toml",
        f'{top}\n[source.s]\npath = "in.csv"\n[[export]]\npath = "{path}"\ndeliver = [{deliver}]\n{export}\n',
    )


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes().decode() for path in folder.rglob("*") if path.is_file()}


def owed(outfeed):
    return [(entry["run_number"], entry["file"]) for entry in outfeed(*DELIVER, "--dry-run", "--json").json["owed"]]


def assert_kept_secret(outfeed, secret, *results):
    for result in (*results, outfeed("history", "job.toml"), outfeed(*DELIVER, "--dry-run", "--json")):
        assert secret not in result.stderr + result.text
    for path in (outfeed.folder / ".outfeed").rglob("*"):
        assert path.is_dir() or secret.encode() not in path.read_bytes()
