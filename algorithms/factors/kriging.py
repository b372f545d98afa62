"""Ordinary kriging, and kriging with external drift.

With K the semivariances among the samples, bordered by a constant and the covariates, and k the same
terms between a cell and the samples:

    estimate = kᵀ K⁻¹ z        variance = kᵀ K⁻¹ k
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
import scipy

from ..arrays import Array
from ..errors import InputError
from ..language import tr
from ..progress import Progress
from .local_kriging import krige_sets
from .neighbours import Blocks, distinct_sets, neighbour_count, others_nearest
from .samples import Samples
from .surface import Validation, for_each_sample
from .tiling import MOST_PAIRS, PRODUCT_NODES, TOLERANCE, Tile, lattice
from .variogram import FEWEST_TO_FIT, Request, Variogram, empirical_variogram, fit_variograms, steadied

USUAL_NEIGHBOURS = 24
MOST_AT_ONCE = 3000
_MARGIN = 0.35
"""Samples within this many sides of a tile are always near: a short range could slip between its nodes."""
_CHECKED_ERROR = 0.35 * TOLERANCE
"""Allowed at the cells that are checked. The rest is kept for those that are not."""


class Kriging:
    """Fits what ``request`` leaves open. Works on standardised values and covariates, with a sill of 1."""

    def __init__(
        self,
        samples: Samples,
        request: Request,
        neighbours: int | None,
        progress: Progress,
        *,
        variance: bool = True,
    ) -> None:
        self.samples, self.bands = samples, 1 + variance
        self.neighbours = neighbour_count(samples, neighbours, USUAL_NEIGHBOURS, MOST_AT_ONCE, progress)
        if 0 < self.neighbours < (fewest := 3 * samples.drift.shape[1] + 1):
            raise InputError(
                tr(
                    "NEIGHBOURS is {count}, too few to estimate the drift. Use at least {fewest}.",
                    count=self.neighbours,
                    fewest=fewest,
                )
            )
        self.empirical = empirical_variogram(samples)
        self.fits = fit_variograms(samples, self.empirical, request)
        self.variogram = steadied(self.fits[0].variogram, request)
        _log_variogram(self.variogram, self.fits[0].variogram, request, samples, progress)

        self._gamma = _with_unit_sill(self.variogram)
        self._centre, self._scale = float(np.median(samples.values)), samples.deviation or 1.0
        self._drift_centre, self._drift_scale = (f(samples.drift, axis=0)[:, None] for f in (np.mean, np.std))
        self._values, self._drift = (samples.values - self._centre) / self._scale, self._standard(samples.drift.T)

    def from_all(self, tile: Tile) -> list[Array] | None:
        """k is split into near terms, worked out at every cell, and far terms, interpolated from the nodes."""
        count, positions = len(self.samples), self.samples.positions
        distances = np.sqrt(tile.squared_from(tile.nodes, positions))
        far = np.zeros((*distances.shape[:2], len(self._dual)))
        far[..., :count], far[..., count] = self._gamma(distances), 1
        near = self._near_samples(tile, distances, far[..., :count])
        if len(near) * tile.size > MOST_PAIRS:
            return None
        far[..., near] = 0
        terms = self._gamma(np.sqrt(tile.squared(positions[near])))
        if self._drift.size:
            terms = np.concatenate([terms, self._standard(tile.drift)], axis=1)
            near = np.concatenate([near, np.arange(count + 1, len(self._dual))])

        estimate = tile.nodes.spread(far @ self._dual[:, None])[:, 0]
        if len(near):
            estimate += self._dual[near] @ terms
        return self._restored(estimate, *([self._variance(tile, near, terms, far)] if self.bands > 1 else []))

    def from_nearest(self, found: list[Blocks], points: Array, drift: Array) -> Iterator[tuple[Array, Array]]:
        cells, members, which = distinct_sets(self.samples, found)
        yield (
            cells,
            self._krige_sets(members, which, points.take(cells, axis=1), self._standard(drift[:, cells]))[: self.bands],
        )

    def validate(self, progress: Progress) -> Validation:
        samples = self.samples

        def from_nearest_others(part: slice) -> Array:
            members = others_nearest(samples, self.neighbours, part)[1].T.copy()
            return self._krige_sets(
                members, np.arange(members.shape[1]), samples.positions[part].T, self._drift[:, part]
            )

        if self.neighbours:
            cost = self.neighbours**2 // 8 + 1
            return Validation(samples.values, *for_each_sample(from_nearest_others, samples, cost, progress))
        # Dubrule (1983): leaving a sample out needs only the diagonal of the inverse.
        diagonal = np.minimum(self._inverse.diagonal()[: len(samples)], -1e-12)
        estimate = self._values - self._dual[: len(samples)] / diagonal
        return Validation(samples.values, *self._restored(estimate, -1 / diagonal))

    @cached_property
    def _inverse(self) -> Array:
        """K⁻¹."""
        among = scipy.spatial.distance.squareform(self._gamma(scipy.spatial.distance.pdist(self.samples.positions)))
        border = np.vstack([np.ones(len(self.samples)), self._drift])
        return np.linalg.inv(np.block([[among, border.T], [border, np.zeros((len(border),) * 2)]]))

    @cached_property
    def _dual(self) -> Array:
        """K⁻¹ z."""
        return self._values @ self._inverse[: len(self.samples)]

    def _near_samples(self, tile: Tile, distances: Array, at_nodes: Array) -> Array:
        """The samples whose terms cannot be interpolated, judged by the errors between the nodes.

        Closeness is not enough to go by: the spherical model bends sharply at its range, and samples in a
        cluster can have huge weights.
        """
        if tile.all_nodes:
            return np.zeros(0, int)
        count, checks = len(self.samples), tile.nodes.between()
        exact = self._gamma(np.sqrt(tile.squared_from(checks, self.samples.positions)))
        errors = (tile.nodes.resample(at_nodes, checks) - exact).reshape(-1, count)
        worst = np.abs(errors).max(axis=0)
        in_variance = (worst / 2 + 10 * worst**2 * np.abs(self._inverse.diagonal()[:count])) * self.variogram.sill
        near = distances.min(axis=(0, 1)) < _MARGIN * max(tile.sides)
        near |= in_variance > _CHECKED_ERROR * self._scale**2
        # Of the rest, as many of the smoothest as keep the estimate's error within bounds are far.
        order = np.argsort(worst * np.abs(self._dual[:count]))
        order = order[~near[order]]
        in_estimate = np.abs(np.cumsum((errors * self._dual[:count]).T[order], axis=0)).max(axis=1)
        near[order[np.flatnonzero(in_estimate <= _CHECKED_ERROR).max(initial=-1) + 1 :]] = True
        return np.flatnonzero(near)

    def _variance(self, tile: Tile, near: Array, terms: Array, far: Array) -> Array:
        """(n + f)ᵀ K⁻¹ (n + f) = fᵀ K⁻¹ f + nᵀ (K⁻¹ n + 2 K⁻¹ f), for near terms n and far terms f."""
        solved = (far.reshape(-1, far.shape[2]) @ self._inverse).reshape(far.shape)
        if tile.all_nodes:
            variance = np.einsum("rci,rci->rc", far, solved)
        else:
            fine = lattice(tile.shape, PRODUCT_NODES)
            products = np.einsum("rci,rci->rc", tile.nodes.resample(far, fine), tile.nodes.resample(solved, fine))
            variance = fine.spread(products[..., None])[:, 0]
        if len(near):
            factors = tile.nodes.spread(2 * solved[..., near])
            factors += self._inverse[np.ix_(near, near)] @ terms
            variance += np.einsum("ric,ric->rc", terms, factors)
        return variance

    def _krige_sets(self, members: Array, which: Array, points: Array, drift: Array) -> Array:
        known = self.samples.positions.T[:, members], self._values[members], self._drift[:, members]
        return np.array(self._restored(*krige_sets(self._gamma, *known, which, points, drift)))

    def _standard(self, drift: Array) -> Array:
        return (drift - self._drift_centre) / self._drift_scale

    def _restored(self, estimate: Array, *variance: Array) -> list[Array]:
        """In the samples' units."""
        return [self._centre + self._scale * estimate, *(self.variogram.sill * np.maximum(v, 0) for v in variance)]


def _with_unit_sill(variogram: Variogram) -> Variogram:
    """Values that are all alike have no sill, and then any weights will do."""
    share = variogram.nugget / variogram.sill if variogram.sill else 1.0
    return replace(variogram, nugget=share, partial_sill=1 - share)


def _log_variogram(used: Variogram, fitted: Variogram, request: Request, samples: Samples, progress: Progress) -> None:
    if len(samples) < FEWEST_TO_FIT and None in request:
        progress.warn(
            tr(
                "{count} samples are too few to fit a variogram. Unless you set them, the model is linear, the "
                "nugget is 0 and the range is the diagonal of the samples' extent. The variance is only a rough guide.",
                count=len(samples),
            )
        )
    if used != fitted:
        progress.warn(
            tr("The nugget is raised to {nugget:.3g}: a Gaussian model is unstable without one.", nugget=used.nugget)
        )
    if used.sill and used.partial_sill < 0.01 * used.sill:
        progress.warn(tr("Near samples are no more alike than distant ones, so the surface is almost flat."))
    progress.info(
        tr(
            "Variogram: {model}, nugget {nugget:.6g}, partial sill {sill:.6g}, practical range {range:.6g} m.",
            model=used.model,
            nugget=used.nugget,
            sill=used.partial_sill,
            range=used.range,
        )
    )
