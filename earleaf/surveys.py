"""One visit laid over its field: the severity surface, hotspots, gaps and the next stops."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

from shapely import MultiPolygon

from core.labels import LEAF_DISEASES, Label
from core.position import Position
from core.route import NextStop, next_stops
from core.surface import Reading, Surface, surface
from db import photos, stops
from db.photos import PhotoFilter
from earleaf import fields
from earleaf.access import Access
from earleaf.priorities import RankedField
from earleaf.selection import Selection


@dataclass(frozen=True)
class Survey:
    day: date | None
    """None for a field that has not been scouted, which is all one gap."""
    shape: MultiPolygon
    surface: Surface
    samples: int
    reach_m: float

    @cached_property
    def next_stops(self) -> list[NextStop]:
        return next_stops(self.shape, self.surface, self.reach_m)


def survey(access: Access, entry: RankedField, selection: Selection) -> Survey | None:
    """Of the selected visit, or else the one that the priority comes from. It needs a boundary.

    The grade and scout filters do not apply: leaving clean photos out would invent hotspots.
    """
    if not entry.field or not (shape := fields.shapes(access, entry.field.id).get(entry.field.id)):
        return None
    day, rules = selection.day or entry.verdict.day, access.farm.rules
    readings = _readings(access, entry.field.id, day, selection.finding) if day else []
    return Survey(
        day,
        shape,
        surface(shape, readings, rules.reach_m, rules.scale),
        len(readings),
        rules.reach_m,
    )


def _readings(access: Access, field_id: int, day: date, finding: Label | None) -> list[Reading]:
    with access.read() as connection:
        points = photos.points(
            connection, access.farm, PhotoFilter(field_id, day, day, counted=True)
        )
        made = stops.between(connection, access.farm.id, field_id, day, day)
    readings = []
    for _, latitude, longitude, result in points:
        severity = result.severity if result else None
        if severity and result and finding not in (None, result.disease):
            severity = 0.0
        readings.append(Reading(Position(latitude, longitude), severity))
    readings += [
        Reading(stop.place.position, 0.0 if stop.notes.clean else None)
        for stop in made
        if stop.place.position and stop.notes.is_sample
    ]
    if finding not in (None, Label.UNIDENTIFIED, *LEAF_DISEASES):  # it has no severity to map
        return [Reading(reading.position, None) for reading in readings]
    return readings
