"""All that a phone needs to scout with no signal, in one answer."""

from typing import Any

from fastapi import APIRouter, Request
from pydantic import BaseModel
from shapely.geometry import mapping

from core.roles import Role
from core.stop import PESTS, STAGES, LeafPosition
from dashboard.api.requests import InSeason, OnFarm
from earleaf import fields, priorities
from earleaf.access import Access, farms_of

router = APIRouter(tags=["scouting"])

_ABOUT_A_METRE = 1e-5


class MemberFarm(BaseModel):
    id: int
    name: str
    role: Role


class ScoutingField(BaseModel):
    id: int
    name: str
    priority: str
    due: bool
    latitude: float | None
    """With `longitude`, a point inside the field."""
    longitude: float | None
    boundary: dict[str, Any] | None


class Scouting(BaseModel):
    account: str
    farm: MemberFarm
    farms: list[MemberFarm]
    fields: list[ScoutingField]
    """Most urgent first."""
    stages: list[str]
    leaf_positions: dict[str, str]
    pests: dict[str, str]


@router.get("/scouting")
def get_scouting(request: Request, access: OnFarm, season: InSeason) -> Scouting:
    """Your farms, this farm's fields and which are due, and the choices for a stop's notes."""
    shapes, listed = fields.shapes(access), []
    for entry in priorities.rank(access, season):
        if entry.field:
            shape = shapes.get(entry.field.id)
            inside = shape.representative_point() if shape else None
            listed.append(
                ScoutingField(
                    id=entry.field.id,
                    name=entry.name,
                    priority=entry.verdict.standing.words,
                    due=entry.verdict.due,
                    latitude=inside.y if inside else None,
                    longitude=inside.x if inside else None,
                    boundary=mapping(shape.simplify(_ABOUT_A_METRE)) if shape else None,
                )
            )
    return Scouting(
        account=request.state.account.name,
        farm=_farm(access),
        farms=[_farm(other) for other in farms_of(access.store, request.state.account)],
        fields=listed,
        stages=list(STAGES),
        leaf_positions={position: position.words for position in LeafPosition},
        pests={pest: pest.words for pest in PESTS},
    )


def _farm(access: Access) -> MemberFarm:
    return MemberFarm(id=access.farm.id, name=access.farm.name, role=access.role)
