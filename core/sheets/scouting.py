"""Field details and scouting counts, from a table."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from pydantic import ValidationError

from core.crop import Crop, Susceptibility
from core.errors import InputError, first_fault
from core.labels import Label
from core.position import Position, PositionSource, is_plausible
from core.sheets.dates import DateOrder, read_dates
from core.sheets.reading import Row, read_rows
from core.stop import STAGES, LeafPosition, Notes
from core.wording import clean_name

_FIELD = ("field name", "name", "plot", "paddock")
DETAIL_COLUMNS = {
    "field": _FIELD,
    "hybrid": ("variety", "cultivar", "seed"),
    "susceptibility": ("rating", "disease rating", "resistance"),
    "planting date": ("planted", "planted on", "date planted", "planting", "sown", "sowing date"),
}
COUNT_COLUMNS = {
    "field": _FIELD,
    "date": ("day", "visit", "visit date", "scouted", "scouting date"),
    "stop": ("stop number", "stop no", "station", "point"),
    "plants examined": ("examined", "plants checked", "checked", "plants sampled", "plants"),
    "plants affected": ("affected", "plants infested", "infested", "plants infected", "infected"),
    "finding": ("disease", "affected by", "problem"),
    "stage": ("growth stage",),
    "leaf position": ("leaf",),
    "armyworm larvae": ("armyworm larva", "armyworm", "armyworms", "faw"),
    "borer larvae": ("borer larva", "borer", "borers"),
    "borer moths": ("borer moth", "moths"),
    "wet weather": ("wet",),
    "latitude": ("lat",),
    "longitude": ("lon", "long", "lng"),
    "note": ("notes", "comment", "comments", "remarks"),
}

_PESTS = {
    "armyworm larvae": Label.ARMYWORM_LARVA,
    "borer larvae": Label.BORER_LARVA,
    "borer moths": Label.BORER_MOTH,
}
_FINDINGS = {
    **{label.replace("_", " "): label for label in Label},
    **dict.fromkeys(("grey leaf spot", "GLS"), Label.GRAY_LEAF_SPOT),
    **dict.fromkeys(("blight", "NCLB"), Label.LEAF_BLIGHT),
    **dict.fromkeys(("armyworm", "fall armyworm"), Label.ARMYWORM_LARVA),
    "none": None,
}
_LEAVES = {name: leaf for leaf in LeafPosition for name in (leaf.replace("_", " "), leaf.words)}
_RATINGS = {name: rating for rating in Susceptibility for name in (rating.value, rating[0])}
_YES_NO = {
    **dict.fromkeys(("yes", "y", "true", "1", "x"), True),
    **dict.fromkeys(("no", "n", "false", "0"), False),
}


@dataclass(frozen=True)
class Count:
    row: Row
    day: date
    position: Position | None
    notes: Notes


def read_details(file: str, data: bytes, order: DateOrder | None) -> list[tuple[Row, Crop]]:
    rows = read_rows(file, data, DETAIL_COLUMNS, ["field"])
    return [
        (
            row,
            Crop(
                clean_name(row.text("hybrid")) if row.has("hybrid") else None,
                row.choice("susceptibility", _RATINGS) if row.has("susceptibility") else None,
                planted,
            ),
        )
        for row, planted in zip(rows, read_dates(rows, "planting date", order), strict=True)
    ]


def read_counts(file: str, data: bytes, order: DateOrder | None) -> list[Count]:
    rows, counts = read_rows(file, data, COUNT_COLUMNS, ["field", "date"]), []
    for row, day in zip(rows, read_dates(rows, "date", order), strict=True):
        if day is None:
            raise row.refuse("date", "is missing")
        counts.append(Count(row, day, _position(row), _notes(row)))
    if counts and not any(count.notes.is_sample for count in counts):
        raise InputError(
            f"{file} holds no counts. The columns that are read are: {', '.join(COUNT_COLUMNS)}."
        )
    return counts


def _position(row: Row) -> Position | None:
    if not row.has("latitude") and not row.has("longitude"):
        return None
    latitude, longitude = row.decimal("latitude", -90, 90), row.decimal("longitude", -180, 180)
    return (
        Position(latitude, longitude, PositionSource.PIN)
        if is_plausible(latitude, longitude)
        else None
    )


def _notes(row: Row) -> Notes:
    choices: dict[str, Mapping[str, object]] = {
        "stage": {stage: stage for stage in STAGES},
        "leaf position": _LEAVES,
        "finding": _FINDINGS,
        "wet weather": _YES_NO,
    }
    given: dict[str, object] = {
        **{
            column: row.count(column)
            for column in ("plants examined", "plants affected")
            if row.has(column)
        },
        **{
            column: row.choice(column, options)
            for column, options in choices.items()
            if row.has(column)
        },
        "pests": {pest: row.count(column) for column, pest in _PESTS.items() if row.has(column)},
        "note": clean_name(row.text("note"), 2000),
    }
    try:
        return Notes.model_validate(
            {column.replace(" ", "_"): value for column, value in given.items()}
        )
    except ValidationError as error:
        raise InputError(f"{row.file}, row {row.number}: {first_fault(error)}") from None
