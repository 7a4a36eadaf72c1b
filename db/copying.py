"""Every record of one database, into another."""

from sqlalchemy import delete, exists, func, insert, select

from db.database import Connection
from db.tables import accounts, fields, metadata, photos, revision, stops, workers

_ROWS_AT_ONCE = 2000
_TABLES = [table for table in metadata.sorted_tables if table not in (revision, workers)]


def in_use(connection: Connection) -> bool:
    """Whether it holds anything that a person put there."""
    tables = accounts, fields, photos, stops
    return any(connection.scalar(select(exists().select_from(table))) for table in tables)


def replace_all(source: Connection, target: Connection) -> None:
    for table in reversed(_TABLES):
        target.execute(delete(table))
    for table in _TABLES:
        rows = source.execute(select(table).execution_options(yield_per=_ROWS_AT_ONCE))
        for part in rows.mappings().partitions():
            target.execute(insert(table), [dict(row) for row in part])
        if target.dialect.name == "postgresql" and "id" in table.c:
            sequence = func.pg_get_serial_sequence(table.name, "id")
            target.execute(select(func.setval(sequence, func.max(table.c.id))))


def damage(connection: Connection) -> list[str]:
    """What SQLite finds wrong with its own file. PostgreSQL checks its pages as it reads them."""
    if connection.dialect.name != "sqlite":
        return []
    found = connection.exec_driver_sql("PRAGMA integrity_check").scalars()
    return [line for line in found if line != "ok"]
