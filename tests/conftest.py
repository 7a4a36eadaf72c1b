import os
from pathlib import Path

import pytest
from hypothesis import settings

from core.photos.sources import PhotoFile
from core.roles import Role
from db import assessments
from earleaf import accounts, ingest, models, team
from earleaf.access import open_farm, open_locally
from earleaf.settings import Settings
from earleaf.store import Store
from earleaf.throttle import Throttle
from tests.running import PASSWORD

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")

DATA = Path(
    os.environ.get("EARLEAF_TEST_DATA", Path(__file__).parents[2] / "shared" / "data")
).resolve()


@pytest.fixture(scope="session")
def real_data():
    if not (DATA / "walk").is_dir():
        pytest.skip("the real photos and boundaries are missing: set EARLEAF_TEST_DATA")
    return DATA


@pytest.fixture(scope="session")
def cache_dir(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def _own_folders(monkeypatch, tmp_path, cache_dir):
    """No test sees or touches the data and settings of whoever runs it."""
    for name in [name for name in os.environ if name.startswith("EARLEAF_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("EARLEAF_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("EARLEAF_CACHE_DIR", str(cache_dir))


@pytest.fixture(scope="session")
def assessor(cache_dir):
    shipped = Settings(cache_dir=cache_dir, device="cpu", model="earleaf-1")
    return models.load_assessor(shipped, models.find(shipped))


@pytest.fixture
def store():
    with Store(Settings()) as opened:
        yield opened


@pytest.fixture
def access(store):
    return open_locally(store)


@pytest.fixture
def add_photo(access):
    """Stores a photo and, in place of the worker, gives it an assessment. Returns its id."""

    def add(data, assessment=None, to=access, **details):
        (receipt,) = ingest.receive(to, [PhotoFile("leaf.jpg", data)], ingest.Details(**details))
        if assessment:
            with access.store.database.write() as connection:
                model = assessments.register_model(connection, "stand-in", "stand-in", {})
                assessments.record(connection, receipt.photo_id, model, assessment)
        return receipt.photo_id

    return add


@pytest.fixture
def member(access):
    def joined(name, role=Role.SCOUT):
        attempt = accounts.Attempt(name, PASSWORD, "", "Phone")
        secret = accounts.join(access.store, team.invite(access, role), attempt, Throttle())
        return open_farm(access.store, accounts.recognise(access.store, secret))

    return joined
