"""Photos in folders that are named for their class, with any lesion masks in a `masks` folder."""

import re
from collections.abc import Iterator
from pathlib import Path

from core.datasets.formats.entry import Entry, Folder
from core.datasets.splitting import SPLIT_NAMES
from core.errors import InputError
from core.wording import plain

_MASK_FOLDERS = {"mask", "masks", "annotations", "labels"}
_PHOTO_FOLDERS = {"image", "images", "photos", "jpegimages", *SPLIT_NAMES}


def fits(folder: Folder) -> bool:
    return bool(folder.photos)


def read(folder: Folder) -> Iterator[Entry | InputError]:
    def parents(file: Path) -> tuple[str, ...]:
        return folder.root.resolve().name, *file.relative_to(folder.root).parent.parts

    masks = {file for file in folder.photos if _MASK_FOLDERS & set(map(plain, parents(file)))}
    found = {}
    for mask in sorted(masks):
        like = mask.with_stem(re.sub(r"(?i)[-_ ]mask$", "", mask.stem))
        try:
            found[
                folder.photo_for(like, [p for p in folder.named(like.stem) if p not in masks])
            ] = mask
        except InputError as error:
            yield InputError(f"{mask}: {error}.")
    for photo in folder.photos:
        if photo not in masks:
            names = [name for name in parents(photo) if plain(name) not in _PHOTO_FOLDERS]
            yield Entry(photo, filed_under=names[-1] if names else "images", mask=found.get(photo))
