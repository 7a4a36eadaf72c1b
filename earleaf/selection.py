"""The filters on a page, in a request or on a command line: which part of a farm is meant."""

from dataclasses import dataclass
from datetime import date

from core.labels import Label
from core.season import Season
from core.severity import Grade
from db.photos import FieldChoice, PhotoFilter


@dataclass(frozen=True)
class Selection:
    season: Season
    as_of: date | None = None
    """Leaves out whatever came later."""
    field: FieldChoice = None
    day: date | None = None
    """One visit."""
    finding: Label | None = None
    grade: Grade | None = None
    scout: int | None = None

    @property
    def last(self) -> date:
        return min(filter(None, (self.season.last, self.as_of, self.day)))

    @property
    def photos(self) -> PhotoFilter:
        first = self.day or self.season.first
        return PhotoFilter(self.field, first, self.last, self.finding, self.grade, self.scout)
