"""Field details and scouting counts from CSV and XLSX. A file goes in whole or not at all."""

import hashlib
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from enum import StrEnum

from core.crop import Crop
from core.errors import InputError
from core.roles import Role
from core.season import Season
from core.sheets.dates import DateOrder
from core.sheets.reading import Row
from core.sheets.scouting import read_counts, read_details
from core.wording import counted, plain
from db import crops, stops
from db.places import Place
from db.stops import Stop
from earleaf import fields
from earleaf.access import Access
from earleaf.seasons import season_of


class Sheet(StrEnum):
    DETAILS = "details"
    COUNTS = "counts"


@dataclass(frozen=True)
class SheetImported:
    rows: int
    summary: str


def import_sheet(
    access: Access,
    kind: Sheet,
    name: str,
    data: bytes,
    season: Season,
    dates: DateOrder | None = None,
) -> SheetImported:
    """`season` takes the details that have no planting date to say which they belong to."""
    if kind is Sheet.COUNTS:
        return _import_counts(access, name, data, dates)
    return _import_details(access, name, data, season, dates)


def _import_details(
    access: Access, name: str, data: bytes, season: Season, dates: DateOrder | None
) -> SheetImported:
    access.require(Role.OWNER)
    field_of = _field_finder(access)
    wanted: dict[tuple[int, int], Crop] = {}
    for row, crop in read_details(name, data, dates):
        year = (season_of(access, day=crop.planted) if crop.planted else season).year
        if wanted.setdefault((field_of(row), year), crop) != crop:
            raise row.refuse("field", "appears twice, with different details")
    with access.write(Role.OWNER) as connection:
        known = {
            year: crops.by_field(connection, access.farm.id, year)
            for year in {year for _, year in wanted}
        }
        for (field_id, year), crop in wanted.items():
            given = {
                part: value for part, value in asdict(crop).items() if value
            }  # a blank erases nothing
            crops.put(
                connection, field_id, year, replace(known[year].get(field_id, Crop()), **given)
            )
    return SheetImported(len(wanted), f"Saved the details of {counted(len(wanted), 'field')}.")


def _import_counts(
    access: Access, name: str, data: bytes, dates: DateOrder | None
) -> SheetImported:
    access.require(Role.SCOUT)
    field_of, today = _field_finder(access), access.today()
    made: list[Stop] = []
    seen: Counter[str] = Counter()
    for count in read_counts(name, data, dates):
        if count.day > today:
            raise count.row.refuse("date", "is in the future")
        place = Place(count.day, count.position, field_of(count.row), field_chosen=True)
        # A numbered stop is known by its number, so a corrected file replaces it. Any other is
        # known by what it says, so two scouts' files for one visit add up.
        content = f"{count.position} {count.notes.model_dump_json(exclude_defaults=True)}"
        identity = plain(count.row.text("stop")) or content
        what = f"{place.field_id} {count.day} {identity} {count.notes.finding}"
        seen[what] += 1
        key = hashlib.sha256(f"{what} {seen[what]}".encode()).hexdigest()[:32]
        made.append(Stop(key, None, place, count.notes, access.account_id))
    with access.write(Role.SCOUT) as connection:
        again = len(stops.keys(connection, access.farm.id) & {stop.key for stop in made})
        stops.put(connection, access.farm.id, made)
    summary = f"Added {counted(len(made) - again, 'stop')}."
    return SheetImported(len(made), f"{summary} Already there: {again:,}." if again else summary)


def _field_finder(access: Access) -> Callable[[Row], int]:
    directory = fields.Directory(fields.every(access))

    def field_of(row: Row) -> int:
        try:
            # Earleaf's own CSV puts an apostrophe before a name that looks like a formula.
            field = directory.find(row.text("field")) or directory.find(
                row.text("field").removeprefix("'")
            )
        except InputError as error:
            raise InputError(f"{row.file}, row {row.number}: {error}") from None
        if not field:
            raise row.refuse(
                "field", "is not one of this farm's fields" if row.text("field") else "is missing"
            )
        return field.id

    return field_of
