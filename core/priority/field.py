"""A field's priority from its visits, with the reason. docs/priorities.md states the rules."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date

from core.priority.evidence import Evidence, Visit
from core.priority.verdict import Standing, Verdict
from core.priority.visit import ENOUGH_SAMPLES, judge_visit
from core.wording import counted, spoken_date

REVISIT_AFTER_DAYS = 7
OVERDUE_AFTER_DAYS = 10


def needed_visits(visits: Sequence[Visit]) -> list[Visit]:
    """The visits whose evidence `judge` may look at, latest first."""
    needed: list[Visit] = []
    for visit in sorted(visits, key=lambda visit: visit.day, reverse=True):
        if visit.assessed or visit.stops:
            needed.append(visit)
        if visit.assessed >= ENOUGH_SAMPLES:
            break
    return needed


def judge(visits: Sequence[Visit], evidence: Mapping[int, Evidence], today: date) -> Verdict:
    """`evidence` holds each of the `needed_visits`, by id."""
    if not visits:
        return Verdict(Standing.NOT_SCOUTED, "Not scouted this season.", due=True)
    latest = max(visits, key=lambda visit: visit.day)
    waiting = sum(visit.waiting for visit in visits)
    remarks = [f"{counted(waiting, 'photo')} waiting to be assessed."] if waiting else []
    if latest.photos and not latest.assessed and not latest.waiting:
        remarks.append(f"No photo from {spoken_date(latest.day)} could be assessed.")

    if deciding := _deciding(visits, evidence):
        latest = deciding[0]
        verdict = min((judge_visit(v.day, evidence[v.id]) for v in deciding), key=_strength)
        if verdict.day != latest.day:
            remarks.append("Too few samples since then to change that.")
    elif remarks:
        verdict = Verdict(Standing.WAITING if waiting else Standing.NOT_ASSESSABLE, "")
    else:
        verdict = Verdict(Standing.TOO_FEW_SAMPLES, "Visited, but with no photo or count.")

    age = (today - latest.day).days
    if age > OVERDUE_AFTER_DAYS:
        remarks.append("Overdue for a visit.")
    reason = " ".join([verdict.reason, *remarks]).strip()
    return replace(
        verdict, reason=reason, due=age >= REVISIT_AFTER_DAYS, overdue=age > OVERDUE_AFTER_DAYS
    )


def _deciding(visits: Sequence[Visit], evidence: Mapping[int, Evidence]) -> list[Visit]:
    """The latest visit with a sample, and recent earlier ones if it has too few.

    One clean photo from the gate must not erase what a full walk found the day before.
    """
    deciding: list[Visit] = []
    for visit in needed_visits(visits):
        if deciding and (deciding[0].day - visit.day).days > OVERDUE_AFTER_DAYS:
            break
        if samples := evidence[visit.id].samples:
            deciding.append(visit)
        if samples >= ENOUGH_SAMPLES:
            break
    return deciding


def _strength(verdict: Verdict) -> int:
    """Between visits, any evidence outweighs too few samples."""
    return len(Standing) if verdict.standing is Standing.TOO_FEW_SAMPLES else verdict.standing.order
