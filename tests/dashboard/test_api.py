import io

import pytest
from PIL import Image

from core.roles import Role
from tests.samples import IN_EAST, IN_WEST, geojson, photo, zipped

WHEN = "2026-07-01T09:00:00-05:00"
HERE = {"latitude": IN_EAST[0], "longitude": IN_EAST[1], "accuracy_m": 4, "taken_at": WHEN}


@pytest.fixture
def api(client_for):
    client = client_for(Role.OWNER)
    client.base_url = "http://testserver/api/v1"
    assert client.post("/fields/import", content=geojson()).json()["added"] == 2
    return client


def test_a_zip_gets_a_receipt_for_each_file(api):
    data = photo(IN_WEST)
    answer = api.post(
        "/photos?name=walk.zip", content=zipped({"a.jpg": data, "b.jpg": data, "c.jpg": b"?"})
    ).json()
    assert [(r["name"], r["outcome"]) for r in answer["receipts"]] == [
        ("walk.zip/a.jpg", "saved"),
        ("walk.zip/b.jpg", "duplicate"),
        ("walk.zip/c.jpg", "refused"),
    ]


def test_a_capture_keeps_its_fix_and_its_pictures_carry_no_exif(api):
    data = photo(IN_WEST, orientation=6)
    api.post(
        "/photos",
        content=data,
        params={**HERE, "position_source": "browser", "name": '北田 "1"\r\n.jpg'},
    )
    stored = api.get("/photos/1").json()
    assert [
        stored[key] for key in ("status", "field", "position_source", "accuracy_m", "taken_at")
    ] == ["waiting", "East", "browser", 4, WHEN]
    original = api.get("/photos/1/original")
    assert (original.content, original.headers["content-type"]) == (data, "image/jpeg")
    assert original.headers["content-disposition"].isascii()
    thumbnail = Image.open(io.BytesIO(api.get("/photos/1/thumbnail").content))
    assert (thumbnail.size, dict(thumbnail.getexif())) == ((240, 320), {})


def test_a_stop_sent_twice_is_one_stop_of_one_visit(api):
    stop = {
        **HERE,
        "notes": {"plants_examined": 10, "plants_affected": 2, "pests": {"borer_moth": 1}},
    }
    assert [api.put("/stops/stop-0001", json=stop).status_code for _ in range(2)] == [200, 200]
    (visit,) = api.get("/visits").json()
    assert [visit[key] for key in ("field", "day", "stops", "photos")] == [
        "East",
        "2026-07-01",
        1,
        0,
    ]
    assert api.get("/stops", params={"field": visit["field_id"]}).json()[0]["notes"]["pests"] == {
        "borer_moth": 1
    }
    assert "2 of 10 plants" in api.get("/priorities").json()[0]["reason"]


@pytest.mark.parametrize(
    ("method", "path", "request_", "status", "cause"),
    [
        ("POST", "/photos", {"content": b""}, 422, "empty"),
        ("POST", "/photos", {"files": {"file": b"x"}}, 422, "--data-binary"),
        (
            "POST",
            "/photos",
            {"content": b"\xff\xd8..", "headers": {"content-length": str(2**27)}},
            413,
            "64 MB",
        ),
        ("POST", "/photos?latitude=42", {}, 422, "both"),
        ("POST", "/photos?latitude=nan&longitude=0", {}, 422, "not a latitude"),
        ("GET", "/photos/99999999999999999999", {}, 422, "photo_id"),
        ("GET", "/priorities?season=0", {}, 422, "year"),
        (
            "PUT",
            "/stops/stop-0001",
            {"json": {**HERE, "notes": {"plants_examined": 5, "plants_affected": 6}}},
            422,
            "More plants",
        ),
    ],
)
def test_bad_requests_name_their_cause(api, method, path, request_, status, cause):
    response = api.request(method, path, **request_)
    assert response.status_code == status
    assert cause in response.json()["detail"]


def test_an_upload_with_no_stated_length_is_cut_off_at_the_limit(api):
    assert api.post("/photos", content=(bytes(2**20) for _ in range(65))).status_code == 413
