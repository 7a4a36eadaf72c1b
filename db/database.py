"""The database: opening it, bringing its schema up to date, and transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from filelock import FileLock
from sqlalchemy import URL, Connection, create_engine, event, insert, select, update
from sqlalchemy.exc import DatabaseError, IntegrityError, ProgrammingError

from core.errors import StoreError
from db.tables import revision

__all__ = ["Connection", "Database", "now"]

_BUSY_TIMEOUT_S = 60


def now() -> datetime:
    """As the tables keep it."""
    return datetime.now(UTC).replace(tzinfo=None)


class Database:
    def __init__(self, file: Path) -> None:
        self.url = URL.create("sqlite", database=str(file))
        self._engine = create_engine(
            self.url,
            # No implicit BEGIN from the driver: `read` and `write` each issue their own.
            connect_args={"timeout": _BUSY_TIMEOUT_S, "isolation_level": None},
            max_overflow=-1,
        )
        event.listen(self._engine, "connect", _configure)
        # Two processes that start together would both try to switch the new file to WAL.
        with FileLock(file.with_suffix(".lock")), self.write() as connection:
            try:
                command.upgrade(alembic_config(connection), "head")
            except CommandError as error:
                raise StoreError(
                    f"{file} was made by a newer Earleaf. Upgrade to open it."
                ) from error

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One consistent snapshot. It never waits for a writer."""
        with self._transaction("BEGIN") as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """Takes the write lock first, so a check and the write that follows it cannot be split."""
        with self._transaction("BEGIN IMMEDIATE") as connection:
            yield connection
            if not connection.execute(
                update(revision).values(number=revision.c.number + 1)
            ).rowcount:
                connection.execute(insert(revision).values(number=1))

    def revision(self) -> int:
        with self.read() as connection:
            return int(connection.execute(select(revision.c.number)).scalar_one())

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        try:
            with self._engine.begin() as connection:
                connection.exec_driver_sql(begin)
                yield connection
        except (IntegrityError, ProgrammingError):
            raise  # a fault in Earleaf, not in the store
        except DatabaseError as error:
            raise StoreError(f"The database cannot be used: {error.orig}.") from error


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "db:migrations")
    return config


def _configure(connection: sqlite3.Connection, _: object) -> None:
    # FULL syncs every commit, so "saved" holds through a power cut.
    for pragma in "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON":
        connection.execute(f"PRAGMA {pragma}")
