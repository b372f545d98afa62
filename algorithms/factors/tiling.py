"""Tiles of cells, and polynomials through a few of their cells.

Seen from a tile, a distant sample's influence is smooth. So a sum over many distant samples is worked
out only at the tile's *nodes*, 10 × 10 cells spaced like Chebyshev points, and interpolated from there.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from ..arrays import Array
from ..io.grid import Window
from ..io.ground import Ground
from ..progress import Progress
from .samples import SAME_PLACE

TOLERANCE = 1e-3
"""The most that interpolating may move a result, in standard deviations of the samples."""
NODES = 10
PRODUCT_NODES = 2 * NODES - 1
"""Enough to reproduce a product of two polynomials through ``NODES``."""
MOST_PAIRS = 1_500_000
"""A tile with more pairs of a cell and a near sample than this is halved."""


class Lattice(NamedTuple):
    """The cells where some rows and some columns of a tile cross."""

    rows: tuple[int, ...]
    columns: tuple[int, ...]

    def between(self) -> Lattice:
        """The tile's edges and the cells halfway between these, where interpolating errs most."""
        rows, columns = ((axis[0], *((a + b) // 2 for a, b in pairwise(axis)), axis[-1]) for axis in self)
        return Lattice(rows, columns)

    def resample(self, values: Array, target: Lattice) -> Array:
        """Interpolate (row, column, item) values from these cells to those."""
        return _basis(self.columns, target.columns, values.dtype) @ self._down(values, target.rows)

    def spread(self, values: Array) -> Array:
        """Interpolate (row, column, item) values to all cells of the tile, as (row, item, column).

        In that order each row is a small matrix product of its own, for which BLAS starts no threads.
        """
        rows, columns = (range(axis[-1] + 1) for axis in self)
        return self._down(values, rows).transpose(0, 2, 1) @ _basis(self.columns, columns, values.dtype).T

    def _down(self, values: Array, rows: tuple[int, ...] | range) -> Array:
        return (_basis(self.rows, rows, values.dtype) @ values.transpose(1, 0, 2)).transpose(1, 0, 2)


@dataclass(frozen=True)
class Tile:
    axes: tuple[Array, ...]
    """The cells' positions in metres, an array for each axis. A planar grid needs only a row and a column."""
    drift: Array
    """(row, covariate, column)."""
    off_globe: Array | None = None
    """Given only where the map is torn or leaves the globe, and then nothing is interpolated."""

    @classmethod
    def of(cls, ground: Ground, window: Window, drift: Array, progress: Progress) -> Tile:
        x, y = ground.grid.centres(window)
        if ground.planar:
            return cls((x[None, :] * ground.unit, y[:, None] * ground.unit), drift)

        def positions(cells: Lattice) -> Array:
            progress.check()
            return ground.positions(x[None, cells.columns], y[cells.rows, None])

        # Reprojecting every cell would take far longer than the interpolation of the samples.
        nodes = lattice(window.shape, PRODUCT_NODES)
        known, checks = positions(nodes), nodes.between()
        error = np.abs(nodes.resample(known, checks) - positions(checks)).max()
        if error < 100 * SAME_PLACE * ground.steps(window)[1].min():
            return cls(tuple(nodes.spread(known).transpose(1, 0, 2)), drift)
        every = np.concatenate([positions(Lattice((row,), tuple(range(len(x))))) for row in range(len(y))])
        return cls(tuple(np.nan_to_num(every).transpose(2, 0, 1)), drift, np.isnan(every[..., 0]))

    @property
    def shape(self) -> tuple[int, int]:
        return self.drift.shape[0], self.drift.shape[2]

    @property
    def size(self) -> int:
        return self.shape[0] * self.shape[1]

    @cached_property
    def nodes(self) -> Lattice:
        return lattice(self.shape, NODES)

    @property
    def all_nodes(self) -> bool:
        """Whether the tile is so small that every cell is a node, and nothing is approximate."""
        return tuple(map(len, self.nodes)) == self.shape

    @cached_property
    def sides(self) -> tuple[float, float]:
        """The greatest height and width on the ground, in metres."""
        axes = self._at(self.nodes)
        steps = (sum(np.diff(axis, axis=way) ** 2 for axis in axes if axis.shape[way] > 1) for way in (0, 1))
        height, width = (float(np.sqrt(np.atleast_2d(step)).sum(axis=way).max()) for way, step in enumerate(steps))
        return height, width

    def part(self, rows: slice, columns: slice) -> Tile:
        axes = tuple(_pick(axis, rows, columns) for axis in self.axes)
        return Tile(
            axes, self.drift[rows, :, columns], None if self.off_globe is None else self.off_globe[rows, columns]
        )

    def squared_from(self, cells: Lattice, positions: Array, dtype: DTypeLike = np.float64) -> Array:
        """Squared distances in m² from some cells to samples, as (row, column, sample)."""
        return sum_of_squares((a[..., None] - b for a, b in zip(self._at(cells), positions.T, strict=True)), dtype)

    def squared(self, positions: Array, dtype: DTypeLike = np.float64) -> Array:
        """Squared distances in m² from all cells to samples, as (row, sample, column)."""
        return sum_of_squares((a[:, None] - b[:, None] for a, b in zip(self.axes, positions.T, strict=True)), dtype)

    def _at(self, cells: Lattice) -> list[Array]:
        return [_pick(axis, list(cells.rows), list(cells.columns)) for axis in self.axes]


def sum_of_squares(differences: Iterable[Array], dtype: DTypeLike = np.float64) -> Array:
    """Differences are taken in float64 whatever ``dtype`` is, since coordinates have many digits."""
    return reduce(np.add, (np.square(difference, dtype=dtype) for difference in differences))


def tile_side(cells: int, samples: int) -> int:
    """Larger tiles have fewer nodes in all and more near samples each. This side balances the two."""
    return int(np.clip((50 * cells * (1 + 1000 / samples)) ** 0.25, 24, 256))


def fill(result: Array, tile: Tile, estimate: Callable[[Tile], Iterable[Array] | None], progress: Progress) -> None:
    """Fill (band, row, column) with ``estimate(tile)``. Where that gives None, each half is tried."""
    progress.check()
    bands = estimate(tile) if tile.off_globe is None or tile.all_nodes else None
    if bands is not None:
        for target, band in zip(result, bands, strict=True):
            target[...] = band
        return
    can_halve = [len(nodes) < size for nodes, size in zip(tile.nodes, tile.shape, strict=True)]
    way = int(tile.sides[1] > tile.sides[0]) if all(can_halve) else can_halve.index(True)
    for half in slice(tile.shape[way] // 2), slice(tile.shape[way] // 2, None):
        rows, columns = (slice(None), half) if way else (half, slice(None))
        fill(result[:, rows, columns], tile.part(rows, columns), estimate, progress)


@lru_cache(maxsize=256)
def lattice(shape: tuple[int, int], count: int) -> Lattice:
    """The cells nearest to ``count`` Chebyshev points each way; all cells where those would crowd."""
    shares = (1 - np.cos(np.linspace(0, np.pi, count))) / 2
    rows, columns = (
        tuple(range(size) if size <= count**2 / 4 else np.rint(shares * (size - 1)).astype(int).tolist())
        for size in shape
    )
    return Lattice(rows, columns)


@lru_cache(maxsize=256)
def _basis(nodes: tuple[int, ...], targets: tuple[int, ...] | range, dtype: np.dtype) -> Array:
    """Lagrange's polynomials, as (target, node)."""
    known, wanted = np.array(nodes, float), np.array(targets, float)
    others = [np.delete(known, index) for index in range(len(known))]
    basis = [((wanted[:, None] - rest) / (node - rest)).prod(axis=1) for node, rest in zip(known, others, strict=True)]
    return np.array(basis, dtype).T


def _pick(axis: Array, rows: slice | list[int], columns: slice | list[int]) -> Array:
    """Index an array that may be one row or one column standing for all."""
    axis = axis[rows] if axis.shape[0] > 1 else axis
    return axis[:, columns] if axis.shape[1] > 1 else axis
