"""A field's severity between its samples: graded zones, hotspots and unscouted gaps."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import contourpy
import cv2
import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import MultiPolygon, Polygon
from shapely.geometry.base import BaseGeometry

from core.position import METRES_PER_DEGREE, Position
from core.severity import Grade, Scale

_CELLS = 120
"""Along the field's longer side."""
_TRACE = 0.05
"""Severities are given to one decimal, so less than this is none."""
_SMALLEST_GAP = 0.25
"""As a share of the circle that one sample speaks for."""

Grid = NDArray[np.float64]


@dataclass(frozen=True)
class Reading:
    position: Position
    severity: float | None
    """None where someone looked, which closes a gap, but measured nothing."""


@dataclass(frozen=True)
class Patch:
    shape: Polygon
    area_ha: float
    spot: Position
    """Where to go: a hotspot's worst reading, or the middle of a gap."""
    worst: float | None = None
    readings: int = 0


@dataclass(frozen=True)
class Surface:
    zones: dict[Grade, MultiPolygon]
    hotspots: list[Patch]
    """Moderate or worse, the worst first."""
    gaps: list[Patch]
    """The largest first."""


class Plane:
    """Metres east and north of a corner of a field, over which the Earth is flat enough."""

    def __init__(self, field: MultiPolygon) -> None:
        west, south, _, north = field.bounds
        self._origin = np.array([west, south])
        self._scale = METRES_PER_DEGREE * np.array([math.cos(math.radians((south + north) / 2)), 1])

    def to_metres(self, degrees: Grid) -> Grid:
        return (degrees - self._origin) * self._scale  # type: ignore[no-any-return]

    def to_degrees(self, metres: Grid) -> Grid:
        return metres / self._scale + self._origin  # type: ignore[no-any-return]

    def points(self, positions: Sequence[Position]) -> Grid:
        return self.to_metres(np.reshape([(p.longitude, p.latitude) for p in positions], (-1, 2)))


def surface(
    field: MultiPolygon, readings: Sequence[Reading], reach_m: float, scale: Scale
) -> Surface:
    """Inverse-distance weighting, clipped to the field, and blank beyond `reach_m` of a reading."""
    plane = Plane(field)
    outline = shapely.make_valid(shapely.transform(field, plane.to_metres))
    width, height = outline.bounds[2:]
    cell = max(max(width, height) / _CELLS, reach_m / 40)
    cell = max(min(cell, reach_m / 3), max(width, height) / (5 * _CELLS))
    margin = math.ceil(reach_m / cell) + 1
    xs, ys = (
        cell * np.arange(-margin, math.ceil(side / cell) + margin) for side in (width, height)
    )

    points = plane.points([reading.position for reading in readings])
    values = np.array([reading.severity for reading in readings], np.float64)
    measured = np.isfinite(values)

    def gridded(where: Grid, weights: Grid | None = None) -> Grid:
        edges = [np.append(axis, axis[-1] + cell) - cell / 2 for axis in (ys, xs)]
        return np.histogram2d(where[:, 1], where[:, 0], edges, weights=weights)[0]

    def above(grid: Grid, level: float) -> BaseGeometry:
        lines = contourpy.contour_generator(xs, ys, grid, fill_type="OuterOffset").filled(
            level, np.inf
        )
        rings = (
            np.split(ring_points, ends[1:-1]) for ring_points, ends in zip(*lines, strict=True)
        )
        drawn = [shapely.make_valid(Polygon(shell, holes)) for shell, *holes in rings]
        return shapely.union_all(drawn).intersection(outline)

    def within_reach(counts: Grid) -> BaseGeometry:
        distance = cv2.distanceTransform(
            (counts == 0).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE
        )
        return (
            above(-cell * np.asarray(distance, np.float64), -reach_m) if counts.any() else Polygon()
        )

    counts = gridded(points[measured])
    severity = _interpolated(gridded(points[measured], values[measured]), counts, reach_m / cell)
    known = within_reach(counts)
    mild, moderate, severe = (
        above(severity, level).intersection(known)
        for level in (_TRACE, scale.mild_up_to + _TRACE, scale.moderate_up_to + _TRACE)
    )
    bands = {
        Grade.NONE: known - mild,
        Grade.MILD: mild - moderate,
        Grade.MODERATE: moderate - severe,
        Grade.SEVERE: severe,
    }

    def patch(shape: Polygon, spot: Grid, worst: float | None = None, count: int = 0) -> Patch:
        longitude, latitude = plane.to_degrees(spot).round(7).tolist()
        return Patch(
            shapely.transform(shape, plane.to_degrees),
            shape.area / 1e4,
            Position(latitude, longitude),
            worst,
            count,
        )

    hotspots = []
    for shape in _polygons(moderate):
        inside = np.flatnonzero(
            shapely.contains_xy(shape.buffer(cell), points[:, 0], points[:, 1]) & measured
        )
        if len(inside):
            worst = inside[values[inside].argmax()]
            hotspots.append(patch(shape, points[worst], float(values[worst]), len(inside)))
    gaps = [
        patch(shape, shapely.get_coordinates(shapely.maximum_inscribed_circle(shape, cell))[0])
        for shape in _polygons(outline - within_reach(gridded(points)))
        if shape.area >= min(_SMALLEST_GAP * math.pi * reach_m**2, outline.area / 4)
    ]
    return Surface(
        {
            grade: shapely.transform(MultiPolygon(parts), plane.to_degrees)
            for grade, band in bands.items()
            if (parts := _polygons(band))
        },
        sorted(hotspots, key=lambda hotspot: -(hotspot.worst or 0)),
        sorted(gaps, key=lambda gap: -gap.area_ha),
    )


def _interpolated(totals: Grid, counts: Grid, reach: float) -> Grid:
    """Shepard's weights, ((R - d) / d)^2, which fade to nothing at R and so leave no seams.

    As a convolution, the cost does not depend on the number of readings.
    """
    radius = math.ceil(1.5 * reach) + 1
    distance = np.hypot(*np.mgrid[-radius : radius + 1, -radius : radius + 1])
    kernel = (np.maximum(radius - distance, 0) / np.maximum(distance, 0.3)) ** 2
    total, weight = (
        cv2.filter2D(grid, -1, kernel, borderType=cv2.BORDER_CONSTANT) for grid in (totals, counts)
    )
    return np.asarray(total / np.maximum(weight, 1e-6), np.float64)


def _polygons(geometry: shapely.Geometry) -> list[Polygon]:
    return [
        part for part in shapely.get_parts(geometry) if isinstance(part, Polygon) and part.area > 1
    ]
