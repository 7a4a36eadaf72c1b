"""Photo files, named by the SHA-256 of their original."""

import os
import tempfile
from enum import StrEnum
from pathlib import Path
from typing import IO

from core.errors import StoreError


class Kind(StrEnum):
    ORIGINAL = "originals"
    PREVIEW = "previews"
    THUMBNAIL = "thumbnails"


class PhotoFiles:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._incoming = folder / "incoming"
        self._incoming.mkdir(exist_ok=True)

    def path(self, kind: Kind, sha256: str) -> Path:
        return self._folder / kind / sha256[:2] / sha256

    def put(self, kind: Kind, sha256: str, data: bytes) -> None:
        """The file appears whole or not at all. An original is on the disk when this returns."""
        target = self.path(kind, sha256)
        durable = kind is Kind.ORIGINAL  # the others can be made again
        if target.exists() and target.stat().st_size == len(data):
            return
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self._incoming) as folder:
                draft = Path(folder, sha256)
                with draft.open("wb") as file:
                    file.write(data)
                    if durable:
                        file.flush()
                        os.fsync(file.fileno())
                draft.replace(target)
            if durable:
                _sync_folder(target.parent)
                _sync_folder(target.parent.parent)
        except OSError as error:
            raise StoreError(f"The photo could not be stored: {error.strerror}.") from error

    def remove(self, sha256: str) -> None:
        for kind in Kind:
            self.path(kind, sha256).unlink(missing_ok=True)

    def scratch(self) -> IO[bytes]:
        """Room for an upload in progress, on the store's own disk. It is gone once closed."""
        return tempfile.SpooledTemporaryFile(max_size=8 * 2**20, dir=str(self._incoming))


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":  # Windows cannot open a folder, and journals its entries itself
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
