"""A store's files, each named by the SHA-256 of what it is, or of the original that it shows."""

from enum import StrEnum
from typing import Protocol


class Kind(StrEnum):
    ORIGINAL = "originals"
    PREVIEW = "previews"
    THUMBNAIL = "thumbnails"
    WEIGHTS = "weights"

    @property
    def durable(self) -> bool:
        """The others can be made again."""
        return self in (Kind.ORIGINAL, Kind.WEIGHTS)

    def key(self, sha256: str) -> str:
        return f"{self}/{sha256[:2]}/{sha256}"


class Files(Protocol):
    """Every method raises a StoreError if the storage cannot be used."""

    def put(self, kind: Kind, sha256: str, data: bytes) -> None:
        """The file appears whole or not at all. A durable one is safe when this returns."""
        ...

    def get(self, kind: Kind, sha256: str) -> bytes | None: ...

    def has(self, kind: Kind, sha256: str) -> bool: ...

    def remove(self, kind: Kind, sha256: str) -> None: ...
