"""The example farm: invented fields, and drawn leaves recorded as the model `simulated`."""

import io
import secrets
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta, timezone
from pathlib import Path

import numpy as np
from PIL import Image
from shapely import MultiPolygon, box

from core.boundaries.boundary import Boundary
from core.labels import Label
from core.photos.sources import PhotoFile
from core.position import Position, PositionSource
from core.roles import Role
from core.simulation import draw_leaf
from db import assessments, fields
from earleaf import accounts, ingest
from earleaf.access import Access
from earleaf.fields import import_fields
from earleaf.store import Store
from earleaf.throttle import Throttle

SIMULATED = "simulated"

_WEST, _SOUTH = -93.7720, 42.0080
_WIDTH, _HEIGHT = 0.0046, 0.0034
_ZONE = timezone(timedelta(hours=-5))


@dataclass(frozen=True)
class _Plot:
    name: str | None
    """None for photos outside every boundary."""
    column: int
    row: int
    disease: Label
    worst: float
    photos: int
    days_ago: tuple[int, ...]


_PLOTS = (
    _Plot("Creek bottom", 0, 0, Label.GRAY_LEAF_SPOT, 56, 9, (7, 0)),
    _Plot("Long acre", 1, 0, Label.LEAF_BLIGHT, 26, 7, (0,)),
    _Plot("Home quarter", 2, 0, Label.RUST, 7, 6, (0,)),
    _Plot("Windmill", 0, 1, Label.RUST, 0, 5, (0,)),
    _Plot("Rail side", 1, 1, Label.RUST, 0, 2, (0,)),
    _Plot("Far corner", 2, 1, Label.RUST, 0, 0, ()),
    _Plot(None, 3, 0, Label.LEAF_BLIGHT, 6, 1, (0,)),
)


def draw_farm(access: Access) -> None:
    """Run it before a worker starts, so that the real model never sees the drawings."""
    rng = np.random.default_rng(0)
    with access.write(Role.OWNER) as connection:
        fields.add_new(connection, access.farm.id, [_boundary(p.name, p) for p in _PLOTS if p.name])
        model_id = assessments.register_model(connection, SIMULATED, SIMULATED, {})
    yesterday = datetime.combine(datetime.now(UTC).date() - timedelta(days=1), time(9), _ZONE)
    stops = [(plot, ago, n) for plot in _PLOTS for ago in plot.days_ago for n in range(plot.photos)]
    for number, (plot, days_ago, stop) in enumerate(stops, start=1):
        # A zigzag walk, with the disease worst where it starts and growing by the week.
        along = (stop + 0.5) / plot.photos
        leaf = draw_leaf(plot.disease, plot.worst * (1 - 0.85 * along) / (1 + days_ago / 4), rng)
        x = plot.column + 0.05 + 0.85 * along
        y = plot.row + (0.25, 0.7)[stop % 2] + rng.uniform(-0.12, 0.12)
        file = io.BytesIO()
        Image.fromarray(leaf.pixels).save(file, "JPEG", quality=90)
        details = ingest.Details(
            position=Position(_SOUTH + y * _HEIGHT, _WEST + x * _WIDTH, PositionSource.PIN),
            taken_at=yesterday + timedelta(days=-days_ago, minutes=4 * number),
        )
        (receipt,) = ingest.receive(
            access, [PhotoFile(f"drawn-{number:02}.jpg", file.getvalue())], details
        )
        assert receipt.photo_id
        with access.write(Role.OWNER) as connection:
            assessments.record(connection, receipt.photo_id, model_id, leaf.assessment)


def import_boundaries(access: Access, folder: Path) -> None:
    """From any GeoJSON, KML, KMZ or GeoPackage that lies beside the photos."""
    for file in sorted(folder.glob("*")):
        if file.suffix.lower() in (".geojson", ".kml", ".kmz", ".gpkg"):
            import_fields(access, file.name, file.read_bytes())


def enter(store: Store, invitation: str, device: str) -> str:
    """Joins the example farm with no form to fill in, and returns a sign-in's secret."""
    attempt = accounts.Attempt(f"Guest {secrets.token_hex(2)}", secrets.token_urlsafe(), "", device)
    return accounts.join(store, invitation, attempt, Throttle())


def _boundary(name: str, plot: _Plot) -> Boundary:
    west, south = _WEST + plot.column * _WIDTH, _SOUTH + plot.row * _HEIGHT
    return Boundary(
        name, MultiPolygon([box(west, south, west + 0.95 * _WIDTH, south + 0.95 * _HEIGHT)])
    )
