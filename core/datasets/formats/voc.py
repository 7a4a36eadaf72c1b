"""Pascal VOC: an XML file a photo, as LabelImg writes it."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import ParseError

from defusedxml import ElementTree

from core.datasets.formats.entry import (
    BrokenLabelError,
    Entry,
    Folder,
    box_around,
    drawn_on,
    lines_with,
    numbers,
    read_text,
)
from core.errors import InputError


def fits(folder: Folder) -> bool:
    return any(folder.named(file.stem) for file in folder.ending(".xml"))


def read(folder: Folder) -> Iterator[Entry | InputError]:
    return (_entry(folder, file) for file in folder.ending(".xml"))


def _entry(folder: Folder, file: Path) -> Entry | InputError:
    boxes, line = [], 1
    try:
        root = ElementTree.fromstring(text := read_text(file))
        photo = folder.photo_for(file)
        size = drawn_on(photo, [root.findtext(f"size/{side}") for side in ("width", "height")])
        lines = iter(lines_with(text, r"<object\b"))
        for thing in root.iterfind("object"):
            line = next(lines, line)
            edges = [thing.findtext(f"bndbox/{edge}") for edge in ("xmin", "ymin", "xmax", "ymax")]
            boxes.append(box_around(thing.findtext("name"), numbers(edges, 4), size))
    except ParseError as error:
        return BrokenLabelError(file, error.position[0], "this is not valid XML")
    except (InputError, ValueError) as error:
        return BrokenLabelError(file, line, error)
    return Entry(photo, tuple(boxes))
