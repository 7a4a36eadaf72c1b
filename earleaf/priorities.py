"""The priority list: a farm's fields, most urgent first."""

from dataclasses import dataclass

from core.priority.evidence import Visit
from core.priority.field import judge, needed_visits
from core.priority.verdict import Verdict
from core.season import Season
from db import visits
from db.fields import Field
from earleaf import fields
from earleaf.access import Access

UNASSIGNED_NAME = "Unassigned"


@dataclass(frozen=True)
class RankedField:
    rank: int
    field: Field | None
    """None stands for the photos and stops that are in no field."""
    name: str
    verdict: Verdict
    visits: list[Visit]

    @property
    def field_id(self) -> int | None:
        return self.field.id if self.field else None

    @property
    def photos(self) -> int:
        return sum(visit.photos for visit in self.visits)

    @property
    def waiting(self) -> int:
        return sum(visit.waiting for visit in self.visits)


def rank(access: Access, season: Season) -> list[RankedField]:
    with access.read() as connection:
        visited = visits.by_field(connection, access.farm.id, season.first, season.last)
        needed = [visit.id for made in visited.values() for visit in needed_visits(made)]
        evidence = visits.evidence(connection, needed)
    listed = fields.every(access)
    titles, today = fields.titles(listed), access.today()
    entries: list[tuple[Field | None, str, list[Visit]]] = [
        (field, titles[field.id], visited.get(field.id, [])) for field in listed
    ]
    if None in visited:
        entries.append((None, UNASSIGNED_NAME, visited[None]))
    judged = [(field, name, judge(made, evidence, today), made) for field, name, made in entries]
    judged.sort(key=lambda entry: entry[2].urgency)
    return [RankedField(number, *entry) for number, entry in enumerate(judged, start=1)]
