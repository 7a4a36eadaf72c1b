"""The priority list, as JSON and as files."""

from datetime import date

from fastapi import APIRouter, Response
from pydantic import BaseModel

from core.priority.verdict import Standing
from dashboard.api.requests import InSeason, OnFarm
from earleaf import priorities
from earleaf.exports.priorities import priority_table
from earleaf.exports.tables import TableFormat, write_table

router = APIRouter(tags=["priorities"])


class PriorityRow(BaseModel):
    rank: int
    field_id: int | None
    """Null for the photos and stops that are in no field."""
    field: str
    priority: Standing
    reason: str
    photos: int
    overdue: bool
    visit: date | None
    samples: int
    mean_severity: float | None
    worst_severity: float | None


@router.get("/priorities")
def list_priorities(access: OnFarm, season: InSeason) -> list[PriorityRow]:
    """Most urgent first."""
    return [
        PriorityRow(
            rank=entry.rank,
            field_id=entry.field_id,
            field=entry.field.name if entry.field else entry.name,
            priority=entry.verdict.standing,
            reason=entry.verdict.reason,
            photos=entry.photos,
            overdue=entry.verdict.overdue,
            visit=entry.verdict.day,
            samples=entry.verdict.samples,
            mean_severity=entry.verdict.mean_severity,
            worst_severity=entry.verdict.worst_severity,
        )
        for entry in priorities.rank(access, season)
    ]


@router.get("/exports/priorities.{kind}", response_class=Response)
def export_priorities(access: OnFarm, season: InSeason, kind: TableFormat) -> Response:
    headers = {
        "content-disposition": f'attachment; filename="priorities-{access.today()}.{kind}"',
        "cache-control": "no-store",
    }
    return Response(
        write_table(priority_table(access, season), kind), 200, headers, kind.media_type
    )
