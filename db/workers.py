"""The workers and their heartbeats. Times are the database's, so machines need not agree."""

from dataclasses import asdict, dataclass
from datetime import UTC, datetime, timedelta

from sqlalchemy import delete, func, insert, select, update

from db.database import Connection
from db.tables import workers

SILENT_FOR = timedelta(seconds=15)
"""After this, a worker is taken for dead and its jobs go to the others."""


@dataclass(frozen=True)
class Heartbeat:
    id: str
    host: str
    device: str | None = None
    """None for one that could not start."""
    fault: str | None = None
    """Why its latest job failed, until another succeeds."""


def beat(connection: Connection, heartbeat: Heartbeat) -> None:
    values = asdict(heartbeat) | {"seen_at": _clock(connection)}
    if not connection.execute(update(workers).filter_by(id=heartbeat.id), values).rowcount:
        connection.execute(insert(workers), values)


def heard(connection: Connection, within: timedelta | None = None) -> list[Heartbeat]:
    since = _clock(connection) - (within or SILENT_FOR)
    query = select(*workers.c["id", "host", "device", "fault"]).where(workers.c.seen_at > since)
    return [
        Heartbeat(*row) for row in connection.execute(query.order_by(workers.c.host, workers.c.id))
    ]


def forget(connection: Connection, silent_for: timedelta) -> None:
    connection.execute(delete(workers).where(workers.c.seen_at <= _clock(connection) - silent_for))


def _clock(connection: Connection) -> datetime:
    time: datetime = connection.execute(select(func.now())).scalar_one()
    return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
