"""Files in S3-compatible storage. Its address and keys come from the usual AWS_ variables."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from obstore.exceptions import BaseError
from obstore.store import S3Store

from core.errors import StoreError
from db.files import Kind


class Bucket:
    def __init__(self, url: str) -> None:
        self._url = url
        endpoint = os.environ.get("AWS_ENDPOINT_URL", "")
        with self._reporting():
            self._store = S3Store.from_url(
                url,
                client_options={"allow_http": endpoint.startswith("http:")},
                # Soon enough for a sender to be told, and to try again.
                retry_config={"max_retries": 3, "retry_timeout": timedelta(seconds=20)},
            )

    def put(self, kind: Kind, sha256: str, data: bytes) -> None:
        with self._reporting():
            self._store.put(kind.key(sha256), data, use_multipart=False)

    def get(self, kind: Kind, sha256: str) -> bytes | None:
        with self._reporting():
            try:
                return bytes(self._store.get(kind.key(sha256)).bytes())
            except FileNotFoundError as error:
                if "NoSuchBucket" in str(error):  # or every original would be taken for lost
                    raise
                return None

    def has(self, kind: Kind, sha256: str) -> bool:
        with self._reporting(), suppress(FileNotFoundError):
            return bool(self._store.head(kind.key(sha256)))
        return False

    def remove(self, kind: Kind, sha256: str) -> None:
        with self._reporting(), suppress(FileNotFoundError):
            self._store.delete(kind.key(sha256))

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (BaseError, OSError) as error:
            cause = str(error).partition("\n")[0][:300].rstrip(".")
            raise StoreError(f"The storage at {self._url} cannot be used: {cause}.") from error
