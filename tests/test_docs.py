"""Runs the examples of each page of the manual, in order, in one folder.

A fenced block with title="NAME" is written to that file. In a `console` block, each `$ command` is run, and its
standard output must equal the lines below it. A command goes on after a line that ends in a backslash. Only one that
sends standard error to the page, with 2>&1, may fail.
"""

import re

import pytest

from tests.conftest import ROOT

BLOCK = re.compile(r"^(?P<fence>`{3,})(?P<info>[^\n`]*)\n(?P<body>.*?)^(?P=fence)$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
PAGES = [
    page for page in [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))] if "```console" in page.read_text()
]


def as_shown(output):
    """A page cannot show carriage returns, spaces at the end of a line or a missing last line end."""
    return [line.rstrip() for line in output.splitlines()]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, outfeed):
    for block in BLOCK.finditer(page.read_text()):
        if title := re.search(r'title="([^"]+)"', block["info"]):
            outfeed.write(title[1], block["body"])
        elif block["info"].strip() == "console":
            for command, output in COMMAND.findall(block["body"]):
                result = outfeed.shell(command, code=None if "2>&1" in command else 0)
                assert as_shown(result.text) == as_shown(output), command
