"""Stops: what scouts noted, with or without a photo."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from sqlalchemy import ColumnElement, Row, delete, insert, select

from core.stop import Notes
from db import places
from db.database import Connection
from db.places import Place
from db.tables import accounts, stops, visits


@dataclass(frozen=True)
class Stop:
    key: str
    taken_at: datetime | None
    place: Place
    notes: Notes
    scout_id: int | None
    scout: str | None = None
    """Their name."""


def put(connection: Connection, farm_id: int, stop: Stop) -> None:
    """Replaces any stop with the same key."""
    connection.execute(delete(stops).where(stops.c.farm_id == farm_id, stops.c.key == stop.key))
    values = places.new_values(connection, farm_id, stop.scout_id, stop.place, stop.taken_at)
    notes = stop.notes.model_dump(mode="json", exclude_defaults=True)
    connection.execute(insert(stops).values(key=stop.key, notes=notes, **values))


def get(connection: Connection, farm_id: int, key: str) -> Stop | None:
    return next(iter(find(connection, stops.c.farm_id == farm_id, stops.c.key == key)), None)


def between(
    connection: Connection, farm_id: int, field_id: int | None, first: date, last: date
) -> list[Stop]:
    """A field's stops; with no field, the unassigned ones."""
    on_field = visits.c.farm_id == farm_id, visits.c.field_id == field_id
    return find(connection, *on_field, visits.c.day.between(first, last))


def find(connection: Connection, *conditions: ColumnElement[bool]) -> list[Stop]:
    query = (
        select(*stops.c["key", "notes", "scout_id"], accounts.c.name, *places.columns(stops))
        .join_from(stops, visits)
        .outerjoin(accounts, accounts.c.id == stops.c.scout_id)
        .where(*conditions)
        .order_by(stops.c.taken_at.desc(), stops.c.key)
    )
    return [_from_row(row) for row in connection.execute(query)]


def _from_row(row: Row[*tuple[Any, ...]]) -> Stop:
    time, place = places.time_from_row(row), places.place_from_row(row)
    return Stop(row.key, time, place, Notes.model_validate(row.notes), row.scout_id, row.name)
