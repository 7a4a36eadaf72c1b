"""The worker: takes jobs from the durable queue and stores their assessments."""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NoReturn

from dbos import DBOS, WorkflowSerializationFormat, WorkflowStatus
from filelock import FileLock

from core.assessment import Assessment, failed
from core.errors import StoreError
from core.inference.assessor import STREAMS, Assessor
from core.photos.sources import PhotoFile
from db import assessments, photos, queue
from db.files import Kind
from earleaf import models, trash
from earleaf.photos import keep_previews
from earleaf.store import Store

RECOVERIES = 3
"""How often a job is resumed after its worker died, before its photos become suspects."""

_POLL_S = 0.05
_RETRY_AFTER_S = 10
_log = logging.getLogger(__name__)


def work(store: Store) -> NoReturn:
    """A store has one worker at a time. Another waits here, and takes over when that one ends."""
    with FileLock(store.settings.data_dir / "worker.lock"):
        model = models.find(store.settings)
        Worker(store, models.load_assessor(store.settings, model)).run()


class Worker:
    def __init__(self, store: Store, assessor: Assessor) -> None:
        self._store = store
        self._assessor = assessor
        # More jobs than cores are in hand, so that no core idles until the next poll.
        self._cores = threading.Semaphore(STREAMS)
        card = assessor.card
        with store.database.write() as connection:
            self._model_id = assessments.register_model(
                connection, card.identity, card.name, card.model_dump(mode="json")
            )

    def run(self) -> NoReturn:
        DBOS(
            config={
                "name": queue.APPLICATION,
                "system_database_url": self._store.queue().url,
                "application_version": queue.VERSION,
                # The same at every start, which is how a killed worker's jobs are resumed.
                "executor_id": "local",
                "log_level": "ERROR",
            }
        )

        # No steps: `_assess` skips what is done, so the whole job is safe to run again.
        @DBOS.workflow(
            name=queue.ASSESS,
            max_recovery_attempts=RECOVERIES,
            serialization_type=WorkflowSerializationFormat.PORTABLE,
        )
        def assess_photos(photo_ids: list[int]) -> None:
            self._assess(photo_ids)

        DBOS.launch()
        try:
            DBOS.register_queue(
                queue.MAIN_QUEUE, worker_concurrency=2 * STREAMS, polling_interval_sec=_POLL_S
            )
            DBOS.register_queue(queue.SUSPECT_QUEUE, worker_concurrency=1, polling_interval_sec=0.5)
            while True:
                with _logging_store_errors():
                    trash.empty_expired(self._store)
                for _ in range(3600):
                    time.sleep(1)
                    with _logging_store_errors():
                        self._tidy()
        finally:
            DBOS.destroy(destroy_registry=True, workflow_completion_timeout_sec=5)

    def _assess(self, photo_ids: Sequence[int]) -> None:
        with self._store.database.read() as connection:
            waiting = photos.waiting(connection, photo_ids)
        for photo_id, sha256 in waiting.items():
            with self._cores:
                assessment = self._assess_one(sha256)
            with self._store.database.write() as connection:
                assessments.record(connection, photo_id, self._model_id, assessment)

    def _tidy(self) -> None:
        """Clears finished jobs away, and sees that no photo of a failed job is forgotten."""
        over = ["SUCCESS", "ERROR", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]
        jobs = DBOS.list_workflows(status=over, load_output=False, limit=500)
        for job in jobs:
            if job.status != "SUCCESS":
                self._follow_up(job)
        DBOS.delete_workflows([job.workflow_id for job in jobs])

    def _assess_one(self, sha256: str) -> Assessment:
        files = self._store.files
        try:
            data = files.path(Kind.ORIGINAL, sha256).read_bytes()
        except FileNotFoundError:
            return failed("The original is missing from the data folder.")
        photo = self._assessor.assess(PhotoFile(sha256, data))
        if photo.pixels is not None:
            keep_previews(files, sha256, photo.pixels)
        return photo.assessment

    def _follow_up(self, job: WorkflowStatus) -> None:
        jobs = self._store.queue()
        with self._store.database.write() as connection:
            for photo_id in photos.waiting(connection, job.input["args"][0] if job.input else []):
                if job.status == "ERROR":  # such as a full disk: not the photo's fault
                    jobs.add(connection, [photo_id], delay_s=_RETRY_AFTER_S)
                elif job.queue_name != queue.SUSPECT_QUEUE:
                    jobs.add(connection, [photo_id], queue=queue.SUSPECT_QUEUE)
                else:
                    crashed = failed(
                        "The worker crashed on this file every time. It may be damaged."
                    )
                    assessments.record(connection, photo_id, self._model_id, crashed)


@contextmanager
def _logging_store_errors() -> Iterator[None]:
    try:
        yield
    except StoreError as error:
        _log.error("%s", error)
