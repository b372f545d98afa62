"""Measured values at places on the ground, ready to be interpolated."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy
from osgeo import ogr

from ..arrays import Array
from ..errors import InputError
from ..io.alignment import Aligned
from ..io.crs import reproject, same_crs
from ..io.gdal_calls import cannot_read, gdal_calls
from ..io.grid import Grid
from ..io.ground import Ground
from ..io.raster import Raster
from ..io.table import Table
from ..io.vectors import geometries
from ..language import tr
from ..progress import Progress

SAME_PLACE = 1e-6
"""Places closer than this share of a cell are one: reprojecting and text formats round coordinates."""
_LARGEST_VALUE = 1e18
"""Its square, as a variance, still fits a float32 raster."""
_WKB_POINT = np.dtype([("header", "S5"), ("xy", "<f8", 2)])
_WKB_POINT_HEADER = b"\x01\x01\x00\x00\x00"


class Places(NamedTuple):
    """Points in the input's own CRS, and the index of the table's row that each belongs to."""

    x: Array
    y: Array
    rows: Array
    crs: str


@dataclass(frozen=True)
class Samples:
    """Distinct places, in an order that does not depend on the input's."""

    positions: Array
    """(sample, axis), in metres: see ``Ground.positions``."""
    values: Array
    x: Array
    y: Array
    """In the grid's CRS."""
    drift: Array
    """(sample, covariate). There may be no covariates."""

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def deviation(self) -> float:
        """The values' standard deviation, exactly 0 if they are all alike."""
        return float(np.std(self.values - self.values[0]))

    @cached_property
    def diagonal(self) -> float:
        """Of the samples' bounding box, in metres."""
        return float(np.linalg.norm(np.ptp(self.positions, axis=0)))

    @cached_property
    def tree(self) -> scipy.spatial.KDTree:
        return scipy.spatial.KDTree(self.positions)

    @cached_property
    def tags(self) -> Array:
        """A random 64-bit number for each sample."""
        return np.random.default_rng(0).integers(2**64, size=len(self), dtype=np.uint64)


def places_in_fields(table: Table, x_field: str, y_field: str, crs: str, progress: Progress) -> Places:
    x, y = table.numbers(x_field, progress), table.numbers(y_field, progress)
    rows = np.flatnonzero(~np.isnan(x + y))
    return Places(x[rows], y[rows], rows, crs)


def places_of_shapes(table: Table, progress: Progress) -> Places:
    """Each point, and a point on each polygon."""
    if table.shapes is None:
        raise InputError(
            tr(
                "“{name}” has no geometry. Choose its coordinate columns as X_FIELD and Y_FIELD, and their CRS "
                "as POINT_CRS.",
                name=table.name,
            )
        )
    wkb, crs = table.shapes.wkb, table.shapes.crs
    if all(shape and shape.startswith(_WKB_POINT_HEADER) for shape in wkb):
        x, y = np.frombuffer(b"".join(filter(None, wkb)), _WKB_POINT)["xy"].T
        return Places(x, y, np.arange(len(wkb)), crs)
    found = []
    with gdal_calls(cannot_read(table.name)):
        for row, shape in enumerate(geometries(table, crs, progress)):
            progress.check()
            if shape is not None:
                found += [(*point.GetPoint_2D(), row) for point in _points(shape, table.name)]
    x, y, rows = np.array(found).T
    return Places(x, y, rows.astype(int), crs)


def read_samples(
    table: Table, field: str, places: Places, ground: Ground, progress: Progress, drift: Sequence[Raster] = ()
) -> Samples:
    """The rows that have a place, a value and every covariate. Those at one place are averaged."""
    values = table.numbers(field, progress)[places.rows]
    if (huge := np.abs(values) > _LARGEST_VALUE).any():
        place = table.place(places.rows[huge][0], field)
        raise InputError(tr("{place}, which looks like a nodata marker. Empty that cell.", place=place))
    present = ~np.isnan(values)
    places = Places(places.x[present], places.y[present], places.rows[present], places.crs)
    _check_count(len(places.rows), 2, table, field)
    x, y, positions = _on_ground(table, places, ground, progress)
    covariates = np.reshape([_values_at(layer, x, y, ground.grid.crs, progress) for layer in drift], (-1, len(x)))
    columns = np.column_stack([x, y, values[present], covariates.T, positions])
    columns = _averaged(columns[~np.isnan(covariates).any(axis=0)], ground.grid, progress)
    _check_count(len(columns), 2 + 2 * len(drift), table, field)
    progress.info(tr("{count:,} samples of “{field}” are used.", count=len(columns), field=field))
    _check_covariates(columns[:, 3 : 3 + len(drift)], drift)
    x, y, values = columns[:, :3].T.copy()
    return Samples(columns[:, 3 + len(drift) :].copy(), values, x, y, columns[:, 3 : 3 + len(drift)])


def _points(shape: ogr.Geometry, name: str) -> list[ogr.Geometry]:
    if shape.GetDimension() == 1:
        raise InputError(tr("“{name}” holds lines. Give points, polygons or a table with coordinates.", name=name))
    if shape.GetGeometryType() == ogr.wkbMultiPoint:
        return list(shape)
    return [shape.PointOnSurface()]


def _check_count(count: int, fewest: int, table: Table, field: str) -> None:
    if count < fewest:
        raise InputError(
            tr(
                "“{name}” has a usable value of “{field}” at {count} places, and at least {fewest} are needed. "
                "Check the field, the coordinates and the selection.",
                name=table.name,
                field=field,
                count=count,
                fewest=fewest,
            )
        )


def _check_covariates(covariates: Array, rasters: Sequence[Raster]) -> None:
    differences = covariates - covariates[0]
    scaled = differences / np.maximum(np.abs(differences).max(axis=0), 1e-300)
    for count, raster in enumerate(rasters, 1):
        if np.linalg.matrix_rank(scaled[:, :count], tol=1e-4) < count:
            raise InputError(
                tr(
                    "“{name}” is the same at every sample, or repeats another drift raster. Remove it from DRIFT.",
                    name=raster.label,
                )
            )


def _on_ground(table: Table, places: Places, ground: Ground, progress: Progress) -> tuple[Array, Array, Array]:
    """The places in the grid's CRS, and in metres."""
    grid = ground.grid
    if not same_crs(places.crs, grid.crs):
        progress.info(tr("“{name}” is reprojected to the grid's CRS.", name=table.name))
    elif bool(places.crs) != bool(grid.crs):
        progress.warn(tr("Only one of “{name}” and the grid has a CRS; both are taken to share it.", name=table.name))
    x, y = reproject(places.x, places.y, places.crs, grid.crs)
    positions = ground.positions(x, y)
    lost = ~np.isfinite(positions).all(axis=1) | (np.isnan(ground.unit) & (np.abs(y) > 90))
    if lost.any() or _is_far_from(ground, positions):
        first = int(lost.argmax())
        raise InputError(
            tr(
                "The samples of “{name}” are not on or near the grid: row {row} is at ({x:.10g}, {y:.10g}), and "
                "the grid's extent is {bounds}. Check the layer's CRS or POINT_CRS (EPSG:4326 for longitude and "
                "latitude), and that X is the longitude or easting.",
                name=table.name,
                row=table.rows[places.rows[first]] if table.rows else places.rows[first] + 1,
                x=places.x[first],
                y=places.y[first],
                bounds=tuple(round(edge, 3) for edge in grid.bounds),
            )
        )
    return x, y, positions


def _is_far_from(ground: Ground, positions: Array) -> bool:
    """Stations may lie outside the grid, but not all further from it than the size of either."""
    left, bottom, right, top = ground.grid.bounds
    cells = ground.positions(np.linspace(left, right, 9), np.linspace(bottom, top, 9)[:, None])
    low, high = np.nanmin(cells, axis=(0, 1)), np.nanmax(cells, axis=(0, 1))
    gap = np.linalg.norm(positions - positions.clip(low, high), axis=1).min()
    return bool(gap > max(np.linalg.norm(high - low), np.linalg.norm(np.ptp(positions, axis=0))))


def _values_at(raster: Raster, x: Array, y: Array, crs: str, progress: Progress) -> Array:
    """The raster's own cell under each point, so that samples outside the grid keep their covariates."""
    own = raster.grid
    x, y = reproject(x, y, crs, own.crs)
    rows, columns = np.floor((own.top - y) / own.cell_height), np.floor((x - own.left) / own.cell_width)
    layer, values = Aligned(raster, own, progress), np.full(len(x), np.nan)
    for strip in own.strips():
        progress.check()
        here = (rows >= strip.row) & (rows < strip.row + strip.height) & (columns >= 0) & (columns < own.width)
        if here.any():
            values[here] = layer.read(strip, np.float64)[rows[here].astype(int) - strip.row, columns[here].astype(int)]
    if missing := int(np.isnan(values).sum()):
        progress.warn(
            tr("“{name}” has no value at {count:,} samples, which are left out.", name=raster.label, count=missing)
        )
    return values


def _averaged(columns: Array, grid: Grid, progress: Progress) -> Array:
    """The mean of the rows at each place, from rows that start with x, y and the value."""
    keys = np.round(columns[:, :2] / (SAME_PLACE * np.array([grid.cell_width, grid.cell_height])))
    order = np.lexsort((columns[:, 2], keys[:, 1], keys[:, 0]))
    starts = np.flatnonzero(np.diff(keys[order], axis=0, prepend=np.inf).any(axis=1))
    counts = np.diff(starts, append=len(order))
    if len(starts) == len(order):
        return columns[order]
    progress.info(
        tr(
            "{count:,} samples share {places:,} locations and are averaged there.",
            count=counts[counts > 1].sum(),
            places=np.count_nonzero(counts > 1),
        )
    )
    # Summing differences from the first row keeps equal values exactly equal.
    first = columns[order[starts]]
    return first + np.add.reduceat(columns[order] - first.repeat(counts, axis=0), starts) / counts[:, None]
