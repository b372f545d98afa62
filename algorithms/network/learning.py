"""Edges and tables learned with pgmpy. It knows nodes by number: with names its search follows the hash seed."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
import scipy

from ..arrays import Array
from ..libraries import require
from ..progress import Progress
from .cases import Cases
from .expert import ExpertGraph
from .graph import TABLE_CELLS, Edge

MOST_LEARNED_PARENTS = 3
PRIOR_ROWS = 1.0
"""BDeu's equivalent sample size. The usual 5 or 10 would outweigh a study of seven years."""


def learn_edges(
    cases: Cases, names: Sequence[str], expert: ExpertGraph, case_weight: float, progress: Progress
) -> list[Edge]:
    """Hill climbing on BIC among ``names``, from the expert's graph. A case counts as ``case_weight`` rows."""
    discovery, pandas = require("pgmpy.causal_discovery"), require("pandas")
    number = {name: index for index, name in enumerate(names)}
    grade_count = len(cases.counts(names[:1]))

    def numbered(*rules: str) -> list[tuple[int, int]]:
        return [(number[start], number[end]) for start, end in expert.edges(*rules) if {start, end} <= number.keys()]

    @cache
    def family_score(child: int, parents: tuple[int, ...]) -> float:
        progress.check()
        if grade_count ** (len(parents) + 1) > TABLE_CELLS:
            return -math.inf
        # Rounded, so that the two directions of an edge tie exactly and the same one always wins.
        return round(bic_gain(case_weight * cases.counts([names[index] for index in (*parents, child)])), 6)

    # The score has its own counts, so pgmpy needs the frame only for its columns.
    frame = pandas.DataFrame(np.eye(2, len(names), dtype=int))
    score = require("pgmpy.structure_score").BaseStructureScore(frame)
    score.local_score = lambda child, parents: family_score(child, tuple(sorted(parents)))
    start = require("pgmpy.base").DAG()
    start.add_nodes_from(range(len(names)))
    start.add_edges_from(numbered("initial", "required"))
    search = discovery.HillClimbSearch(
        scoring_method=score,
        start_dag=start,
        max_indegree=MOST_LEARNED_PARENTS,
        expert_knowledge=discovery.ExpertKnowledge(
            forbidden_edges=numbered("forbidden"), required_edges=numbered("required")
        ),
        return_type="dag",
        show_progress=False,
    )
    return [(names[start], names[end]) for start, end in sorted(search.fit(frame).causal_graph_.edges())]


def bic_gain(counts: Array) -> float:
    """A node's BIC with its parents less its BIC without: N·I − ½ ln N · (r − 1)(q − 1).

    I is their mutual information in nats, r the node's states and q the parents' combinations, leaving out
    grades that never occur. Both terms come from the same N rows, so gaps favour no edge.
    """
    total, axes = counts.sum(), range(counts.ndim)
    if not total:
        return 0.0
    *parents, own = (np.count_nonzero(counts.any(axis=tuple(set(axes) - {axis}))) for axis in axes)
    by_row = counts.reshape(-1, counts.shape[-1])
    both, rows, columns = (
        scipy.special.entr(part / total).sum() for part in (by_row, by_row.sum(axis=1), by_row.sum(axis=0))
    )
    # Below e² rows, BIC's price for a parameter would fall under AIC's, and to nothing for one row.
    price = max(math.log(total) / 2, 1)
    return float(total * (rows + columns - both) - price * (own - 1) * (math.prod(parents) - 1))


def estimate_table(counts: Array) -> Array:
    """The BDeu estimate of P(last axis | the others)."""
    names = [f"n{axis:02}" for axis in range(counts.ndim)]
    family = require("pgmpy.models").DiscreteBayesianNetwork([(parent, names[-1]) for parent in names[:-1]])
    family.add_node(names[-1])
    # One weighted row for each combination that occurs, and the first in any case.
    cells = np.union1d(np.flatnonzero(counts), [0])
    frame = require("pandas").DataFrame(dict(zip(names, np.unravel_index(cells, counts.shape), strict=True)))
    estimator = require("pgmpy.parameter_estimator").DiscreteBayesianEstimator(
        state_names={name: list(range(size)) for name, size in zip(names, counts.shape, strict=True)},
        equivalent_sample_size=PRIOR_ROWS,
    )
    fitted = estimator.fit(family, frame, sample_weight=counts.ravel()[cells].astype(float)).parameters_
    table = next(table for table in fitted if table.variable == names[-1])
    return np.ascontiguousarray(table.values.transpose([table.variables.index(name) for name in names]), float)
