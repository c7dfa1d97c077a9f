"""A MariaDB server with the empty database `shop`. The user `root` needs no password."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.servers.process import HOST, account, free_port, run, server_folder, serving


@dataclass(frozen=True)
class MariaDb:
    port: int

    @property
    def url(self) -> str:
        return f"mysql://root@{HOST}:{self.port}/shop"

    @property
    def odbc(self) -> str:
        """The ODBC connection string, without the `odbc:` that makes it a source."""
        return f"Driver=MariaDB Unicode;Server={HOST};Port={self.port};Database=shop;UID=root"

    @property
    def login(self) -> list[str | Path]:
        return ["mariadb", "--no-defaults", f"-h{HOST}", f"-P{self.port}", "-uroot", "--default-character-set=utf8mb4"]

    @property
    def client(self) -> list[str | Path]:
        """The command that runs SQL from standard input, and prints rows as values joined by tabs."""
        return [*self.login, "--batch", "--skip-column-names", "--unbuffered", "--local-infile", "shop"]

    def sql(self, statements: str) -> str:
        return run(self.client, statements)


@contextmanager
def running_mariadb(**settings: str) -> Iterator[MariaDb]:
    """`settings` are options of mariadbd."""
    user = account("mysql")
    with server_folder(user) as folder:
        base = {
            "datadir": str(folder / "data"),
            "character_set_server": "utf8mb4",
            "innodb_log_file_size": "16M",
            "innodb_flush_method": "nosync",
            "innodb_flush_log_at_trx_commit": "0",
        }
        flags = ["--no-defaults", *(f"--{name}={value}" for name, value in (base | settings).items())]
        run(["mariadb-install-db", *flags, "--auth-root-authentication-method=normal", "--skip-test-db"], user=user)
        server = MariaDb(free_port())
        address = [f"--bind-address={HOST}", f"--port={server.port}", f"--socket={folder / 'socket'}"]
        command = ["/usr/sbin/mariadbd", *flags, *address]
        with serving(command, folder, user, lambda: run(server.login, "create database shop"), signal.SIGKILL):
            yield server
