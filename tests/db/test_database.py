import sqlite3
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from core.errors import StoreError
from core.labels import Label
from core.simulation import draw_leaf
from db import assessments
from db.database import Database
from db.tables import metadata
from earleaf import photos
from tests.samples import assessment, photo


def test_the_migrations_build_the_tables_that_the_code_uses(tmp_path):
    with Database(tmp_path / "new.sqlite").read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_store_from_a_newer_version_is_left_alone(tmp_path):
    Database(tmp_path / "new.sqlite").close()
    with sqlite3.connect(tmp_path / "new.sqlite") as connection:
        connection.execute("update alembic_version set version_num = 'future'")
    with pytest.raises(StoreError, match="newer Earleaf"):
        Database(tmp_path / "new.sqlite")


def test_an_assessment_comes_back_whole_and_is_never_overwritten(access, add_photo):
    data, first = photo(), draw_leaf(Label.RUST, 5, np.random.default_rng(0)).assessment
    photo_id = add_photo(data, first)
    add_photo(data, assessment(50))
    with access.read() as connection:
        outlines = assessments.outlines_of(connection, photo_id)
    assert photos.get(access, photo_id).result == first.result
    assert outlines.detections == first.detections
    assert np.array_equal(
        [outlines.leaf, outlines.lesion], [first.outlines.leaf, first.outlines.lesion]
    )


def test_the_same_bytes_from_many_senders_at_once_are_one_photo(add_photo):
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(add_photo, [photo()] * 16))) == 1
