"""The frame around every page: who is looking, the navigation, and errors."""

from importlib import import_module

import streamlit as st

from core.errors import InputError, StoreError
from core.roles import Role
from dashboard.gate import cookie_name
from dashboard.templating import STATIC
from dashboard.views.parts import notice, show
from dashboard.views.viewer import Viewer, number_in_address
from earleaf.access import Access, farms_of
from earleaf.accounts import recognise
from earleaf.store import Store

# By address: the module that draws it, its name in the navigation, and who sees it there.
PAGES = {
    "overview": ("overview", "Overview", Role.GROWER),
    "map": ("field_map", "Map", Role.GROWER),
    "review": ("review", "Review", Role.OWNER),
    "upload": ("upload", "Upload", Role.SCOUT),
    "more": ("more", "More", Role.GROWER),
    "export": ("export", "Export", None),
    "field": ("field_editor", "Field", None),
    "fields": ("fields", "Fields", None),
    "follow-up": ("follow_up", "Follow-up", None),
    "photo": ("photo", "Photo", None),
    "photos": ("gallery", "Photos", None),
    "place": ("place", "Place photos", None),
    "rules": ("rules", "Rules", None),
    "tables": ("tables", "Import a table", None),
    "team": ("team", "Team", None),
    "trend": ("trend", "Trend", None),
}


def draw(store: Store) -> None:
    pages = {
        path: st.Page(
            lambda: None, title=f"{title} · Earleaf", url_path=path, default=path == "overview"
        )
        for path, (_, title, _) in PAGES.items()
    }
    current = st.navigation(list(pages.values()), position="hidden")
    st.set_page_config(page_icon=STATIC / "icon.svg", layout="wide")
    st.html(STATIC / "base.css")
    st.html(STATIC / "dashboard.css")

    # On every run, since signing someone out does not close their websocket.
    account = recognise(store, st.context.cookies.get(cookie_name(store)))
    farms = farms_of(store, account) if account else []
    if not farms:
        notice(
            "warn",
            "You are on no farm. Ask for an invitation." if account else "You are signed out.",
        )
        show("links", {"Sign in": "/sign-in"})
        return

    access = _chosen_farm(farms)
    viewer = Viewer(access, pages)
    show("masthead", access.farm.name, store.demo)
    with st.container(horizontal=True, key="navigation"):
        for path, (_, title, role) in PAGES.items():
            if role and access.role.covers(role):
                viewer.link(path, title)
    if len(farms) > 1 and not current.url_path:
        _farm_switch(viewer, farms)
    try:
        import_module(f"dashboard.views.{PAGES[current.url_path or 'overview'][0]}").draw(viewer)
    except (InputError, StoreError) as error:
        notice("bad", str(error))


def _chosen_farm(farms: list[Access]) -> Access:
    wanted = number_in_address("farm")
    return next((access for access in farms if access.farm.id == wanted), farms[0])


def _farm_switch(viewer: Viewer, farms: list[Access]) -> None:
    names, shown = {access.farm.id: access.farm.name for access in farms}, viewer.access.farm.id
    chosen = st.selectbox(
        "Farm", names, list(names).index(shown), format_func=names.__getitem__, key=f"farm-{shown}"
    )
    if chosen != shown:
        viewer.go("overview", farm=chosen, season=None)
