"""What one visit says about its field."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from statistics import fmean

from core.assessment import Result
from core.labels import Label
from core.priority.evidence import Evidence
from core.priority.photo import Priority, findings_to_count, photo_priority
from core.priority.verdict import Standing, Verdict
from core.severity import Grade
from core.stop import Notes
from core.wording import counted, spoken_date

ENOUGH_SAMPLES = 5
SEVERE_PHOTOS_TO_INTERVENE = 2
SEVERE_SHARE_TO_INTERVENE = 0.25
AFFECTED_SHARE_TO_REINSPECT = 0.2


@dataclass(frozen=True)
class _Counts:
    examined: int
    affected: int
    pests: Counter[Label]


def judge_visit(day: date, evidence: Evidence) -> Verdict:
    results = [result for result, _ in evidence.photos]
    counts, samples = _add_up(list(evidence.stops.values())), evidence.samples
    priorities = Counter(map(photo_priority, results))
    severe = priorities[Priority.INTERVENE]
    widespread = counts.affected >= AFFECTED_SHARE_TO_REINSPECT * counts.examined > 0

    if severe >= max(SEVERE_PHOTOS_TO_INTERVENE, SEVERE_SHARE_TO_INTERVENE * samples):
        standing = Standing.INTERVENE
    elif severe or priorities[Priority.REINSPECT] or counts.pests or widespread:
        standing = Standing.REINSPECT
    elif priorities[Priority.MONITOR] or counts.affected:
        standing = Standing.MONITOR
    else:
        standing = Standing.NONE if samples >= ENOUGH_SAMPLES else Standing.TOO_FEW_SAMPLES

    seen = "; ".join([*_in_photos(results), *_in_counts(counts)]) or "no symptoms"
    taken = counted(samples, "photo" if samples == len(results) else "sample")
    short = f"; a visit needs {ENOUGH_SAMPLES}" if samples < ENOUGH_SAMPLES else ""
    severities = [result.severity for result in results if result.severity is not None]
    return Verdict(
        standing,
        f"{seen[0].upper()}{seen[1:]}. From {taken} on {spoken_date(day)}{short}.",
        day,
        samples,
        mean_severity=round(fmean(severities), 1) if severities else None,
        worst_severity=max(severities, default=None),
    )


def _add_up(stops: Sequence[Notes]) -> _Counts:
    counted_stops = [stop for stop in stops if stop.plants_affected is not None or stop.clean]
    pests: Counter[Label] = Counter()
    for stop in stops:
        pests.update(stop.pests)
    return _Counts(
        examined=sum(stop.plants_examined or 0 for stop in counted_stops),
        affected=sum(stop.plants_affected or 0 for stop in counted_stops),
        pests=+pests,
    )


def _in_photos(results: Sequence[Result]) -> list[str]:
    """Such as "rust in 4 photos (1 severe, worst 41.0%)" and "feeding damage in 2 photos"."""
    parts = []
    if diseases := Counter(result.disease for result in results if result.disease):
        commonest = min(diseases, key=lambda disease: (-diseases[disease], disease))
        name = commonest.words if len(diseases) == 1 else f"lesions, most often {commonest.words},"
        grades = Counter(result.grade for result in results)
        figures = [f"{grades[g]} {g}" for g in (Grade.SEVERE, Grade.MODERATE) if grades[g]]
        figures.append(f"worst {max(result.severity or 0 for result in results):.1f}%")
        parts.append(f"{name} in {counted(diseases.total(), 'photo')} ({', '.join(figures)})")
    others = Counter(finding for result in results for finding in findings_to_count(result))
    return parts + [
        f"{f.words} in {counted(count, 'photo')}" for f, count in sorted(others.items())
    ]


def _in_counts(counts: _Counts) -> list[str]:
    parts = [f"{counts.affected} of {counts.examined} plants affected"] if counts.examined else []
    return parts + [f"{pest.words} × {count}" for pest, count in sorted(counts.pests.items())]
