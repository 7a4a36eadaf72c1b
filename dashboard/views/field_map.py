"""The field map: boundaries, photos by grade, and the same photos as pictures."""

from collections import Counter
from dataclasses import replace
from datetime import date
from typing import Literal

import shapely
import streamlit as st
from streamlit_folium import st_folium

from core.labels import Label
from core.roles import Role
from core.wording import counted, spoken_date
from dashboard.views import maps, overview
from dashboard.views.looks import PHOTO_LEGEND, photo_look
from dashboard.views.parts import notice, page_of, redraw_when_assessed, show
from dashboard.views.viewer import Viewer, choose
from db.photos import UNASSIGNED, Photo, PhotoFilter
from earleaf import fields, photos, priorities, stops
from earleaf.answers import headline
from earleaf.priorities import RankedField

_PAGE = 12
_MOST_POINTS = 2000


def draw(viewer: Viewer) -> None:
    with st.container(horizontal=True, key="filters"):
        season = viewer.season()
        ranked = priorities.rank(viewer.access, season)
        entries: dict[int | Literal["unassigned"], RankedField] = {
            entry.field_id or UNASSIGNED: entry for entry in ranked
        }
        field = choose(
            "Field", "field", {key: entry.name for key, entry in entries.items()}, "All fields"
        )
        shown = ranked if field is None else [entries[field]]
        finding = choose(
            "Finding", "finding", {label: label.words.capitalize() for label in Label}, "Any"
        )
        days = sorted({visit.day for entry in shown for visit in entry.visits}, reverse=True)
        day = choose("Date", "day", {day: spoken_date(day) for day in days}, "Whole season")
    if not ranked:
        notice("warn", "There is nothing to map yet. Upload photos, or import field boundaries.")
        return

    first, last = day or season.first, day or season.last
    wanted = PhotoFilter(field, first, last, finding)
    if field is not None:
        overview.card(viewer, shown[0], linked=False)
    _map(viewer, shown, wanted)
    _gallery(viewer, wanted)
    if field is not None:
        _stops(viewer, None if field == UNASSIGNED else field, first, last)
    if waiting := sum(entry.waiting for entry in shown):
        redraw_when_assessed(
            viewer.access, PhotoFilter(field, season.first, season.last, waiting=True), waiting
        )


def _map(viewer: Viewer, shown: list[RankedField], wanted: PhotoFilter) -> None:
    access = viewer.access
    located = replace(wanted, located=True)
    points = photos.find(access, located, _MOST_POINTS)
    # Unassigned photos are shown among all the boundaries, which is what explains them.
    shapes = fields.shapes(access, wanted.field if isinstance(wanted.field, int) else None)
    spots = [
        shapely.Point(at.longitude, at.latitude) for photo in points if (at := photo.place.position)
    ]
    if not shapes and not spots:
        return
    drawn = maps.base_map(access.store.settings, [*shapes.values(), *spots])
    maps.add_fields(drawn, shown, shapes)
    maps.add_photos(drawn, points)
    clicks = st_folium(
        drawn,
        key="map",
        height=440,
        use_container_width=True,
        returned_objects=["last_active_drawing"],
    )
    clicked = (clicks.get("last_active_drawing") or {}).get("properties", {})
    if "photo" in clicked:
        viewer.go("photo", id=clicked["photo"])
    if clicked.get("field", wanted.field) != wanted.field:
        viewer.go("map", **{**st.query_params, "field": clicked["field"]})

    looks = Counter(photo_look(photo.result) for photo in points)
    show("legend", [(look, words, looks[look]) for look, words in reversed(PHOTO_LEGEND.items())])
    if len(points) == _MOST_POINTS:
        notice(
            "warn",
            f"The map shows the latest {_MOST_POINTS:,} photos. "
            "Choose a field or a date for the rest.",
        )


def _gallery(viewer: Viewer, wanted: PhotoFilter) -> None:
    total = photos.count(viewer.access, wanted)
    show("text", counted(total, "photo") if total else "No photos match.", "subtitle")
    if unplaced := photos.count(viewer.access, replace(wanted, located=False)):
        notice("warn", f"Not on the map, for want of a position: {counted(unplaced, 'photo')}.")
        if viewer.access.role.covers(Role.SCOUT):
            viewer.link("place", "**Place them →**")
    grid = st.container(key="gallery")
    part = page_of(total, _PAGE, "photos")
    with grid:
        for photo in photos.find(viewer.access, wanted, _PAGE, part.start):
            _tile(viewer, photo)


def _tile(viewer: Viewer, photo: Photo) -> None:
    doubt = " (in doubt)" if photo.place.field_in_doubt else ""
    under = f"{photo.field or 'Unassigned'}{doubt}\n{spoken_date(photo.place.day)}"
    with st.container(key=f"card-photo-{photo.id}"):
        show(
            "tile",
            viewer.api(f"photos/{photo.id}/thumbnail"),
            photo_look(photo.result),
            headline(photo.result),
            under,
        )
        viewer.link("photo", f"Open photo {photo.id}", id=photo.id)


def _stops(viewer: Viewer, field_id: int | None, first: date, last: date) -> None:
    if made := stops.between(viewer.access, field_id, first, last):
        show("text", counted(len(made), "stop"), "subtitle")
        shown = made[page_of(len(made), _PAGE, "stops")]
        show(
            "rows",
            [
                (
                    stop.notes.words or "Nothing noted",
                    f"{spoken_date(stop.place.day)} · {stop.scout or ''}",
                )
                for stop in shown
            ],
        )
