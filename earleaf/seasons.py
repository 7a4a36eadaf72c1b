"""A farm's seasons, and the one that pages and exports open on."""

from dataclasses import dataclass

from core.errors import InputError
from core.season import Season, usual_start_month
from db import visits
from earleaf.access import Access


@dataclass(frozen=True)
class Seasons:
    with_data: list[Season]
    """Latest first."""
    shown: Season


def seasons(access: Access, year: int | None = None) -> Seasons:
    """Shows the season that starts in `year`, or else the latest that was scouted.

    A stray picture that is in no field and shows no maize does not open a new season.
    """
    position = access.farm.position
    month = access.store.settings.season_start_month or usual_start_month(
        position.latitude if position else None
    )
    with access.read() as connection:
        days = visits.days(connection, access.farm.id)
    with_data = sorted({Season.containing(day, month) for day in days}, reverse=True)
    if year is None:
        latest = max(days, key=lambda day: (days[day], day), default=access.today())
        return Seasons(with_data, Season.containing(latest, month))
    if not 1970 <= year <= 2999:
        raise InputError(f"A season is named by the year in which it starts, not by {year}.")
    return Seasons(with_data, Season(year, month))
