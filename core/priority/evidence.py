"""What a field is ranked on."""

from dataclasses import dataclass
from datetime import date

from core.assessment import Result
from core.stop import Notes


@dataclass(frozen=True, slots=True)
class Visit:
    """A field on one local date."""

    id: int
    day: date
    photos: int
    assessed: int
    waiting: int
    stops: int


@dataclass(frozen=True)
class Evidence:
    """What one visit found."""

    photos: list[tuple[Result, str | None]]
    """Each assessed photo's result, and the key of its stop."""
    stops: dict[str, Notes]
    """By key."""

    @property
    def samples(self) -> int:
        """Assessed photos, and the stops without one at which the scout looked or counted."""
        pictured = {key for _, key in self.photos}
        return len(self.photos) + sum(
            notes.is_sample for key, notes in self.stops.items() if key not in pictured
        )
