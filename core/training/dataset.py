"""A folder of labelled photos, in the layout that docs/training.md describes."""

import csv
import hashlib
import io
import math
from collections import defaultdict
from collections.abc import Collection, Iterator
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
from core.training.targets import TARGETS

Box = tuple[float, float, float, float]


class Split(StrEnum):
    TRAIN = "train"
    VALIDATION = "validation"
    TEST = "test"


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


@dataclass(frozen=True)
class _Row:
    table: Path
    line: int
    cells: dict[str, str]

    def refuse(self, column: str, cause: str) -> InputError:
        return InputError(
            f"{self.table}, line {self.line}: {column} “{self.text(column)}” {cause}."
        )

    def text(self, column: str) -> str:
        return self.cells.get(column, "")

    def choice(self, column: str, options: Collection[str]) -> str:
        if (value := _plain(self.text(column))) not in options:
            raise self.refuse(column, f"is not one of {', '.join(options)}")
        return value

    def number(self, column: str, most: float) -> float:
        try:
            value = float(self.text(column).replace(",", "."))
        except ValueError:
            value = math.nan
        if not 0 <= value <= most:
            raise self.refuse(column, f"is not a number from 0 to {most}")
        return value

    def file(self, column: str) -> Path:
        path = self.table.parent / self.text(column).replace("\\", "/")
        if not path.is_file():
            raise self.refuse(column, "is not a file in the dataset")
        return path


def read_dataset(folder: Path) -> list[LabelledPhoto]:
    """`folder` may also be the one above, if it holds just one dataset."""
    if (
        not (folder / "photos.csv").exists()
        and len(below := list(folder.glob("*/photos.csv"))) == 1
    ):
        folder = below[0].parent
    rows = list(_read_table(folder / "photos.csv", {"file", "split", "group", "label"}))
    boxes = _read_lesion_boxes(folder / "boxes.csv")
    labels, splits = defaultdict(set), defaultdict(set)
    for row in rows:
        labels[_group(row)].add(row.choice("label", TARGETS))
        splits[_group(row)].add(row.choice("split", ("train", "test")))
        if len(splits[_group(row)]) > 1:
            raise row.refuse("group", "is in both train and test, so the scores would leak")

    photos = []
    for row in rows:
        group, file = _group(row), row.file("file")
        split = Split(_plain(row.text("split")))
        photos.append(
            LabelledPhoto(
                file=file,
                split=Split.VALIDATION if split is Split.TRAIN and _held_out(group) else split,
                source=row.text("source") or folder.resolve().name,
                lab=_plain(row.text("setting")) == "lab",
                label=row.choice("label", TARGETS) if len(labels[group]) == 1 else "disputed",
                lesion_mask=row.file("lesion_mask") if row.text("lesion_mask") else None,
                leaf_mask=row.file("leaf_mask") if row.text("leaf_mask") else None,
                severity=row.number("severity", 100) if row.text("severity") else None,
                lesion_boxes=tuple(boxes[file]),
            )
        )
    return photos


def _group(row: _Row) -> str:
    return row.text("group") or row.text("file")


def _held_out(group: str) -> bool:
    """One group in six, by a hash of its name: adding photos never moves the others."""
    return int(hashlib.sha256(group.encode()).hexdigest(), 16) % 6 == 0


def _read_lesion_boxes(table: Path) -> defaultdict[Path, list[Box]]:
    boxes = defaultdict(list)
    if table.exists():
        for row in _read_table(table, {"file", "label", "cx", "cy", "w", "h"}):
            if row.choice("label", TARGETS) in LEAF_DISEASES:
                x, y, w, h = (row.number(column, 1) for column in ("cx", "cy", "w", "h"))
                boxes[row.file("file")].append((x - w / 2, y - h / 2, x + w / 2, y + h / 2))
    return boxes


def _plain(text: str) -> str:
    return "_".join(text.casefold().replace("-", " ").split())


def _read_table(table: Path, required: set[str]) -> Iterator[_Row]:
    """The rows below the header, which is the first row that has the required columns."""
    try:
        text = table.read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"{table} cannot be read: {error.strerror}.") from error
    except UnicodeError:
        raise InputError(f"{table} is not UTF-8. Save it as “CSV UTF-8”.") from None
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        headers = ([_plain(cell) for cell in cells] for cells in reader)
        if header := next((names for names in headers if required <= set(names)), None):
            for cells in reader:
                values = dict(zip(header, map(str.strip, cells), strict=False))
                if any(values.values()):
                    yield _Row(table, reader.line_num, values)
            return
    raise InputError(f"{table} needs a header row with the columns {', '.join(sorted(required))}.")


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
