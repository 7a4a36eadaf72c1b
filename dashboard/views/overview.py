"""The overview: which field to go to, and why."""

import streamlit as st

from core.priority.verdict import Standing
from core.roles import Role
from core.wording import counted
from dashboard.views.looks import standing_look
from dashboard.views.parts import notice, page_of, redraw_when_assessed, show
from dashboard.views.viewer import Viewer
from db.photos import UNASSIGNED, PhotoFilter
from earleaf import priorities
from earleaf.priorities import RankedField

_PAGE = 20


def draw(viewer: Viewer) -> None:
    top = st.container()
    season = viewer.season()
    ranked = priorities.rank(viewer.access, season)
    if not ranked:
        _welcome(viewer)
        return

    urgent = sum(
        entry.verdict.standing in (Standing.INTERVENE, Standing.REINSPECT) for entry in ranked
    )
    fields, photos = (
        sum(bool(entry.field) for entry in ranked),
        sum(entry.photos for entry in ranked),
    )
    with top:
        under = f"Season {season.name} · {counted(fields, 'field')} · {counted(photos, 'photo')}"
        show("heading", "Where to go next", f"{under} · {urgent:,} urgent")
        if waiting := sum(entry.waiting for entry in ranked):
            notice("warn", f"Assessing {counted(waiting, 'photo')}. The list updates by itself.")
            redraw_when_assessed(
                viewer.access,
                PhotoFilter(first=season.first, last=season.last, waiting=True),
                waiting,
            )

    cards = st.container()
    shown = ranked[page_of(len(ranked), _PAGE, "fields")]
    with cards:
        for entry in shown:
            card(viewer, entry)
    exports = {
        f"Download {kind.upper()}": viewer.api(f"exports/priorities.{kind}", season=season.year)
        for kind in ("csv", "xlsx")
    }
    show("links", exports)


def card(viewer: Viewer, entry: RankedField, *, linked: bool = True) -> None:
    facts = [counted(entry.photos, "photo")]
    if stops := sum(visit.stops for visit in entry.visits):
        facts.append(counted(stops, "stop"))
    if not entry.field:
        facts.append("in no field")
    elif entry.field.area_ha:
        facts.append(f"{entry.field.area_ha:,.1f} ha")
    with st.container(key=f"card-{entry.rank}" if linked else None):
        show("ranked", entry, standing_look(entry.verdict.standing), " · ".join(facts))
        if linked:
            viewer.link(
                "map",
                f"Open the map of number {entry.rank}",
                field=entry.field_id or UNASSIGNED,
            )


def _welcome(viewer: Viewer) -> None:
    show("heading", "Nothing has been scouted yet")
    if viewer.access.role is Role.GROWER:
        show("text", "Your fields appear here once a scout has visited them.")
        return
    show(
        "text",
        "Upload photos of maize leaves, one leaf to a photo. "
        "Field boundaries can come before or after.",
    )
    viewer.link("upload", "**Upload photos →**")
    viewer.link("fields", "**Import field boundaries →**")
