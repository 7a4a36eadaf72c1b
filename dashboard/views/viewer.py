"""The person in front of a page: their farm, and where they can go. Choices live in the address."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NoReturn, TypeVar
from urllib.parse import urlencode

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from core.season import Season
from earleaf.access import Access
from earleaf.seasons import seasons

Option = TypeVar("Option")


@dataclass(frozen=True)
class Viewer:
    access: Access
    pages: Mapping[str, StreamlitPage]

    def link(self, page: str, words: str, **query: object) -> None:
        """`words` is Markdown, so it must never hold users' text."""
        st.page_link(self.pages[page], label=words, query_params=self._query(query))

    def go(self, page: str, **query: object) -> NoReturn:
        st.switch_page(self.pages[page], query_params=self._query(query))

    def api(self, path: str, **query: object) -> str:
        return f"/api/v1/{path}?{urlencode({'farm': self.access.farm.id, **query})}"

    def season(self) -> Season:
        """The season to show, with a choice when there is more than one."""
        found = seasons(self.access, number_in_address("season"))
        options = {season: season.name for season in (found.shown, *found.with_data)}
        if len(options) == 1:
            return found.shown
        ordered = sorted(options, reverse=True)
        chosen = st.selectbox(
            "Season",
            ordered,
            ordered.index(found.shown),
            format_func=options.__getitem__,
            width=160,
        )
        if chosen != found.shown:
            st.query_params["season"] = str(chosen.year)
            st.rerun()
        return chosen

    def _query(self, query: Mapping[str, object]) -> dict[str, str]:
        kept = {"farm": self.access.farm.id, "season": number_in_address("season")}
        return {name: str(value) for name, value in {**kept, **query}.items() if value is not None}


def number_in_address(name: str) -> int | None:
    value = st.query_params.get(name, "")
    return int(value) if value.isdecimal() and len(value) < 10 else None


def choose(label: str, name: str, options: Mapping[Option, str], everything: str) -> Option | None:
    """A filter that is kept in the address under `name`, so that Back and bookmarks work."""
    by_text = {"": None, **{str(option): option for option in options}}
    words = {"": everything, **{str(option): text for option, text in options.items()}}
    shown = st.query_params.get(name, "")
    shown = shown if shown in by_text else ""
    # The key follows the address, which otherwise loses to the widget's own memory.
    chosen = st.selectbox(
        label, words, list(words).index(shown), format_func=words.__getitem__, key=f"{name}-{shown}"
    )
    if chosen != shown:
        st.query_params.from_dict({k: v for k, v in {**st.query_params, name: chosen}.items() if v})
        st.rerun()
    return by_text[shown]
