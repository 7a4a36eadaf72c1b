"""Leaflet maps of fields and photos. All but the base tiles comes from this server."""

import json
import math
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

import folium
import numpy as np
import shapely
from folium.template import Template
from shapely import MultiPolygon
from shapely.geometry import mapping
from xstatic.pkg import leaflet

from dashboard.templating import STATIC
from dashboard.views.looks import PHOTO_LEGEND, photo_look, standing_look
from db.photos import Photo
from earleaf.answers import headline
from earleaf.priorities import RankedField
from earleaf.settings import Settings

_ORDER = {look: index for index, look in enumerate(PHOTO_LEGEND)}
_MARGIN = 0.0002
_STYLES = "".join(
    file.read_text("utf-8") for file in (Path(leaflet.BASE_DIR, "leaflet.css"), STATIC / "map.css")
)


class _Features(folium.MacroElement):
    """One GeoJSON layer, styled by its features' properties. Tooltips are set as text."""

    _template = Template("""
        {% macro script(this, kwargs) %}
        var {{ this.get_name() }} = L.geoJson(
            JSON.parse(decodeURIComponent("{{ this.encoded }}")),
            {
                style: ({properties}) => properties.style,
                pointToLayer: ({properties}, point) => L.circleMarker(point, properties.style),
                onEachFeature: ({properties: {words, tooltip}}, layer) => layer.bindTooltip(
                    () => Object.assign(document.createElement("span"), {textContent: words}),
                    tooltip,
                ),
            },
        ).addTo({{ this._parent.get_name() }});
        {% endmacro %}
    """)

    def __init__(self, features: list[dict[str, Any]]) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        # folium runs its own output through Jinja again, so no brace in a name may reach it.
        self.encoded = quote(json.dumps(features, separators=(",", ":")), safe=",:[]")


def base_map(settings: Settings, shapes: Sequence[shapely.Geometry]) -> folium.Map:
    """Fitted to the shapes."""
    drawn = folium.Map(
        (0, 0), zoom_start=2, tiles=None, max_zoom=21, zoom_snap=0.25, control_scale=True
    )
    drawn.default_js, drawn.default_css = [("leaflet", "/assets/leaflet/leaflet.js")], []
    # folium's own header takes a font from a CDN. The styles go inline because the frame does not
    # wait for linked ones, and labels that are measured without them land on the wrong field.
    header = folium.Element(f"<style>{{% raw %}}{_STYLES}{{% endraw %}}</style>")
    drawn.get_root().header = header  # type: ignore[attr-defined]
    if settings.tile_url != "off":
        credit = escape(settings.tile_credit)
        folium.TileLayer(settings.tile_url, attr=credit, max_zoom=21, max_native_zoom=19).add_to(
            drawn
        )
    if shapes:
        west, south, east, north = shapely.total_bounds(shapes).tolist()
        drawn.fit_bounds(
            [(south - _MARGIN, west - _MARGIN), (north + _MARGIN, east + _MARGIN)], max_zoom=19
        )
    return drawn


def add_fields(
    drawn: folium.Map, ranked: Sequence[RankedField], shapes: Mapping[int, MultiPolygon]
) -> None:
    west, south, east, north = shapely.total_bounds(list(shapes.values())) if shapes else [0] * 4
    detail = math.hypot(east - west, north - south) / 20_000
    named = {"permanent": True, "direction": "center", "className": "field-name"}
    features = []
    for entry in ranked:
        if entry.field and (shape := shapes.get(entry.field.id)):
            fill = standing_look(entry.verdict.standing).fill
            outline = shapely.transform(shape.simplify(detail), lambda points: np.round(points, 7))
            properties = {
                "field": entry.field.id,
                "words": f"{entry.name}\n{entry.verdict.standing.words}",
                "tooltip": named if 1 < len(shapes) <= 12 else {"sticky": True},
                "style": {
                    "color": "#16211a",
                    "weight": 2,
                    "fillColor": fill,
                    "fillOpacity": 0.25,
                    "className": "field",
                },
            }
            features.append(
                {"type": "Feature", "geometry": mapping(outline), "properties": properties}
            )
    _Features(features).add_to(drawn)


def add_photos(drawn: folium.Map, photos: Sequence[Photo]) -> None:
    """The worst are drawn last, so that no point hides a worse one."""
    features = []
    for photo in sorted(
        photos, key=lambda p: (_ORDER[photo_look(p.result)], (p.result and p.result.severity) or 0)
    ):
        if position := photo.place.position:
            look = photo_look(photo.result)
            style = {
                "radius": look.radius,
                "fillColor": look.fill,
                "fillOpacity": 1,
                "color": "#16211a",
                "weight": 1.5,
                "className": "photo",
            }
            features.append(
                {
                    "type": "Feature",
                    "geometry": {
                        "type": "Point",
                        "coordinates": [position.longitude, position.latitude],
                    },
                    "properties": {
                        "photo": photo.id,
                        "words": f"{photo.field or 'Unassigned'}\n{headline(photo.result)}",
                        "style": style,
                    },
                }
            )
    _Features(features).add_to(drawn)
