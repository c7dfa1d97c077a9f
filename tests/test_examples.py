"""Runs each job under examples/ and compares what it writes with the files in its `expected` folder."""

import shutil
import subprocess

import pytest

from tests.conftest import ROOT

EXAMPLES = sorted(ROOT.glob("examples/*/job.toml"))


@pytest.mark.parametrize("job", EXAMPLES, ids=lambda job: job.parent.name)
def test_example(job, outfeed):
    shutil.copytree(job.parent, outfeed.folder, ignore=shutil.ignore_patterns("out", ".outfeed"), dirs_exist_ok=True)
    outfeed("run", "job.toml", "--now", "2027-01-07T22:00:00")
    written, expected = (
        {path.name: path.read_bytes() for path in (outfeed.folder / folder).iterdir()} for folder in ("out", "expected")
    )
    assert written == expected
    for path in outfeed.folder.glob("out/*.xml"):
        subprocess.run(["xmllint", "--noout", path], check=True)
