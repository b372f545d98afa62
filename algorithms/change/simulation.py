"""A class map carried forward in time by a change model."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..io.grid import Window
from ..io.threads import run_in_threads
from ..language import listing, tr
from ..progress import Progress
from .allocation import allocate, allocate_passing
from .class_maps import MISSING, Areas, ClassMap, looked_up
from .demand import completed_demand, plan_quotas, warn_of_unseen, whole_numbers
from .factors import FactorLayers
from .markov import changes, intervals_between, markov_matrix
from .model import ChangeModel
from .potential import SHARPNESS, shifted, to_ranks
from .sampling import cell_lots
from .scenario import Scenario
from .survey import Surveyor, recently_changed

THRESHOLD_ROUNDS = 30
MOST_DEFAULT_STEPS = 10


@dataclass(frozen=True)
class Rule:
    threshold: float | None = None
    """T of the threshold rule. None is the ranked rule."""
    alpha: float | None = None
    """The exponent of the perturbation 1 + (−ln u)^α. None is no perturbation."""
    steps: int | None = None
    """Steps of the ranked rule, or the most rounds of the threshold rule. None chooses."""


class Run(NamedTuple):
    result: ClassMap
    totals: Array
    """Land by class, in average cells."""
    unmet: int
    """Cells that classes still lack of their demand."""
    steps: int


class Simulation:
    """Surveys the initial map and plans the change once; ``run`` then places it.

    A cell changes at most once, so forbidden transitions cannot happen by a detour. The initial map and
    the demand map must be on common codes that start with the model's.
    """

    def __init__(
        self,
        model: ChangeModel,
        initial: ClassMap,
        previous: ClassMap | None,
        layers: FactorLayers,
        years: tuple[int, int],
        scenario: Scenario,
        progress: Progress,
    ) -> None:
        self.model, self.years, self.areas = model, years, Areas(initial.grid)
        self.intervals = intervals_between(*years, model.years[1] - model.years[0])
        self._initial, self._scenario, self._classes = initial, scenario, len(initial.codes)
        self._check_fit(progress)
        changed = previous and recently_changed(previous, initial)
        self._surveyor = Surveyor(model, layers, initial.grid, changed)
        modelled = initial.cells < len(model.codes)
        self._surveyor.check_factors(modelled, progress)
        self.ranks, flows, gaps = self._surveyor.ranks(initial.cells, modelled, progress)
        self.start = self._without(gaps, progress)
        """The initial map without the cells that lack a factor."""
        self.movable = modelled & ~gaps
        if scenario.restricted is not None:
            self.movable &= ~scenario.restricted
        self._apply_scenario(self.ranks, 1 / SHARPNESS, progress)
        self.allowed = self._allowed()
        self.totals = self._totals(self.start.cells, progress)
        self.demand = self._demand(progress)
        self.quotas = self._quotas(flows, progress)
        """Land by (from, to) among the movable cells."""

    def run(self, rule: Rule, seed: list[int], progress: Progress) -> Run:
        place = self._by_rank if rule.threshold is None else self._by_threshold
        cells, steps = place(rule, seed, progress)
        totals = self._totals(cells, progress)
        lacking = self.demand - totals
        # Unequal cells fill each transition's quota only to the nearest cell.
        slack = 0 if self.areas.weights is None else self._classes * float(self.areas.weights[:, 0].max())
        return Run(replace(self.start, cells=cells), totals, round(lacking[lacking > slack].sum()), steps)

    def _by_rank(self, rule: Rule, seed: list[int], progress: Progress) -> tuple[Array, int]:
        """Fill an equal part of the quotas in each step, with the neighbourhoods updated between steps."""
        steps = rule.steps or min(max(1, int(self.intervals + 0.5)), MOST_DEFAULT_STEPS)
        cells, ranks, moved = self.start.cells, self.ranks, np.zeros(self.quotas.shape)
        for step in range(steps):
            stretch = progress.part(step / steps, (step + 1) / steps)
            if step:
                moved = self.areas.table([self.start.cells, cells], self._classes, stretch)
                del ranks
                ranks = self._surveyor.ranks(self._with_gaps_filled(cells), self._unchanged(cells), stretch).ranks
                self._apply_scenario(ranks, 1 / SHARPNESS, stretch)
            if rule.alpha is not None:
                ranks = self._perturbed(ranks if step else ranks.copy(), rule.alpha, [*seed, step], stretch)
            quotas = np.maximum(changes(np.rint(self.quotas * (step + 1) / steps) - moved), 0)
            cells = allocate(cells, ranks, quotas, self.areas.weights, [*seed, step], stretch.part(1, 1))
        return cells, steps

    def _by_threshold(self, rule: Rule, seed: list[int], progress: Progress) -> tuple[Array, int]:
        """Round by round, cells whose perturbed probability exceeds T change, until the totals meet the demand."""
        rounds, cells, modelled = rule.steps or THRESHOLD_ROUNDS, self.start.cells, len(self.model.codes)
        bar = to_ranks(np.log(np.array([rule.threshold]) + 1e-18))[0]
        for done in range(rounds):
            stretch = progress.part(done / rounds, (done + 1) / rounds)
            surplus = self._totals(cells, stretch) - self.demand
            useful = np.zeros((256, modelled), bool)
            useful[: self._classes] = (self.allowed & np.outer(surplus >= 0.5, surplus <= -0.5))[:, :modelled]
            wanted = self._unchanged(cells) & looked_up(useful.any(axis=1), cells)
            if not wanted.any():
                return cells, done
            ranks = self._surveyor.chances(self._with_gaps_filled(cells), wanted, stretch)
            self._apply_scenario(ranks, 1, stretch)
            if rule.alpha is not None:
                self._perturbed(ranks, rule.alpha, [*seed, done], stretch)
            for target, target_ranks in enumerate(ranks):
                target_ranks *= (target_ranks > bar) & looked_up(useful[:, target].copy(), cells)
            cells = allocate_passing(cells, ranks, surplus, self.areas.weights)
        return cells, rounds

    def _perturbed(self, ranks: Array, alpha: float, seed: list[int], progress: Progress) -> Array:
        """Multiply each chance by 1 + (−ln u)^α, in place."""

        def perturb(window: Window) -> None:
            for target, strip in enumerate(ranks[:, window.slices[0]]):
                cells = strip > 0
                lots = cell_lots([*seed, target], window.row * window.width, strip.size).reshape(strip.shape)[cells]
                noise = (-np.log(np.maximum(lots, 1e-30).astype(np.float32))) ** np.float32(alpha)
                strip[cells] = shifted(strip[cells], np.log1p(noise))

        run_in_threads(perturb, self.start.grid.strips(), progress.part(1, 1))
        return ranks

    def _apply_scenario(self, ranks: Array, per_log_odds: float, progress: Progress) -> None:
        """Rule out restricted cells and apply the policy's multipliers, in place."""

        def apply(window: Window) -> None:
            rows = window.slices[0]
            if self._scenario.restricted is not None:
                ranks[:, rows] *= ~self._scenario.restricted[rows]
            for code, logarithms in self._scenario.policy.items():
                if code in self.model.codes:
                    target = self.model.codes.index(code)
                    ranks[target, rows] = shifted(ranks[target, rows], per_log_odds * logarithms[rows])

        run_in_threads(apply, self.start.grid.strips(), progress.part(1, 1))

    def _unchanged(self, cells: Array) -> Array:
        return np.asarray(self.movable & (cells == self.start.cells))

    def _with_gaps_filled(self, cells: Array) -> Array:
        """Cells that lack a factor get no forecast, but are still somebody's neighbours."""
        return cells if self.start is self._initial else np.where(cells == MISSING, self._initial.cells, cells)

    def _totals(self, cells: Array, progress: Progress) -> Array:
        return self.areas.table([cells], self._classes, progress)

    def _without(self, gaps: Array, progress: Progress) -> ClassMap:
        if not gaps.any():
            return self._initial
        cells = np.where(gaps, np.uint8(MISSING), self._initial.cells)
        if not (cells < len(self.model.codes)).any():
            raise InputError(
                tr(
                    "No cell of “{name}” has a value in every factor. Check the factors' extents.",
                    name=self._initial.name,
                )
            )
        progress.warn(tr("{count:,} cells lack a factor and get no forecast.", count=np.count_nonzero(gaps)))
        return replace(self._initial, cells=cells)

    def _check_fit(self, progress: Progress) -> None:
        """Tell the user where the map is not of the kind that the model was trained on."""
        totals, modelled = self._totals(self._initial.cells, progress), len(self.model.codes)
        unknown = [code for code, total in zip(self._initial.codes[modelled:], totals[modelled:], strict=True) if total]
        names = {"name": self._initial.name, "codes": listing(unknown), "known": listing(sorted(self.model.codes))}
        if totals[modelled:].sum() > totals.sum() / 2:
            raise InputError(
                tr(
                    "Most of “{name}” has the classes {codes}, but the model knows {known}. Use the codes that it "
                    "was trained on.",
                    **names,
                )
            )
        if unknown:
            progress.warn(tr("The model does not know the classes {codes} of “{name}”. They never change.", **names))
        if not 0.5 < self.areas.cell_km2 / self.model.cell_km2 < 2:
            progress.warn(
                tr(
                    "The model was trained on cells of {trained:.3g} km² and these are {given:.3g} km², so its "
                    "neighbourhoods cover other distances. Train it on this grid.",
                    trained=self.model.cell_km2,
                    given=self.areas.cell_km2,
                )
            )

    def _allowed(self) -> Array:
        allowed = self._padded(np.ones(self.model.table_km2.shape)) + np.eye(self._classes) > 0
        for source, target in self._scenario.forbidden:
            allowed[self.start.codes.index(source), self.start.codes.index(target)] = False
        return np.asarray(allowed)

    def _padded(self, table: Array) -> Array:
        """A table of the model's classes, with rows and columns for those that it does not know."""
        return np.pad(table, (0, self._classes - len(table)))

    def _demand(self, progress: Progress) -> Array:
        """Whole average cells by class, adding up to the land that is forecast."""
        matrix = markov_matrix(self._padded(self.model.table_km2), self.intervals)
        demand = self.totals @ matrix
        if self._scenario.demand_map is not None:
            demand = self.areas.table([self.start.cells, self._scenario.demand_map.cells], self._classes, progress)
            # Land that the demand map leaves out keeps its class.
            demand = demand.sum(axis=0) + self.totals - demand.sum(axis=1)
        elif self._scenario.demand_km2 is not None:
            stated = {self.start.codes.index(code): area for code, area in self._scenario.demand_km2.items()}
            whole = self._totals(self._initial.cells, progress)
            demand = completed_demand(stated, whole @ matrix * self.areas.cell_km2, progress) / self.areas.cell_km2
            demand = np.maximum(demand - (whole - self.totals), 0)
        return whole_numbers(demand, round(self.totals.sum()))

    def _quotas(self, flows: Array, progress: Progress) -> Array:
        """The pattern network's expected transitions, fitted to the demand."""
        table = self.model.table_km2
        flows = np.where(flows.sum(axis=1, keepdims=True) > 0, (flows + 1e-6) * (table > 0), table)
        supply = self._totals(np.where(self.movable, self.start.cells, np.uint8(MISSING)), progress)
        expected = supply[:, None] * markov_matrix(self._padded(flows), self.intervals)
        fixed, supply = np.rint(self.totals - supply).astype(int), np.rint(supply).astype(int)
        quotas = plan_quotas(expected, supply, self.demand - fixed, self.allowed)
        warn_of_unseen(quotas, expected, [str(code) for code in self.start.codes], progress)
        return quotas
