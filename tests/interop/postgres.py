"""A throwaway PostgreSQL that can be stopped and frozen, and memcar processes that share a database on it."""

import itertools
import os
import signal
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psycopg

from sidecar import ROOT, Sidecar

serial = itertools.count(1)


def sql(url: str, statement: str, *params: Any) -> list[tuple[Any, ...]]:
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement, params or None)
        return cursor.fetchall() if cursor.description else []


class Postgres:
    """Lives until the input of its scripts/with-postgres is closed, and so never outlives the tests."""

    def __init__(self) -> None:
        report = 'echo "$POSTGRES_URL"; echo "$PGDATA"; command -v pg_ctl; cat'
        command = [ROOT / "scripts/with-postgres", "sh", "-c", report]
        self.script = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        assert self.script.stdout
        self.url, directory, self.pg_ctl = (self.script.stdout.readline().strip() for _ in range(3))
        assert self.url, "PostgreSQL did not start"
        self.directory = Path(directory)
        self.port = int(self.url.rpartition(":")[2].partition("/")[0])
        owner = self.directory.stat()
        # The arguments of `subprocess` for a program that refuses to run as root.
        self.as_owner: dict[str, Any] = {"cwd": "/"}
        if os.getuid() == 0:
            self.as_owner |= {"user": owner.st_uid, "group": 65534, "extra_groups": []}

    def new_database(self) -> str:
        name = f"memory{next(serial)}"
        sql(self.url, f"CREATE DATABASE {name}")
        return f"{self.url.rpartition('/')[0]}/{name}"

    def write(self, name: str, text: str) -> Path:
        """A file in the data directory, which only the server may read."""
        path = self.directory / name
        path.write_text(text)
        path.chmod(0o600)
        os.chown(path, self.directory.stat().st_uid, -1)
        return path

    def control(self, *arguments: str) -> None:
        command = [self.pg_ctl, *arguments, "--silent", "-D", self.directory, "--log", self.directory / "server.log"]
        subprocess.run(command, check=True, **self.as_owner)

    def restart(self) -> None:
        self.control("restart", "--mode", "immediate")

    @contextmanager
    def stopped(self) -> Iterator[None]:
        """As by a crash, so that the start replays the log."""
        self.control("stop", "--mode", "immediate")
        try:
            yield
        finally:
            self.control("start")

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Connections stay open, and nothing answers."""
        parent = int((self.directory / "postmaster.pid").read_text().split()[0])
        children = [pid for (pid,) in sql(self.url, "SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()")]

        def send(number: int) -> None:
            for pid in [parent, *children]:
                with suppress(ProcessLookupError):
                    os.kill(pid, number)

        send(signal.SIGSTOP)
        try:
            yield
        finally:
            send(signal.SIGCONT)

    def __enter__(self) -> "Postgres":
        return self

    def __exit__(self, *_: object) -> None:
        self.script.communicate()


class Replicas:
    """Starts memcar processes on one database, and ends them all. A context manager."""

    def __init__(self, url: str, directory: Path) -> None:
        self.url = url
        self.directory = directory
        self.started: list[Sidecar] = []

    def one(self, *flags: str, url: str | None = None) -> Sidecar:
        return self.embedded("--postgres-url", url or self.url, *flags)

    def several(self, count: int, *flags: str, url: str | None = None) -> list[Sidecar]:
        """They start at the same moment."""
        with ThreadPoolExecutor(count) as pool:
            return list(pool.map(lambda _: self.one(*flags, url=url), range(count)))

    def embedded(self, *flags: str) -> Sidecar:
        self.started.append(sidecar := Sidecar(self.directory / f"pod{next(serial)}", *flags))
        return sidecar

    def tables_holding(self, text: str) -> list[str]:
        """Finds words in a record. A blob is compressed, so count those instead."""
        columns = {"memcar_records": "record", "memcar_blobs": "body"}
        search = "SELECT 1 FROM {} WHERE position(%s in {}) > 0 LIMIT 1"
        return [table for table, name in columns.items() if sql(self.url, search.format(table, name), text.encode())]

    def count(self, table: str) -> int:
        return sql(self.url, f"SELECT count(*) FROM {table}")[0][0]

    def __enter__(self) -> "Replicas":
        return self

    def __exit__(self, *_: object) -> None:
        for sidecar in self.started:
            sidecar.kill()
