"""One installation's data: its records, its photo files and its job queue."""

import threading
from typing import TYPE_CHECKING, Self

from core.errors import StoreError
from db import farms
from db.database import Database
from db.files import PhotoFiles
from earleaf.settings import Settings

if TYPE_CHECKING:
    from db.queue import JobQueue


class Store:
    def __init__(self, settings: Settings, *, demo: bool = False) -> None:
        self.settings = settings
        self.demo = demo
        self._queue: JobQueue | None = None
        self._queue_lock = threading.Lock()
        try:
            settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.files = PhotoFiles(settings.data_dir)
            self.database = Database(settings.data_dir / "earleaf.sqlite")
        except OSError as error:
            raise StoreError(f"{settings.data_dir} cannot be used: {error.strerror}.") from error
        with self.database.write() as connection:
            if not farms.every(connection):
                farms.add(connection, "Example farm" if demo else "My farm")

    def queue(self) -> "JobQueue":
        """Opened on first use, since that is slow. It writes, so not inside a transaction."""
        from db.queue import JobQueue

        with self._queue_lock:
            self._queue = self._queue or JobQueue(self.database)
            return self._queue

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._queue:
            self._queue.close()
        self.database.close()
