"""The networks run over a whole map, in strips on threads and in chunks that stay in the cache."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .. import limits
from ..arrays import Array
from ..io.grid import Grid, Window
from ..io.threads import in_threads
from ..language import tr
from ..perceptron import BLOCK
from ..progress import Progress
from .class_maps import MISSING, ClassMap, on_common_codes
from .factors import FactorLayers, warn_of_unfamiliar
from .features import Features, Neighbours
from .model import ChangeModel
from .neighbourhood import SIZES, surroundings, window_counts
from .potential import to_ranks

MOST_RANKS = 1_500_000_000
"""Cells times classes; each takes two bytes."""
_CHUNK_INPUTS = 400_000


class Survey(NamedTuple):
    ranks: Array
    """(class, row, column), as ``potential.to_ranks`` gives them; 0 for cells that were not surveyed."""
    flows: Array
    """The pattern network's probabilities, summed by (present class, next class)."""
    gaps: Array
    """True where a cell has a class but lacks a factor."""


class _Chunk(NamedTuple):
    cells: Array | slice
    """Positions in the flattened strip."""
    features: Features
    recent: Array | None


@dataclass(frozen=True)
class Surveyor:
    model: ChangeModel
    layers: FactorLayers
    grid: Grid
    changed: Array | None
    """1 where a cell changed class in the last interval, if that is known."""

    def ranks(self, cells: Array, wanted: Array, progress: Progress) -> Survey:
        """The ranked rule's scores of the ``wanted`` cells of a map."""
        classes, networks = len(self.model.codes), self.model.networks

        def score(chunk: _Chunk, flows: Array) -> Array:
            pattern = networks.pattern_chances(chunk.features)
            # Summed in float64, so that the quotas do not depend on how the map is cut up.
            flows += chunk.features.is_class.astype(float) @ pattern.T.astype(float)
            return to_ranks(networks.scores(chunk.features, pattern, chunk.recent))

        return self._survey(cells, wanted, score, classes, progress)

    def chances(self, cells: Array, wanted: Array, progress: Progress) -> Array:
        """The logarithm of the full network's probabilities, as ranks, for the threshold rule."""

        def score(chunk: _Chunk, _: Array) -> Array:
            return to_ranks(np.log(self.model.networks.full_chances(chunk.features) + 1e-18))

        return self._survey(cells, wanted, score, len(self.model.codes), progress).ranks

    def check_factors(self, wanted: Array, progress: Progress) -> None:
        """Warn of factors whose values training did not see, as when their unit differs."""
        rows = [Window(row, 0, 1, self.grid.width) for row in range(0, self.grid.height, self.grid.height // 40 + 1)]
        for factor in self.model.factors:
            values = np.concatenate([self.layers.read(factor.name, row)[wanted[row.row]] for row in rows])
            values = values[~np.isnan(values)]
            warn_of_unfamiliar(factor, factor.unfamiliar(values) / max(len(values), 1), progress)

    def _survey(
        self, cells: Array, wanted: Array, score: Callable[[_Chunk, Array], Array], classes: int, progress: Progress
    ) -> Survey:
        remedy = tr("Use larger cells, a smaller area or fewer classes.")
        limits.check_limit(classes * cells.size, MOST_RANKS, tr("Cells times classes"), remedy)
        ranks, gaps = np.zeros((classes, *cells.shape), np.uint16), np.zeros(cells.shape, bool)

        def strip(window: Window) -> Array:
            flows, rows = np.zeros((classes, classes)), window.slices[0]
            strip_ranks = ranks.reshape(classes, -1)[:, rows.start * window.width : rows.stop * window.width]
            for chunk in self._chunks(cells, wanted[rows].ravel(), gaps[rows].ravel(), window):
                progress.check()
                for row, values in zip(strip_ranks, score(chunk, flows), strict=True):
                    row[chunk.cells] = values
            return flows

        return Survey(ranks, sum(in_threads(strip, self.grid.strips(), progress), np.zeros((classes, classes))), gaps)

    def _chunks(self, cells: Array, wanted: Array, gaps: Array, window: Window) -> Iterator[_Chunk]:
        """The wanted cells of a strip that have every factor. The others are marked in ``gaps``."""
        if not wanted.any():
            return
        factors, known = self.model.factors, self.model.known
        values = [self.layers.read(factor.name, window) for factor in factors]
        for factor_values in values:
            gaps |= np.isnan(factor_values)
        gaps &= wanted
        usable = wanted & ~gaps
        chosen = slice(None) if usable.all() else np.flatnonzero(usable)
        own, values = cells[window.slices].ravel()[chosen], [factor_values[chosen] for factor_values in values]
        neighbours = Neighbours.count(cells, len(known), window, chosen)
        recent = self._recent_change(window, chosen, neighbours)
        step = max(1, _CHUNK_INPUTS // (4 * len(known) + sum(factor.width for factor in factors)) // BLOCK) * BLOCK
        for start in range(0, len(own), step):
            part = slice(start, start + step)
            features = Features(own[part], neighbours[part], factors, [column[part] for column in values], known)
            yield _Chunk(
                part if isinstance(chosen, slice) else chosen[part], features, None if recent is None else recent[part]
            )

    def _recent_change(self, window: Window, chosen: Array | slice, neighbours: Neighbours) -> Array | None:
        if self.changed is None:
            return None
        counts = window_counts(surroundings(self.changed, window) == 1)
        total = np.zeros(neighbours.present.shape[1], np.float32)
        for changed, present in zip(counts, neighbours.present, strict=True):
            total += np.sqrt(np.divide(changed[chosen], present, dtype=np.float32))
        return total / len(SIZES)


def recently_changed(previous_map: ClassMap, initial_map: ClassMap) -> Array:
    initial, previous = (one.cells for one in on_common_codes([initial_map, previous_map]))
    return np.asarray((previous != initial) & (previous != MISSING) & (initial != MISSING)).view(np.uint8)
