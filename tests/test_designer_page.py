"""Runs the browser tests of web/tests against the built program."""

import subprocess

from tests.conftest import ROOT


def test_the_page_in_chromium(outfeed, postgres, mariadb):
    postgres.sql(
        """create user designer password 'p@ss word';
        create schema billing authorization designer;
        set role designer;
        create table billing."Open Items" as values ('0042'::char(4), 4.35::numeric(6, 2))"""
    )
    mariadb.sql("create table designed (Zip varchar(5)); insert into designed values ('60601'), ('10001')")
    servers = {"POSTGRES_URL": postgres.url.replace("postgres@", "designer@"), "MYSQL_URL": mariadb.url}
    done = subprocess.run(
        ["timeout", "-k", "2", "300", "node", ROOT / "web/tests/designer.test.js"],
        env=outfeed.env | servers | {"OUTFEED": str(outfeed.program)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == 0, done.stdout
