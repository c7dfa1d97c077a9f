"""Runs the browser tests of web/tests against the built program."""

import subprocess

from tests.conftest import ROOT


def test_the_page_in_chromium(outfeed):
    done = subprocess.run(
        ["timeout", "-k", "2", "300", "node", ROOT / "web/tests/designer.test.js"],
        env=outfeed.env | {"OUTFEED": str(outfeed.program)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == 0, done.stdout
