"""The composite index: the weighted mean of indicators scaled from 0, the worst, to 1."""

from __future__ import annotations

import numpy as np

from ..arrays import Array
from ..language import tr
from ..progress import Progress
from .grading import crisp_grades
from .indicator import Indicator
from .scheme import Scheme


def scaled_observations(scheme: Scheme, values: Array, progress: Progress) -> Array:
    """Min-max values by direction, (indicator, row), between the scheme's ``min`` and ``max`` or the data's."""
    return np.array([_scaled(*pair, progress) for pair in zip(scheme.indicators, values, strict=True)])


def weighted_mean(values: Array, weights: Array) -> Array:
    """Over the indicators present in each row of (indicator, row). NaN where none of them has weight."""
    total, present = np.zeros((2, values.shape[1]))
    for row, weight in zip(values, weights, strict=True):
        known = ~np.isnan(row)
        total += weight * np.where(known, row, 0)
        present += weight * known
    return total / np.where(present > 0, present, np.nan)


def composite_indices(scheme: Scheme, scaled: Array) -> dict[str, Array]:
    """``index`` and each ``index_<criterion>``, from scaled observations."""
    parts = {f"index_{c.name}": weighted_mean(scaled[c.members], c.shares) for c in scheme.criteria}
    return {"index": weighted_mean(scaled, scheme.weights), **parts}


def _scaled(indicator: Indicator, values: Array, progress: Progress) -> Array:
    if np.isnan(values).all():
        return values
    low = np.nanmin(values) if indicator.minimum is None else indicator.minimum
    high = np.nanmax(values) if indicator.maximum is None else indicator.maximum
    if outside := int(((values < low if indicator.minimum is not None else False) | (values > high)).sum()):
        progress.info(
            tr("“{name}”: {count:,} values beyond min or max count as that end.", name=indicator.name, count=outside)
        )
    if indicator.direction == 0:
        best_low, best_high = indicator.lows[0], indicator.highs[0]
        farthest = max(best_low - low, high - best_high)
        distance = np.maximum(np.maximum(best_low - values, values - best_high), 0)
        return np.clip(1 - distance / farthest, 0, 1) if farthest > 0 else 1 - np.sign(distance)
    if high > low:
        return np.clip((values - low if indicator.direction > 0 else high - values) / (high - low), 0, 1)
    return _without_spread(indicator, values, progress)


def _without_spread(indicator: Indicator, values: Array, progress: Progress) -> Array:
    """Min-max is undefined, so the one fixed end decides, or else the grade, or else the middle."""
    if indicator.minimum is not None or indicator.maximum is not None:
        return 0 * values + ((indicator.maximum is not None) == (indicator.direction > 0))
    level = 1 - (int(crisp_grades(indicator, values).max()) - 1) / len(indicator.lows) if indicator.lows else 0.5
    progress.warn(
        tr(
            "“{name}” is the same in every row, so it cannot be scaled by the data and counts as {level:.3g}. "
            "Give it a min and a max in the scheme.",
            name=indicator.name,
            level=level,
        )
    )
    return 0 * values + level
