"""The sending end of the durable job queue. It shares the records' database, and their commits."""

from collections.abc import Sequence

from dbos import DBOS, DBOSClient, EnqueueOptions, WorkflowSerializationFormat

from db.database import Connection, Database

APPLICATION = "earleaf"
VERSION = "1"
"""Pinned: DBOS leaves the jobs of any other version where they are."""

ASSESS = "assess_photos"
MAIN_QUEUE = "assess"
SUSPECT_QUEUE = "assess_alone"
"""For the photos of a job that kept dying: one at a time, to find which of them is to blame."""


class JobQueue:
    def __init__(self, database: Database) -> None:
        self.url = database.url.render_as_string(hide_password=False)
        DBOS.migrate(self.url)
        self.client = DBOSClient(system_database_url=self.url, application_name=APPLICATION)

    def add(
        self,
        connection: Connection,
        photo_ids: Sequence[int],
        *,
        queue: str = MAIN_QUEUE,
        delay_s: float = 0,
    ) -> None:
        options: EnqueueOptions = {
            "workflow_name": ASSESS,
            "queue_name": queue,
            "app_version": VERSION,
            # Lower goes first: a scout's one photo does not wait behind a folder of a thousand.
            "priority": len(photo_ids),
            "serialization_type": WorkflowSerializationFormat.PORTABLE,
        }
        if delay_s:
            options["delay_seconds"] = delay_s
        self.client.enqueue_in_transaction(connection, options, list(photo_ids))

    def close(self) -> None:
        self.client.destroy()
