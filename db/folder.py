"""Files in a folder."""

import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from core.errors import StoreError
from db.files import Kind

_ABANDONED_AFTER_S = 3600


class Folder:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._drafts = root / "incoming"

    def put(self, kind: Kind, sha256: str, data: bytes) -> None:
        if self.get(kind, sha256) == data:
            return
        target, draft = self._root / kind.key(sha256), self._drafts / uuid.uuid4().hex
        with _reporting("stored"):
            for folder in self._drafts, target.parent:
                folder.mkdir(parents=True, exist_ok=True)
            try:
                with draft.open("wb") as file:
                    file.write(data)
                    if kind.durable:
                        file.flush()
                        os.fsync(file.fileno())
                draft.replace(target)
            finally:
                draft.unlink(missing_ok=True)
            for folder in target.parents[:2] if kind.durable else ():
                _sync(folder)

    def get(self, kind: Kind, sha256: str) -> bytes | None:
        with _reporting("read"), suppress(FileNotFoundError):
            return (self._root / kind.key(sha256)).read_bytes()
        return None

    def has(self, kind: Kind, sha256: str) -> bool:
        with _reporting("read"):
            return (self._root / kind.key(sha256)).exists()

    def remove(self, kind: Kind, sha256: str) -> None:
        with _reporting("removed"):
            (self._root / kind.key(sha256)).unlink(missing_ok=True)

    def sweep(self) -> None:
        """Clears away the drafts of processes that were killed."""
        for draft in self._drafts.glob("*"):
            with suppress(OSError):
                if draft.stat().st_mtime < time.time() - _ABANDONED_AFTER_S:
                    draft.unlink()


@contextmanager
def _reporting(verb: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(f"A file could not be {verb}: {error.strerror}.") from error


def _sync(folder: Path) -> None:
    if os.name == "posix":  # Windows cannot open a folder, and journals its entries itself
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
