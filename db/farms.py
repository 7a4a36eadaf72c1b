"""Farms."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Row, insert, select, update

from core.position import Position
from db.database import Connection
from db.tables import farms


@dataclass(frozen=True)
class Farm:
    id: int
    name: str
    position: Position | None


def from_row(row: Row[*tuple[Any, ...]]) -> Farm:
    known = row.latitude is not None
    return Farm(row.id, row.name, Position(row.latitude, row.longitude) if known else None)


def every(connection: Connection) -> list[Farm]:
    return [from_row(row) for row in connection.execute(select(farms).order_by(farms.c.id))]


def get(connection: Connection, farm_id: int) -> Farm:
    return from_row(connection.execute(select(farms).where(farms.c.id == farm_id)).one())


def add(connection: Connection, name: str) -> Farm:
    return from_row(connection.execute(insert(farms).values(name=name).returning(farms)).one())


def rename(connection: Connection, farm_id: int, name: str) -> None:
    connection.execute(update(farms).where(farms.c.id == farm_id).values(name=name))


def set_position(
    connection: Connection, farm_id: int, position: Position, *, replace: bool
) -> None:
    statement = update(farms).where(farms.c.id == farm_id)
    if not replace:
        statement = statement.where(farms.c.latitude.is_(None))
    connection.execute(statement.values(latitude=position.latitude, longitude=position.longitude))
