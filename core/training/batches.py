"""Training batches, mixed so that the scarce labels are seen often."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from numpy.random import Generator

from core.arrays import Floats, Pixels
from core.models.outputs import Disease, Mask, Sign
from core.training import augment
from core.training.augment import UNLABELLED
from core.training.dataset import LabelledPhoto
from core.training.targets import TARGETS, Target

BOX = len(Mask)
"""The mask plane after the network's own: set inside a loose box that holds a lesion."""

_SHARES = {
    "maize with masks": 5.0,
    "other plant": 2.2,
    "healthy": 1.6,
    "feeding_damage": 1.2,
    "boxed lesion": 0.7,
    "field disease": 1.5,
    "lab disease": 1.4,
    "streak_virus": 0.6,
    "insect": 0.8,
    "other": 0.5,
}
_CLUTTER_SHARE = 0.04
_CACHED_SIDE = 560


@dataclass(frozen=True)
class Batch:
    pixels: Pixels
    """(N, S, S, 3)"""
    masks: Pixels
    """(N, S, S, 3): lesion, leaf and box planes of 0, 1 or UNLABELLED."""
    diseases: Floats
    """(N, 4): 1 for each answer that counts as right."""
    signs: Floats
    """(N, 4): 1, 0, or NaN where not labelled."""


def _pool(photo: LabelledPhoto) -> str:
    if photo.label == "not_maize":
        return "other plant"
    if photo.lesion_mask:
        return "maize with masks"
    if photo.lesion_boxes:
        return "boxed lesion"
    if photo.label in _SHARES:
        return photo.label
    if len(TARGETS[photo.label].diseases) == 1:
        return "lab disease" if photo.lab else "field disease"
    return "insect" if TARGETS[photo.label].signs.get(Sign.INSECT) else "other"


@lru_cache(maxsize=4096)
def _load(photo: LabelledPhoto) -> tuple[Pixels, Pixels]:
    pixels = photo.pixels(_CACHED_SIDE)
    height, width = pixels.shape[:2]
    masks = np.full((height, width, BOX + 1), UNLABELLED, np.uint8)
    if TARGETS[photo.label].lesion_free:
        masks[..., Mask.LESION] = 0
        # Leaf masks exist only for diseased leaves, which would teach that a leaf is whatever
        # surrounds a lesion. In a close-up of a clean leaf, the middle of the frame is that leaf.
        middle = np.s_[height * 3 // 10 : height * 7 // 10, width * 4 // 10 : width * 6 // 10]
        if width > height:
            middle = np.s_[height * 4 // 10 : height * 6 // 10, width * 3 // 10 : width * 7 // 10]
        masks[(*middle, Mask.LEAF)] = 1
    for plane, region in photo.masks(width, height).items():
        masks[..., plane] = region
    for x1, y1, x2, y2 in np.clip(np.reshape(photo.lesion_boxes, (-1, 4)), 0, 1):
        masks[int(y1 * height) : int(y2 * height), int(x1 * width) : int(x2 * width), BOX] = 1
    return pixels, masks


class BatchMaker:
    def __init__(self, photos: list[LabelledPhoto]) -> None:
        pools = defaultdict(list)
        for photo in photos:
            pools[_pool(photo)].append(photo)
        self._pools = list(pools.values())
        shares = np.array([_SHARES[name] for name in pools])
        self._odds = shares / shares.sum()
        self._scenery = [p for p in photos if not p.lab and not p.leaf_mask]

    def make(self, size: int, side: int, crop: int, rng: Generator) -> Batch:
        """`size` crops, at scales around that of a photo with the area of `side` squared."""
        pixels, masks, targets = zip(
            *(self._view(side, crop, rng) for _ in range(size)), strict=True
        )
        return Batch(
            pixels=np.stack([augment.relight(view, rng) for view in pixels]),
            masks=np.stack(masks),
            diseases=np.array([[d in t.diseases for d in Disease] for t in targets], np.float32),
            signs=np.array([[t.signs.get(s, np.nan) for s in Sign] for t in targets], np.float32),
        )

    def _view(self, side: int, crop: int, rng: Generator) -> tuple[Pixels, Pixels, Target]:
        if rng.random() < _CLUTTER_SHARE:
            return (
                augment.clutter(crop, rng),
                np.zeros((crop, crop, 3), np.uint8),
                TARGETS["not_maize"],
            )
        pool = self._pools[rng.choice(len(self._pools), p=self._odds)]
        photo = pool[rng.integers(len(pool))]
        pixels, masks = _load(photo)
        # A photo-level label is true of the whole photo, so such crops keep most of it.
        low, high = (0.6 * side, 1.25 * side) if photo.lesion_mask else (0.9 * crop, 1.3 * crop)
        pixels, masks, inside = augment.pose(pixels, masks, rng.uniform(low, high), crop, rng)
        if photo.leaf_mask and rng.random() < 0.35:
            keep = inside & (masks[..., Mask.LEAF] == 1)
            pixels = augment.paste(pixels, keep, self._background(crop, rng))
            masks = masks * keep[..., None]
        elif photo.lab:
            # Leaves cut out on black would teach that black means their disease.
            keep = inside & (pixels.max(axis=2) > 24)
            if rng.random() < 0.8:
                pixels = augment.paste(pixels, keep, self._background(crop, rng))
                masks[keep == 0] = 0
        else:
            masks[inside == 0, Mask.LEAF] = UNLABELLED
        return pixels, masks, TARGETS[photo.label]

    def _background(self, crop: int, rng: Generator) -> Pixels:
        """A plain backing, or another photo too blurred to hold a rival leaf or lesion."""
        if not self._scenery or rng.random() < 0.55:
            return augment.backing((crop, crop), rng)
        scene, _ = _load(self._scenery[rng.integers(len(self._scenery))])
        coarse = int(rng.integers(8, 28))
        scene = np.asarray(cv2.resize(scene, (coarse, coarse), interpolation=cv2.INTER_AREA))
        return np.asarray(cv2.resize(scene, (crop, crop), interpolation=cv2.INTER_CUBIC))
