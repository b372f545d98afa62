"""The columns that assessments add to a table, and the names that reports give its rows."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..arrays import Array
from ..io.table import Cells, Table
from .grading import likeliest


def grade_names(grades: Array, names: Sequence[str]) -> list[str | None]:
    """The name of each grade numbered from 1, and None for 0."""
    return list(np.array([None, *names], object)[grades])


def probability_columns(
    probabilities: Array, grades: Array, names: Sequence[str], prefix: str = ""
) -> dict[str, Cells]:
    """``grade`` and ``p1..pn``, each after a prefix such as ``quality_``. Probabilities are (grade, row)."""
    chances = {f"{prefix}p{number}": row for number, row in enumerate(probabilities, 1)}
    return {f"{prefix}grade": grade_names(grades, names), **chances}


def grade_columns(probabilities: Array, names: Sequence[str], missing: Array, prefix: str = "") -> dict[str, Cells]:
    """The likeliest ``grade``, ``p1..pn`` and, without a prefix, ``n_missing``.

    ``missing`` is boolean (indicator, row). A row that misses every indicator keeps its probabilities but has no grade.
    """
    grades = np.where(missing.all(axis=0), 0, likeliest(probabilities))
    columns = probability_columns(probabilities, grades, names, prefix)
    return columns if prefix else columns | missing_column(missing)


def missing_column(missing: Array) -> dict[str, Cells]:
    return {"n_missing": missing.sum(axis=0)}


def row_names(table: Table, label: str, time: str) -> list[str]:
    """Each row's site and date from the fields that are given, or else its number."""
    parts = [table.texts(field) for field in (label, time) if field]
    numbers = map(str, table.rows or range(1, len(table) + 1))
    return [" ".join(filter(None, texts)) or number for number, *texts in zip(numbers, *parts, strict=True)]
