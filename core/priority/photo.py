"""A photo's priority, and what to do next about it."""

from enum import StrEnum

from core.assessment import Result, Status
from core.labels import LEAF_DISEASES, Label
from core.severity import Grade


class Priority(StrEnum):
    NONE = "none"
    MONITOR = "monitor"
    REINSPECT = "reinspect"
    INTERVENE = "intervene"


_BY_GRADE = {
    Grade.MILD: Priority.MONITOR,
    Grade.MODERATE: Priority.REINSPECT,
    Grade.SEVERE: Priority.INTERVENE,
}
_NEXT_STEPS = {
    Priority.NONE: "Nothing found on this leaf. Keep to the weekly visit.",
    Priority.MONITOR: "Look here again at the next weekly visit, above all near the ear leaf.",
    Priority.REINSPECT: "Go back within a few days. Check ten plants here, and note how many "
    "are affected and how close the symptoms are to the ear leaf.",
    Priority.INTERVENE: "Check ten plants here today. If the symptoms are widespread and near "
    "the ear leaf, decide on treatment with your adviser.",
}


def findings_to_count(result: Result) -> list[Label]:
    """Findings that lesion area cannot grade, so that someone has to count plants."""
    return [f for f in result.findings if f is not result.disease and f not in LEAF_DISEASES]


def photo_priority(result: Result) -> Priority | None:
    if result.status is not Status.ASSESSED:
        return None
    if result.grade is not Grade.SEVERE and findings_to_count(result):
        return Priority.REINSPECT
    if result.grade in _BY_GRADE:
        return _BY_GRADE[result.grade]
    return Priority.MONITOR if result.findings else Priority.NONE


def next_step(result: Result) -> str:
    priority = photo_priority(result)
    if priority is None:
        return "Take the photo again: one maize leaf, filling most of the frame, in even light."
    steps = [_NEXT_STEPS[priority]]
    if Label.FEEDING_DAMAGE in result.findings:
        steps.append("Open the whorls and look for larvae.")
    if Label.UNIDENTIFIED in result.findings:
        steps.append("Earleaf could not name what it saw, so have someone identify it.")
    return " ".join(steps)
