"""Photos, each with the assessment in use."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Literal

from sqlalchemy import Row, Select, func, insert, select

from core.assessment import Result
from core.labels import Label
from core.photos.reading import PhotoFacts
from db import assessments as assessment_rows
from db import places
from db.database import Connection
from db.places import Place
from db.tables import assessments, fields, models, photos, visits

UNASSIGNED: Literal["unassigned"] = "unassigned"


@dataclass(frozen=True, slots=True)
class Photo:
    id: int
    sha256: str
    name: str
    media_type: str
    width: int
    height: int
    taken_at: datetime | None
    place: Place
    field: str | None
    """Its name."""
    stop_key: str | None
    result: Result | None
    """None while it waits for the worker."""
    model: str | None


@dataclass(frozen=True)
class PhotoFilter:
    """Each part that is set narrows the choice."""

    field: int | Literal["unassigned"] | None = None
    first: date | None = None
    last: date | None = None
    finding: Label | None = None
    located: bool | None = None
    waiting: bool = False
    ids: Collection[int] | None = None
    sha256: str | None = None


def add(
    connection: Connection,
    farm_id: int,
    scout_id: int | None,
    *,
    sha256: str,
    name: str,
    facts: PhotoFacts,
    place: Place,
    stop_key: str | None,
) -> int:
    statement = insert(photos).values(
        sha256=sha256,
        name=name,
        media_type=facts.media_type,
        width=facts.width,
        height=facts.height,
        stop_key=stop_key,
        **places.new_values(connection, farm_id, scout_id, place, facts.taken_at),
    )
    return int(connection.execute(statement.returning(photos.c.id)).scalar_one())


def find(
    connection: Connection,
    farm_id: int,
    wanted: PhotoFilter,
    limit: int | None = None,
    offset: int = 0,
) -> list[Photo]:
    """The latest day first, and within a day the worst first."""
    columns = (
        *photos.c["id", "sha256", "name", "media_type", "width", "height", "stop_key"],
        *places.columns(photos),
        *assessment_rows.RESULT_COLUMNS,
        fields.c.name.label("field"),
        models.c.name.label("model"),
    )
    query = (
        _narrowed(select(*columns), farm_id, wanted)
        .outerjoin(fields, fields.c.id == visits.c.field_id)
        .outerjoin(models, models.c.id == assessments.c.model_id)
        .order_by(visits.c.day.desc(), assessments.c.severity.desc().nulls_last(), photos.c.id)
    )
    return [_from_row(row) for row in connection.execute(query.limit(limit).offset(offset))]


def count(connection: Connection, farm_id: int, wanted: PhotoFilter) -> int:
    return int(connection.execute(_narrowed(select(func.count()), farm_id, wanted)).scalar_one())


def waiting(connection: Connection, ids: Collection[int]) -> dict[int, str]:
    """The SHA-256, by id, of those that have no assessment yet. On any farm: for the worker."""
    query = select(photos.c.id, photos.c.sha256).where(photos.c.assessment_id.is_(None))
    return {row.id: row.sha256 for row in connection.execute(query.where(photos.c.id.in_(ids)))}


def _narrowed(
    query: Select[*tuple[Any, ...]], farm_id: int, wanted: PhotoFilter
) -> Select[*tuple[Any, ...]]:
    query = (
        query.select_from(photos)
        .join(visits, visits.c.id == photos.c.visit_id)
        .outerjoin(assessments, assessments.c.id == photos.c.assessment_id)
        .where(visits.c.farm_id == farm_id)
    )
    if wanted.field is not None:
        query = query.where(
            visits.c.field_id == (None if wanted.field == UNASSIGNED else wanted.field)
        )
    if wanted.first:
        query = query.where(visits.c.day >= wanted.first)
    if wanted.last:
        query = query.where(visits.c.day <= wanted.last)
    if wanted.finding:
        query = query.where(assessments.c.findings.contains(wanted.finding.value, autoescape=True))
    if wanted.located is not None:
        query = query.where(photos.c.latitude.is_not(None) == wanted.located)
    if wanted.waiting:
        query = query.where(photos.c.assessment_id.is_(None))
    if wanted.ids is not None:
        query = query.where(photos.c.id.in_(wanted.ids))
    if wanted.sha256:
        query = query.where(photos.c.farm_id == farm_id, photos.c.sha256 == wanted.sha256)
    return query


def _from_row(row: Row[*tuple[Any, ...]]) -> Photo:
    return Photo(
        row.id,
        row.sha256,
        row.name,
        row.media_type,
        row.width,
        row.height,
        places.time_from_row(row),
        places.place_from_row(row),
        row.field,
        row.stop_key,
        assessment_rows.result_from_row(row) if row.status else None,
        row.model,
    )
