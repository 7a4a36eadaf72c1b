"""Finding and naming larvae, once a first look has seen signs of an insect."""

import numpy as np

from core.arrays import Floats, Pixels
from core.inference.boxes import Found, read_boxes
from core.inference.runtime import Network
from core.labels import Label
from core.models.card import Thresholds
from core.models.outputs import LARVA_NAMES, LeafOutputs, Name, Sign, Thing, sigmoid, softmax
from core.photos.reading import resized
from core.regions import box_areas, overlaps, shared_areas

_WIDER_LOOKS = ((0.45, False), (0.58, True), (0.72, False))
"""Scales, and whether mirrored. A larva that fills the frame is best seen smaller."""
_FAINTEST = 0.04
_SAME_LARVA = 0.5
_SPECIES = {Name.ARMYWORM_LARVA: Label.ARMYWORM_LARVA, Name.BORER_LARVA: Label.BORER_LARVA}


def find_larvae(
    pixels: Pixels, first: LeafOutputs, network: Network, limits: Thresholds
) -> tuple[float, list[Found]]:
    """The chance of an insect, and the larvae. One of another or no clear kind is `unidentified`.

    Each box is the looks' weighted mean, and its confidence is the mean of theirs.
    """
    looks = [(first, pixels.shape, False)]
    for scale, mirrored in _WIDER_LOOKS:
        height, width = (32 * max(2, round(scale * side / 32)) for side in pixels.shape[:2])
        small = resized(pixels, width, height)
        outputs = network(np.ascontiguousarray(small[:, ::-1]) if mirrored else small)
        looks.append((LeafOutputs(*outputs), small.shape, mirrored))
    insect = float(sigmoid(np.mean([look.signs[Sign.INSECT] for look, _, _ in looks])))
    if insect < limits.larva_sign:
        return insect, []

    seen = [_larvae_in(*look) for look in looks]
    boxes, chances, kinds = (np.concatenate(part) for part in zip(*seen, strict=True))
    same, free, merged = overlaps(boxes, boxes) > _SAME_LARVA, np.ones(len(boxes), np.bool_), []
    for index in np.argsort(-(same @ chances + chances)):
        if free[index] and (own := same[index] & free).any():
            free &= ~own
            box, kind = (np.average(part[own], 0, chances[own]) for part in (boxes, kinds))
            merged.append((min(1.0, float(chances[own].sum()) / len(looks)), box, softmax(kind)))

    found: list[Found] = []
    for chance, box, kind in sorted(merged, key=lambda larva: -larva[0]):
        if chance < limits.larva or any(
            _nested(box, np.array(one.box, np.float32)) for one in found
        ):
            continue
        label = _SPECIES.get(Name(LARVA_NAMES.start + int(kind.argmax())))
        if label and kind.max() >= limits.species:
            found.append(Found(label, chance * float(kind.max()), box.tolist()))
        else:
            found.append(Found(Label.UNIDENTIFIED, chance, box.tolist()))
    return insect, found


def _larvae_in(
    look: LeafOutputs, shape: tuple[int, ...], mirrored: bool
) -> tuple[Floats, Floats, Floats]:
    """Boxes, chances, and the logits of each one's kind, from the middle of its box."""
    boxes, chances = read_boxes(look.edges, look.things[Thing.LARVA], shape, _FAINTEST)
    names = look.names[LARVA_NAMES]
    middles = (0.75 * boxes + 0.25 * np.roll(boxes, 2, axis=1)) * (names.shape[:0:-1] * 2)
    kinds = [
        names[:, y1 : y2 + 1, x1 : x2 + 1].mean((1, 2)) for x1, y1, x2, y2 in middles.astype(int)
    ]
    if mirrored:
        boxes[:, [0, 2]] = 1 - boxes[:, [2, 0]]
    return boxes, chances, np.array(kinds, np.float32).reshape(-1, len(names))


def _nested(first: Floats, second: Floats) -> bool:
    """A long larva also gets boxes around its parts, which would be counted as more larvae."""
    shared = shared_areas(first[None], second[None])
    return bool(shared > 0.75 * min(box_areas(first), box_areas(second)))
