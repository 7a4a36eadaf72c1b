"""A farm's visits, summed up for ranking."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from sqlalchemy import Integer, bindparam, exists, func, or_, select

from core.assessment import Status
from core.priority.evidence import Evidence, Visit
from core.stop import Notes
from db.assessments import RESULT_COLUMNS, result_from_row
from db.database import Connection
from db.tables import assessments, models, photos, stops, visits

_IN_USE = assessments.c.id == photos.c.assessment_id
_ASSESSED = assessments.c.status == Status.ASSESSED
_HAS_PHOTO = exists().where(photos.c.visit_id == visits.c.id)
_HAS_STOP = exists().where(stops.c.visit_id == visits.c.id)


def by_field(
    connection: Connection, farm_id: int, first: date, last: date
) -> dict[int | None, list[Visit]]:
    """Unassigned photos and stops are under the key None."""
    stop_count = select(func.count()).where(stops.c.visit_id == visits.c.id).scalar_subquery()
    query = (
        select(
            *visits.c["field_id", "id", "day"],
            func.count(photos.c.id),
            func.count(photos.c.id).filter(_ASSESSED),
            func.count(photos.c.id).filter(photos.c.assessment_id.is_(None)),
            stop_count,
        )
        .outerjoin_from(visits, photos)
        .outerjoin(assessments, _IN_USE)
        .where(visits.c.farm_id == farm_id, visits.c.day.between(first, last))
        .group_by(visits.c.field_id, visits.c.day, visits.c.id)
    )
    found = defaultdict(list)
    for field_id, *counts in connection.execute(query):
        # A visit is left empty when its photos move to another field.
        if (visit := Visit(*counts)).photos or visit.stops:
            found[field_id].append(visit)
    return dict(found)


def evidence(connection: Connection, visit_ids: Sequence[int]) -> dict[int, Evidence]:
    """By visit id."""
    # Written into the statement, since a large farm has more visits than SQL allows parameters.
    wanted = bindparam("visits", list(visit_ids), Integer, expanding=True, literal_execute=True)
    found = {visit_id: Evidence([], {}) for visit_id in visit_ids}
    query = select(*photos.c["visit_id", "stop_key"], *RESULT_COLUMNS).join_from(
        photos, assessments, _IN_USE
    )
    for row in connection.execute(query.where(_ASSESSED, photos.c.visit_id.in_(wanted))):
        found[row.visit_id].photos.append((result_from_row(row), row.stop_key))
    for row in connection.execute(
        select(*stops.c["visit_id", "key", "notes"]).where(stops.c.visit_id.in_(wanted))
    ):
        found[row.visit_id].stops[row.key] = Notes.model_validate(row.notes)
    return found


def days(connection: Connection, farm_id: int) -> dict[date, bool]:
    """Each day with data, and whether any of it is scouting: in a field, or really maize."""
    maize = exists().where(photos.c.visit_id == visits.c.id, _IN_USE, _ASSESSED)
    query = select(visits.c.day, or_(visits.c.field_id.is_not(None), _HAS_STOP, maize))
    rows = connection.execute(
        query.where(visits.c.farm_id == farm_id, _HAS_PHOTO | _HAS_STOP).distinct()
    )
    return dict(sorted((day, bool(scouting)) for day, scouting in rows))


def models_by_field(
    connection: Connection, farm_id: int, first: date, last: date
) -> dict[int | None, list[str]]:
    """The names of the models whose assessments are in use."""
    query = (
        select(visits.c.field_id, models.c.name)
        .join_from(visits, photos)
        .join(assessments, _IN_USE)
        .join(models)
        .where(visits.c.farm_id == farm_id, visits.c.day.between(first, last))
    )
    found = defaultdict(list)
    for field_id, name in connection.execute(query.distinct().order_by(models.c.name)):
        found[field_id].append(name)
    return dict(found)
