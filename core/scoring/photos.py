"""A model's scores on labelled photos, through the same path that users run."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from core import metrics
from core.assessment import Assessment, Status
from core.inference.assessor import Assessor, on_every_core
from core.labels import LEAF_DISEASES, Label
from core.metrics import Score
from core.models.outputs import Mask, Sign
from core.photos.reading import resized
from core.photos.sources import PhotoFile
from core.severity import PAPER_SCALE
from core.training.dataset import LabelledPhoto
from core.training.targets import TARGETS

_POOLED = {"Severity concordance": metrics.concordance, "Lesion Dice": metrics.ratio_of_sums}


def evaluate(assessor: Assessor, photos: Iterable[LabelledPhoto]) -> tuple[Score, ...]:
    """A refusal or an `unidentified` counts as a miss, and a missing severity as 0."""

    def observe(photo: LabelledPhoto) -> list[tuple[str, object]]:
        assessment = assessor.assess(PhotoFile(photo.file.name, photo.file.read_bytes())).assessment
        return [
            *_severity(photo, assessment),
            *_overlap(photo, assessment),
            *_findings(photo, assessment),
        ]

    rows = defaultdict(list)
    for observations in on_every_core(observe, photos):
        for name, row in observations:
            rows[name].append(row)
    return tuple(
        metrics.score(name, _POOLED.get(name, metrics.mean), rows[name])
        for name in sorted(rows, key=lambda name: (not name.startswith("Severity"), name.lower()))
    )


def _severity(photo: LabelledPhoto, assessment: Assessment) -> Iterator[tuple[str, object]]:
    if photo.severity is not None:
        measured = assessment.result.severity or 0.0
        yield "Severity concordance", (measured, photo.severity)
        yield "Severity mean error, points", abs(measured - photo.severity)
        yield "Severity bias, points", measured - photo.severity
        yield (
            "Severity in the same grade",
            PAPER_SCALE.grade(measured) is PAPER_SCALE.grade(photo.severity),
        )


def _overlap(photo: LabelledPhoto, assessment: Assessment) -> Iterator[tuple[str, object]]:
    if photo.label == "not_maize" or not (photo.lesion_mask or photo.leaf_mask):
        return
    height, width = photo.pixels(640).shape[:2]
    for plane, truth in photo.masks(width, height).items():
        found = np.zeros_like(truth)
        if outlines := assessment.outlines:
            mask = outlines.lesion if plane is Mask.LESION else outlines.leaf
            found = resized(mask * np.uint8(255), width, height) > 127
        shared = (found & truth).sum()
        if plane is Mask.LESION:
            yield "Lesion Dice", (2 * shared, found.sum() + truth.sum())
        else:
            yield "Main-leaf IoU", shared / max(1, (found | truth).sum())


def _findings(photo: LabelledPhoto, assessment: Assessment) -> Iterator[tuple[str, object]]:
    result, signs = assessment.result, TARGETS[photo.label].signs
    refused = result.status is not Status.ASSESSED
    if photo.label == "not_maize":
        yield "Other plants refused", refused
    elif signs.get(Sign.NOT_MAIZE) is False:
        yield "Maize wrongly refused", refused

    if photo.label in LEAF_DISEASES:
        yield f"Disease named correctly, {photo.source}", result.disease == photo.label
    elif photo.label == "healthy" and not photo.lab:
        yield "Healthy field leaves with a finding", bool(result.findings)
    elif photo.label == Label.FEEDING_DAMAGE:
        yield "Feeding damage found", Label.FEEDING_DAMAGE in result.findings
        yield "Feeding damage also reported as lesions", result.disease is not None
    elif photo.label == Label.STREAK_VIRUS:
        yield "Streak virus found", Label.STREAK_VIRUS in result.findings
    elif signs.get(Sign.INSECT):
        yield "Insect photos reported as clean", not refused and not result.findings
