"""The worker in a process of its own, killed and crashed for real."""

import sqlite3
import subprocess
import sys

from core.photos.sources import PhotoFile
from db.photos import PhotoFilter
from earleaf import photos
from earleaf.ingest import receive
from tests.running import COMMAND, wait_for
from tests.samples import photo

# A worker whose decoder takes the whole process down on one file, as a native crash would.
CRASHING = """
import os
from core.inference import assessor
from earleaf.worker import jobs
from earleaf.cli import main

decode = assessor.decode
assessor.decode = lambda data: os._exit(9) if data.endswith(b"poison") else decode(data)
jobs.RECOVERIES = 1
main()
"""


def waiting(access):
    return photos.count(access, PhotoFilter(waiting=True))


def test_a_killed_worker_loses_nothing_and_a_corrupt_file_fails_alone(access, add_photo, assessor):
    cut = add_photo(photo()[:9000])
    ids = [add_photo(photo()) for _ in range(40)]
    for left in 36, 0:
        with subprocess.Popen([*COMMAND, "worker"]) as worker:
            try:
                wait_for(lambda left=left: waiting(access) <= left)
            finally:
                worker.kill()
        assert (waiting(access) > 0) == (left > 0)

    assert "cut short" in photos.get(access, cut).result.message
    assert {photos.get(access, photo_id).result.status for photo_id in ids} == {"assessed"}
    with sqlite3.connect(access.store.database.url.database) as connection:
        assert connection.execute("select count(*) from assessments").fetchone() == (41,)


def test_a_file_that_crashes_the_worker_is_set_aside_and_its_batch_goes_on(access, assessor):
    files = [PhotoFile("poison.jpg", photo() + b"poison"), PhotoFile("fine.jpg", photo())]
    poison, fine = receive(access, files)
    for _ in range(8):
        with subprocess.Popen([sys.executable, "-c", CRASHING, "worker"]) as worker:
            try:
                wait_for(lambda worker=worker: worker.poll() or not waiting(access))
            finally:
                worker.kill()
        if not waiting(access):
            break
    assert "crashed" in photos.get(access, poison.photo_id).result.message
    assert photos.get(access, fine.photo_id).result.status == "assessed"
