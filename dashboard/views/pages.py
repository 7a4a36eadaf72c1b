"""Every page, and who may open it."""

from typing import NamedTuple

from core.roles import Role

GROWER, SCOUT, OWNER = Role


class Page(NamedTuple):
    module: str
    title: str
    role: Role
    """The least that may open it."""


PAGES = {
    "overview": Page("overview", "Overview", GROWER),
    "map": Page("field_map", "Map", GROWER),
    "review": Page("review", "Review", OWNER),
    "upload": Page("upload", "Upload", SCOUT),
    "more": Page("more", "More", GROWER),
    "compare": Page("models.scores", "Compare models", GROWER),
    "export": Page("export", "Export", GROWER),
    "field": Page("field_editor", "Field", OWNER),
    "fields": Page("fields", "Fields", GROWER),
    "follow-up": Page("follow_up", "Follow-up", GROWER),
    "models": Page("models.cards", "Models", GROWER),
    "photo": Page("photo", "Photo", GROWER),
    "photos": Page("gallery", "Photos", GROWER),
    "place": Page("place", "Place photos", SCOUT),
    "rules": Page("rules", "Rules", GROWER),
    "side-by-side": Page("models.side_by_side", "One photo", OWNER),
    "status": Page("status", "Status", OWNER),
    "tables": Page("tables", "Import a table", SCOUT),
    "team": Page("team", "Team", GROWER),
    "trend": Page("trend", "Trend", GROWER),
    "trial": Page("models.trial", "Try a model", OWNER),
}
"""By address."""
