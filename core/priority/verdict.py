"""Where a field stands, and why."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum


class Standing(StrEnum):
    """A field's priority or why it has none, most urgent first. Not knowing outranks clean."""

    INTERVENE = "intervene"
    REINSPECT = "reinspect"
    MONITOR = "monitor"
    NOT_ASSESSABLE = "not_assessable"
    TOO_FEW_SAMPLES = "too_few_samples"
    WAITING = "waiting"
    NOT_SCOUTED = "not_scouted"
    NONE = "none"

    @property
    def order(self) -> int:
        return list(Standing).index(self)

    @property
    def words(self) -> str:
        special = {Standing.REINSPECT: "Re-inspect", Standing.NONE: "Nothing found"}
        return special.get(self, self.replace("_", " ").capitalize())


@dataclass(frozen=True)
class Verdict:
    standing: Standing
    reason: str
    day: date | None = None
    """The visit that the standing comes from. The figures below are that visit's."""
    samples: int = 0
    mean_severity: float | None = None
    worst_severity: float | None = None
    due: bool = False
    overdue: bool = False

    @property
    def urgency(self) -> tuple[int, float, bool]:
        """Sorts the most urgent first."""
        return self.standing.order, -(self.mean_severity or 0), not self.overdue
