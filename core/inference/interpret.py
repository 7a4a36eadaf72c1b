"""From the network's outputs to an assessment."""

from collections.abc import Sequence

import cv2
import numpy as np

from core.arrays import Floats, Pixels, Region
from core.assessment import Assessment, Detection, Outlines, Result, Status, unassessable
from core.labels import Label
from core.models.card import Thresholds
from core.models.outputs import MASK_STRIDE, Disease, Mask, Sign
from core.severity import measure

_MOST_DETECTIONS = 300
_SHORTEST_BOX = 8 / 640
"""As a share of the photo's longer side. Smaller specks count toward severity, but get no box."""
_SMALLEST_LEAF_PIECE = 0.3
"""As a share of the largest piece. A thumb across a leaf leaves two pieces of one leaf."""

_STRANGE = unassessable(
    "This does not look like a maize leaf. Fill the frame with one leaf. "
    "For pests, record a count at the stop."
)


def interpret(
    pixels: Pixels, outputs: Sequence[Floats], limits: Thresholds, width: int, height: int
) -> Assessment:
    """`pixels` is the network's input. `width` and `height` are those of the upright original."""
    masks, disease_logits, sign_logits, likeness = outputs
    signs = _sigmoid(sign_logits)
    diseases = np.exp(disease_logits - disease_logits.max())
    diseases /= diseases.sum()

    if signs[Sign.NOT_MAIZE] > limits.not_maize:
        return unassessable("This does not look like maize. Fill the frame with one maize leaf.")
    if likeness < limits.least_likeness:
        return _STRANGE
    doubtful = likeness < limits.sure_likeness
    seen = {
        Label.FEEDING_DAMAGE: signs[Sign.FEEDING_DAMAGE] > limits.feeding_damage,
        Label.STREAK_VIRUS: signs[Sign.STREAK_VIRUS] > limits.streak_virus,
    }
    others = tuple(label for label, found in seen.items() if found)
    if signs[Sign.INSECT] > limits.insect:
        if doubtful:
            return _STRANGE
        # The masks would take its body for a lesion, so there is no severity.
        message = "The photo seems to show an insect. This model does not name or count pests."
        return Assessment(Result(Status.ASSESSED, message, findings=(Label.UNIDENTIFIED, *others)))

    lesion_odds, leaf_odds = (_enlarged(masks[plane]) for plane in (Mask.LESION, Mask.LEAF))
    leaf = _main_leaf(leaf_odds > limits.leaf)
    if leaf.mean() < limits.smallest_leaf:
        return unassessable("No maize leaf is close enough. Fill the frame with one leaf.")
    if doubtful and _green_share(pixels, leaf) < limits.green_share:
        return _STRANGE
    lesion = lesion_odds > limits.lesion
    if diseases[Disease.NONE] > limits.healthy and measure(lesion, leaf) <= limits.noise_severity:
        lesion = np.zeros_like(lesion)

    disease = _name(diseases, limits) if lesion.any() else None
    findings = (disease, *others) if disease else others
    detections = _boxes(lesion, lesion_odds, disease, width, height) if disease else ()
    result = Result(Status.ASSESSED, None, measure(lesion, leaf), disease, findings)
    return Assessment(result, Outlines(leaf, lesion, detections))


def _sigmoid(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * logits))


def _enlarged(logits: Floats) -> Floats:
    return np.asarray(cv2.resize(_sigmoid(logits), None, fx=MASK_STRIDE, fy=MASK_STRIDE))


def _main_leaf(leaf: Region) -> Region:
    count, pieces, stats, _ = cv2.connectedComponentsWithStats(leaf.view(np.uint8))
    if count <= 2:
        return leaf
    areas = stats[1:, cv2.CC_STAT_AREA]
    kept: Region = np.append(False, areas >= _SMALLEST_LEAF_PIECE * areas.max())
    return kept.take(np.asarray(pieces, np.intp))


def _green_share(pixels: Pixels, leaf: Region) -> float:
    hue, saturation, _ = cv2.cvtColor(pixels, cv2.COLOR_RGB2HSV)[leaf].T
    return float(np.mean((hue >= 25) & (hue <= 90) & (saturation > 25)))  # yellow to blue-green


def _name(diseases: Floats, limits: Thresholds) -> Label:
    """Given that there are lesions, the disease that made them."""
    named = diseases[: Disease.NONE]
    if diseases[Disease.NONE] > limits.healthy or named.max() < limits.disease_name * named.sum():
        return Label.UNIDENTIFIED
    return Label[Disease(int(named.argmax())).name]


def _boxes(
    lesion: Region, odds: Floats, label: Label, width: int, height: int
) -> tuple[Detection, ...]:
    """A box around each lesion, most confident first. Confidence is its pixels' mean."""
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(lesion.view(np.uint8))
    totals = np.bincount(np.asarray(pieces[lesion], np.intp), odds[lesion])
    confidences = totals[1:] / stats[1:, cv2.CC_STAT_AREA]
    scale = np.array([width, height]) / lesion.shape[::-1]
    corners, sizes = stats[1:, :2] * scale, stats[1:, 2:4] * scale
    boxes = np.rint(np.hstack([corners, corners + sizes])).astype(int)
    large = np.flatnonzero(sizes.max(axis=1) >= _SHORTEST_BOX * max(width, height))
    return tuple(
        Detection(label, round(float(confidences[index]), 3), tuple(boxes[index].tolist()))
        for index in large[np.argsort(-confidences[large])][:_MOST_DETECTIONS]
    )
