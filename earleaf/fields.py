"""Importing, adding and finding fields."""

import re
from collections import Counter
from dataclasses import dataclass
from difflib import get_close_matches

import shapely
from shapely import MultiPolygon

from core.boundaries.reading import read_boundaries
from core.errors import InputError
from core.position import Position
from core.roles import Role
from core.season import Season
from core.wording import clean_name, counted
from db import farms, fields, visits
from db.fields import Field
from earleaf.access import Access
from earleaf.placing import resettle


@dataclass(frozen=True)
class Imported:
    added: int
    area_ha: float
    already_there: int
    photos_placed: int
    skipped: list[str]

    @property
    def summary(self) -> str:
        parts = [f"Added {counted(self.added, 'field')} ({self.area_ha:,.2f} ha)."]
        if self.already_there:
            parts.append(f"Already there: {counted(self.already_there, 'field')}.")
        if self.photos_placed:
            parts.append(f"{counted(self.photos_placed, 'photo')} joined a field.")
        return " ".join(parts)


def import_fields(
    access: Access,
    name: str,
    data: bytes,
    *,
    crs: str | None = None,
    name_column: str | None = None,
) -> Imported:
    access.require(Role.OWNER)
    file = read_boundaries(name, data, crs=crs, name_column=name_column)
    with access.write(Role.OWNER) as connection:
        first = not any(field.area_ha for field in fields.every(connection, access.farm.id))
        added = fields.add_new(connection, access.farm.id, file.boundaries)
        placed = 0
        if added:
            # A boundary says where the farm is more surely than whichever photo came first.
            centre = added[0].shape.centroid
            farms.set_position(
                connection, access.farm.id, Position(centre.y, centre.x), replace=first
            )
            west, south, east, north = shapely.total_bounds([boundary.shape for boundary in added])
            placed = resettle(connection, access, (west, south, east, north))
    area = sum(boundary.area_ha for boundary in added)
    return Imported(len(added), area, len(file.boundaries) - len(added), placed, file.skipped)


def add(access: Access, name: str) -> Field:
    """A field with no boundary. Photos join it only when someone puts them there."""
    if not (name := clean_name(name)):
        raise InputError("A field needs a name.")
    with access.write(Role.SCOUT) as connection:
        if _called(fields.every(connection, access.farm.id), name):
            raise InputError(f"There is already a field named “{name}”.")
        return fields.add(connection, access.farm.id, name)


def every(access: Access) -> list[Field]:
    """By name, with "Plot 2" before "Plot 10"."""
    with access.read() as connection:
        return sorted(
            fields.every(connection, access.farm.id), key=lambda field: _natural(field.name)
        )


def with_photo_counts(access: Access, season: Season) -> list[tuple[Field, int]]:
    with access.read() as connection:
        visited = visits.by_field(connection, access.farm.id, season.first, season.last)
    return [(f, sum(visit.photos for visit in visited.get(f.id, []))) for f in every(access)]


def shapes(access: Access, field_id: int | None = None) -> dict[int, MultiPolygon]:
    with access.read() as connection:
        return fields.shapes(connection, access.farm.id, field_id=field_id)


def titles(listed: list[Field]) -> dict[int, str]:
    """By id: each name, with the field's number where fields share it."""
    uses = Counter(field.name.casefold() for field in listed)
    return {f.id: f.name if uses[f.name.casefold()] == 1 else f"{f.name} #{f.id}" for f in listed}


def find(access: Access, name: str) -> Field | None:
    """By name or "#number". None for a name that is plainly new; a likely typo is refused."""
    listed, name = every(access), clean_name(name)
    numbered = [field for field in listed if name in (f"#{field.id}", f"{field.name} #{field.id}")]
    matches = _called(listed, name) or numbered
    if len(matches) > 1:
        choices = ", ".join(
            f"“#{field.id}” ({field.area_ha or 0:.2f} ha)" for field in matches[:20]
        )
        raise InputError(f"{len(matches)} fields are named “{name}”. Choose by number: {choices}.")
    if matches:
        return matches[0]
    if re.fullmatch(r"#\d+", name):
        raise InputError(f"This farm has no field {name}.")
    # "Plot 7" beside "Plot 1" is another plot, not a slip.
    alike = {
        f.name.casefold(): f.name for f in listed if _natural(f.name)[1::2] == _natural(name)[1::2]
    }
    if close := get_close_matches(name.casefold(), alike, n=1, cutoff=0.8):
        raise InputError(
            f"There is no field “{name}”. Did you mean “{alike[close[0]]}”? "
            "If it is a new one, add it first with `earleaf fields add`."
        )
    return None


def _natural(name: str) -> list[str]:
    """A sort key: text and padded numbers in turn."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [part.zfill(20) if index % 2 else part for index, part in enumerate(parts)]


def _called(listed: list[Field], name: str) -> list[Field]:
    return [field for field in listed if field.name.casefold() == name.casefold()]
