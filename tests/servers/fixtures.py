"""One server of each kind for the whole test session. Tests share it, so each names its own tables."""

from collections.abc import Iterator

import pytest

from tests.servers.mariadb import MariaDb, running_mariadb
from tests.servers.postgres import Postgres, running_postgres


@pytest.fixture(scope="session")
def postgres() -> Iterator[Postgres]:
    with running_postgres() as server:
        yield server


@pytest.fixture(scope="session")
def mariadb() -> Iterator[MariaDb]:
    with running_mariadb() as server:
        yield server
