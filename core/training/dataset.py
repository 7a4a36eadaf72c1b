"""A folder of labelled photos, in the layout that docs/training.md describes."""

import hashlib
import math
from collections import defaultdict
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import cv2
import numpy as np

from core.arrays import Pixels, Region
from core.errors import InputError
from core.labels import LEAF_DISEASES
from core.models.outputs import Mask
from core.photos.reading import decode, resized
from core.sheets.reading import Row, read_rows
from core.training.targets import TARGETS

Box = tuple[float, float, float, float]


class Split(StrEnum):
    TRAIN = "train"
    VALIDATION = "validation"
    TEST = "test"


PHOTO_COLUMNS = (
    "file",
    "split",
    "group",
    "label",
    "source",
    "setting",
    "lesion_mask",
    "leaf_mask",
    "severity",
)

_BOX_COLUMNS = ("file", "label", "cx", "cy", "w", "h")
_LABELS = {label: label for label in TARGETS}
_SPLITS = {"train": Split.TRAIN, "test": Split.TEST}


@dataclass(frozen=True)
class LabelledPhoto:
    file: Path
    split: Split
    source: str
    lab: bool
    label: str
    lesion_mask: Path | None
    leaf_mask: Path | None
    severity: float | None
    lesion_boxes: tuple[Box, ...]
    """x1, y1, x2, y2, from 0 to 1."""

    def pixels(self, side: int) -> Pixels:
        """With at most the area of a square of `side`."""
        pixels = _read_picture(self.file)
        height, width = pixels.shape[:2]
        scale = min(1.0, side / math.sqrt(width * height))
        return resized(pixels, round(width * scale), round(height * scale))

    def masks(self, width: int, height: int) -> dict[Mask, Region]:
        """Those that it has. Any pixel that is not black belongs to a mask."""
        files = {Mask.LESION: self.lesion_mask, Mask.LEAF: self.leaf_mask}
        return {plane: _read_mask(file, width, height) for plane, file in files.items() if file}


def read_dataset(folder: Path) -> list[LabelledPhoto]:
    """`folder` may also be the one above, if it holds just one dataset."""
    if (
        not (folder / "photos.csv").exists()
        and len(below := list(folder.glob("*/photos.csv"))) == 1
    ):
        folder = below[0].parent
    rows = _read_table(folder / "photos.csv", PHOTO_COLUMNS, required=4)
    boxes = _read_lesion_boxes(folder)
    labels, splits = defaultdict(set), defaultdict(set)
    for row in rows:
        labels[_group(row)].add(row.choice("label", _LABELS))
        splits[_group(row)].add(row.choice("split", _SPLITS))
        if len(splits[_group(row)]) > 1:
            raise row.refuse("group", "is in both train and test, so the scores would leak")

    photos = []
    for row in rows:
        group, file, split = _group(row), _file(folder, row, "file"), row.choice("split", _SPLITS)
        photos.append(
            LabelledPhoto(
                file=file,
                split=Split.VALIDATION if split is Split.TRAIN and _held_out(group) else split,
                source=row.text("source") or folder.resolve().name,
                lab=row.text("setting").casefold() == "lab",
                label=row.choice("label", _LABELS) if len(labels[group]) == 1 else "disputed",
                lesion_mask=_file(folder, row, "lesion_mask") if row.has("lesion_mask") else None,
                leaf_mask=_file(folder, row, "leaf_mask") if row.has("leaf_mask") else None,
                severity=row.decimal("severity", 0, 100) if row.has("severity") else None,
                lesion_boxes=tuple(boxes[file]),
            )
        )
    return photos


def _file(folder: Path, row: Row, column: str) -> Path:
    path = folder / row.text(column).replace("\\", "/")
    if not path.is_file():
        raise row.refuse(column, "is not a file in the dataset")
    return path


def _group(row: Row) -> str:
    return row.text("group") or row.text("file")


def _held_out(group: str) -> bool:
    """One group in six, by a hash of its name: adding photos never moves the others."""
    return int(hashlib.sha256(group.encode()).hexdigest(), 16) % 6 == 0


def _read_lesion_boxes(folder: Path) -> defaultdict[Path, list[Box]]:
    boxes, table = defaultdict(list), folder / "boxes.csv"
    for row in _read_table(table, _BOX_COLUMNS, required=6) if table.exists() else ():
        if row.choice("label", _LABELS) in LEAF_DISEASES:
            x, y, w, h = (row.decimal(column, 0, 1) for column in _BOX_COLUMNS[2:])
            boxes[_file(folder, row, "file")].append((x - w / 2, y - h / 2, x + w / 2, y + h / 2))
    return boxes


def _read_table(table: Path, columns: tuple[str, ...], required: int) -> list[Row]:
    try:
        return read_rows(
            str(table), table.read_bytes(), dict.fromkeys(columns, ()), columns[:required]
        )
    except OSError as error:
        raise InputError(f"{table} cannot be read: {error.strerror}.") from error


def _read_picture(file: Path) -> Pixels:
    try:
        return decode(file.read_bytes())
    except InputError as error:
        raise InputError(f"{file}: {error}") from error


def _read_mask(file: Path, width: int, height: int) -> Region:
    # At full size: reducing first would round away a mask that is drawn in 0 and 1.
    drawn = (
        cv2.imdecode(np.fromfile(file, np.uint8), cv2.IMREAD_COLOR) if file.stat().st_size else None
    )
    if drawn is None:
        raise InputError(f"{file} is not a readable picture.")
    return resized(np.asarray(drawn.any(axis=2)) * np.uint8(255), width, height) > 127
