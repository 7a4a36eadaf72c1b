"""The farm's fields, and importing their boundaries."""

import pandas as pd
import streamlit as st

from core.boundaries.reading import FORMATS
from core.roles import Role
from core.wording import counted
from dashboard.views.parts import done, last_done, notice, reporting, show
from dashboard.views.viewer import Viewer
from earleaf import fields
from earleaf.access import Access

_MOST_SKIPPED = 20


def draw(viewer: Viewer) -> None:
    access = viewer.access
    top = st.container()
    last_done()
    listed = fields.with_photo_counts(access, viewer.season())
    with top:
        area = sum(field.area_ha or 0 for field, _ in listed)
        under = (
            f"{counted(len(listed), 'field')} · {area:,.1f} ha" if listed else "There are none yet."
        )
        show("heading", "Fields", under)
    if access.role is Role.OWNER:
        _import_form(access)
    if listed:
        table = pd.DataFrame(
            [(field.name, field.area_ha, photos, f"#{field.id}") for field, photos in listed],
            columns=["Field", "Hectares", "Photos", "Number"],
        )
        hectares = st.column_config.NumberColumn(format="%.2f")
        st.dataframe(
            table, hide_index=True, column_config={"Hectares": hectares}, placeholder="no boundary"
        )
    if access.role.covers(Role.SCOUT):
        with (
            st.expander("Add a field that has no boundary"),
            st.form("add", clear_on_submit=True, border=False),
        ):
            name = st.text_input("Name of the new field")
            if st.form_submit_button("Add field"):
                with reporting():
                    done(f"Added “{fields.add(access, name).name}”.")


def _import_form(access: Access) -> None:
    with st.form("import"):
        file = st.file_uploader(f"Boundaries: {FORMATS}")
        with st.expander("If the file needs help"):
            crs = st.text_input("Coordinate system, if it declares none", placeholder="EPSG:32615")
            column = st.text_input(
                "The column that names the fields", placeholder="Found by itself"
            )
        if not st.form_submit_button("Import", type="primary"):
            return
        if not file:
            notice("bad", "Choose a file first.")
            return
        with reporting():
            imported = fields.import_fields(
                access, file.name, file.getvalue(), crs=crs or None, name_column=column or None
            )
            skipped = [f"Skipped {line}" for line in imported.skipped[:_MOST_SKIPPED]]
            if more := len(imported.skipped) - len(skipped):
                skipped.append(f"Skipped {more:,} more.")
            done(imported.summary, skipped)
