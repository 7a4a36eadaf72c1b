"""The priority list as a table."""

from core.season import Season
from db import visits
from earleaf import priorities
from earleaf.access import Access
from earleaf.exports.tables import Table

_COLUMNS = (
    *("rank", "field", "priority", "reason", "photos", "overdue", "visit", "samples"),
    *("mean_severity", "worst_severity", "area_ha", "field_id", "season", "model"),
)


def priority_table(access: Access, season: Season) -> Table:
    with access.read() as connection:
        models = visits.models_by_field(connection, access.farm.id, season.first, season.last)
    rows = [
        (
            entry.rank,
            entry.field.name if entry.field else entry.name,
            entry.verdict.standing.value.replace("_", " "),
            entry.verdict.reason,
            entry.photos,
            "yes" if entry.verdict.overdue else "no",
            entry.verdict.day,
            entry.verdict.samples,
            entry.verdict.mean_severity,
            entry.verdict.worst_severity,
            round(entry.field.area_ha, 4) if entry.field and entry.field.area_ha else None,
            entry.field_id,
            season.name,
            ", ".join(models.get(entry.field_id, [])) or None,
        )
        for entry in priorities.rank(access, season)
    ]
    return Table("Priorities", _COLUMNS, rows)
