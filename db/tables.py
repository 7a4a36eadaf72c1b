"""The schema. A change here needs a migration, and a test fails until it has one.

Times are naive UTC, except `taken_at`, which is the clock reading where the photo was taken.
"""

from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Date,
    DateTime,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)


def _id() -> Column[int]:
    return Column("id", Integer, primary_key=True)


def _link(name: str, table: str, *, nullable: bool = False, index: bool = False) -> Column[int]:
    return Column(name, Integer, ForeignKey(f"{table}.id"), nullable=nullable, index=index)


def _place_and_time() -> list[Column[Any]]:
    """What photos and stops share, so that one piece of code files both under a visit."""
    return [
        _link("farm_id", "farms"),
        _link("visit_id", "visits", index=True),
        _link("scout_id", "accounts", nullable=True),
        Column("field_chosen", Boolean, nullable=False),  # by a person, so no boundary moves it
        Column("field_in_doubt", Boolean, nullable=False),
        Column("latitude", Double),
        Column("longitude", Double),
        Column("position_source", Text),
        Column("accuracy_m", Double),
        Column("taken_at", DateTime),
        Column("utc_offset_s", Integer),
        Column("received_at", DateTime, nullable=False),
    ]


farms = Table(
    "farms",
    metadata,
    _id(),
    Column("name", Text, nullable=False),
    # The first position that the farm saw. It gives the time zone and the hemisphere.
    Column("latitude", Double),
    Column("longitude", Double),
)

fields = Table(
    "fields",
    metadata,
    _id(),
    _link("farm_id", "farms"),
    Column("name", Text, nullable=False),
    # The rest is null for a field with no boundary.
    Column("area_ha", Double),
    Column("west", Double),
    Column("south", Double),
    Column("east", Double),
    Column("north", Double),
    Column("fingerprint", Text),
    Column("boundary", LargeBinary),  # WKB
    UniqueConstraint("farm_id", "fingerprint"),
)

visits = Table(
    "visits",
    metadata,
    _id(),
    _link("farm_id", "farms"),
    _link("field_id", "fields", nullable=True),  # null: unassigned
    Column("day", Date, nullable=False),
    UniqueConstraint("farm_id", "field_id", "day"),
)

stops = Table(
    "stops",
    metadata,
    _id(),
    Column("key", Text, nullable=False),  # made by the sender, so sending twice is safe
    *_place_and_time(),
    Column("notes", JSON, nullable=False),
    UniqueConstraint("farm_id", "key"),
)

photos = Table(
    "photos",
    metadata,
    _id(),
    Column("sha256", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("media_type", Text, nullable=False),
    Column("width", Integer, nullable=False),
    Column("height", Integer, nullable=False),
    *_place_and_time(),
    Column("stop_key", Text),  # no foreign key: a photo may arrive before its stop
    # The assessment in use; null while the photo waits. No foreign key, which would be circular.
    Column("assessment_id", Integer),
    UniqueConstraint("farm_id", "sha256"),
    Index(None, "farm_id", "stop_key"),
)

models = Table(
    "models",
    metadata,
    _id(),
    Column("identity", Text, nullable=False, unique=True),
    Column("name", Text, nullable=False),
    Column("card", JSON, nullable=False),
)

assessments = Table(
    "assessments",
    metadata,
    _id(),
    _link("photo_id", "photos"),
    _link("model_id", "models"),
    Column("status", Text, nullable=False),
    Column("message", Text),
    Column("severity", Double),
    Column("disease", Text),
    Column("findings", Text, nullable=False),  # labels, separated by spaces
    Column("made_at", DateTime, nullable=False),
    UniqueConstraint("photo_id", "model_id"),
)

# Apart from its assessment, so that ranking a season reads only narrow rows.
outlines = Table(
    "outlines",
    metadata,
    Column("assessment_id", Integer, ForeignKey("assessments.id"), primary_key=True),
    Column("detections", JSON, nullable=False),
    Column("masks", LargeBinary, nullable=False),  # a grey PNG: 1 is leaf, 2 lesion, 3 both
)

accounts = Table(
    "accounts",
    metadata,
    _id(),
    Column("name", Text, nullable=False),
    Column("folded_name", Text, nullable=False, unique=True),
    Column("password_hash", Text, nullable=False),
)

memberships = Table(
    "memberships",
    metadata,
    Column("account_id", Integer, ForeignKey("accounts.id"), primary_key=True),
    Column("farm_id", Integer, ForeignKey("farms.id"), primary_key=True),
    Column("role", Text, nullable=False),
)

# A signed-in browser or an API token. Here and in invitations, only the secret's hash is kept.
credentials = Table(
    "credentials",
    metadata,
    _id(),
    _link("account_id", "accounts", index=True),
    Column("secret_hash", Text, nullable=False, unique=True),
    Column("kind", Text, nullable=False),
    Column("label", Text, nullable=False),
    Column("made_at", DateTime, nullable=False),
    Column("expires_at", DateTime),
    sqlite_autoincrement=True,  # a stale "Revoke" button must never hit a newer credential
)

invitations = Table(
    "invitations",
    metadata,
    _id(),
    _link("farm_id", "farms"),
    _link("inviter_id", "accounts", nullable=True),
    Column("secret_hash", Text, nullable=False, unique=True),
    Column("role", Text, nullable=False),
    Column("expires_at", DateTime, nullable=False),
    sqlite_autoincrement=True,
)
