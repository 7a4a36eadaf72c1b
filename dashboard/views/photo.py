"""One photo: what was found, drawn on it, and what to do next."""

import streamlit as st

from core.assessment import Status
from core.photos.pictures import BOX_COLOUR, LEAF_COLOUR, LESION_COLOUR
from core.priority.photo import next_step
from core.roles import Role
from core.wording import spoken_date
from dashboard.views.looks import photo_look
from dashboard.views.parts import done, last_done, notice, redraw_when_assessed, show
from dashboard.views.viewer import Viewer, number_in_address
from db.photos import UNASSIGNED, Photo, PhotoFilter
from earleaf import fields, photos, placing, stops
from earleaf.answers import headline

_KEYS = {"Main leaf": LEAF_COLOUR, "Lesions": LESION_COLOUR, "Boxes on the largest": BOX_COLOUR}


def draw(viewer: Viewer) -> None:
    if (photo_id := number_in_address("id")) is None:
        notice("warn", "Choose a photo on the map.")
        return
    photo = photos.get(viewer.access, photo_id)
    result, field = photo.result, photo.place.field_id or UNASSIGNED
    show(
        "heading",
        headline(result),
        f"{photo.field or 'Unassigned'} · {spoken_date(photo.place.day)}",
    )
    last_done()

    left, right = st.columns([3, 2])
    with left:
        if not result or result.status is not Status.ERROR:
            _picture(viewer, photo)
        with st.container(horizontal=True, horizontal_alignment="distribute"):
            visit = [
                p.id
                for p in photos.find(
                    viewer.access, PhotoFilter(field, photo.place.day, photo.place.day)
                )
            ]
            viewer.link("map", "Back to the map", field=field)
            for step, words in (-1, "← Previous"), (1, "Next →"):
                if 0 <= (index := visit.index(photo.id) + step) < len(visit):
                    viewer.link("photo", words, id=visit[index])
    with right:
        if result:
            graded = f"Grade: {result.grade}" if result.grade else "No grade"
            show(
                "answer",
                result.severity,
                photo_look(result),
                graded,
                result.message,
                next_step(result),
            )
        else:
            redraw_when_assessed(viewer.access, PhotoFilter(ids=[photo.id], waiting=True), 1)
        if photo.place.field_in_doubt:
            notice("warn", "Its GPS error reaches two fields. Check that it is in the right one.")
        show("facts", _facts(viewer, photo))
        if viewer.access.role.covers(Role.SCOUT):
            _field_form(viewer, photo)
        show("links", {"Download the original": viewer.api(f"photos/{photo.id}/original")})


def _picture(viewer: Viewer, photo: Photo) -> None:
    slot = st.container()
    marked = bool(photo.result and photo.result.severity is not None) and st.toggle(
        "Show what was found", True
    )
    with slot:
        url = viewer.api(f"photos/{photo.id}/{'overlay' if marked else 'preview'}")
        show("picture", url, photo.name, _KEYS if marked else {})


def _facts(viewer: Viewer, photo: Photo) -> dict[str, str | None]:
    where, at = "Not known", photo.place.position
    if at:
        error = f" ± {at.accuracy_m:.0f} m" if at.accuracy_m else ""
        where = f"{at.latitude:.5f}, {at.longitude:.5f}{error}, from {at.source.words}"
    when = photo.taken_at
    stop = stops.get(viewer.access, photo.stop_key) if photo.stop_key else None
    return {
        "Taken": f"{spoken_date(when)}, {when:%H:%M %Z}"
        if when
        else "Not known; filed on the day it arrived",
        "Position": where,
        "Stop": stop.notes.words if stop else None,
        "File": f"{photo.name}, {photo.width} × {photo.height}",
        "Model": photo.model,
    }


def _field_form(viewer: Viewer, photo: Photo) -> None:
    if not (titles := fields.titles(fields.every(viewer.access))):
        viewer.link("fields", "Add a field to put it in →")
        return
    place = photo.place
    options: dict[int | None, str] = {None: "By its position" if place.position else "Unassigned"}
    options.update(titles.items())
    shown = list(options).index(place.field_id if place.field_chosen else None)
    with (
        st.form(f"field-{photo.id}", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        chosen = st.selectbox(
            "Field", options, shown, format_func=options.__getitem__, placeholder=options[None]
        )
        if st.form_submit_button("Save"):
            placing.give_field(viewer.access, [photo.id], chosen)
            done("The photo's field is saved.")
