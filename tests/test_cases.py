"""One test for each [[case]] in tests/cases/*.toml. A case has:

  name
  files, hex    inputs by path, as text or as hexadecimal bytes
  sql           statements that make the SQLite database shop.db
  run           a bash script, stopped at its first failure; `sql "..."` changes shop.db
  exit          the script's status (default 0)
  stdout        all of standard output
  stderr        texts that standard error must hold, in any letter case
  want, want_hex, want_xml
                files that must exist afterwards; XML is compared without the space between tags
  ignore        globs for other files that may exist

Inputs must be unchanged unless wanted otherwise, and no other file may appear outside .outfeed/.
"""

import sqlite3
import tomllib
from contextlib import closing
from fnmatch import fnmatch
from pathlib import Path
from xml.etree import ElementTree

import pytest

KEYS = {"name", "files", "hex", "sql", "run", "exit", "stdout", "stderr", "want", "want_hex", "want_xml", "ignore"}
SQL_FUNCTION = 'sql() { sqlite3 -bail shop.db <<<"$1" >/dev/null; }\n'


def all_cases():
    for path in sorted(Path(__file__).with_name("cases").glob("*.toml")):
        for case in tomllib.loads(path.read_text())["case"]:
            yield pytest.param(case, id=f"{path.stem}: {case['name']}")


def contents(case, text_key, hex_key):
    texts = {path: text.encode() for path, text in case.get(text_key, {}).items()}
    return texts | {path: bytes.fromhex(digits) for path, digits in case.get(hex_key, {}).items()}


def xml_tree(element):
    text = element.text or ""
    return element.tag, element.attrib, text.strip() if len(element) else text, [xml_tree(child) for child in element]


@pytest.mark.parametrize("case", all_cases())
def test_case(case, outfeed):
    assert case.keys() <= KEYS
    inputs = contents(case, "files", "hex")
    for path, content in inputs.items():
        outfeed.write(path, content)
    if "sql" in case:
        with closing(sqlite3.connect(outfeed.folder / "shop.db")) as database:
            database.executescript(case["sql"])

    result = outfeed.shell(SQL_FUNCTION + case["run"], code=case.get("exit", 0), says=case.get("stderr", []))

    if "stdout" in case:
        assert result.stdout == case["stdout"].encode()
    found = outfeed.files()
    wanted_xml = case.get("want_xml", {})
    wanted = inputs | contents(case, "want", "want_hex") | wanted_xml
    ignored = ["shop.db", *case.get("ignore", [])]
    assert {path for path in found if path in wanted or not any(fnmatch(path, g) for g in ignored)} == wanted.keys()
    for path, content in wanted.items():
        if path in wanted_xml:
            assert xml_tree(ElementTree.fromstring(found[path])) == xml_tree(ElementTree.fromstring(content)), path
        else:
            assert found[path] == content, path
