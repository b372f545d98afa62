"""Tables as they are written: plain Python values, and CSV that is safe to open in a spreadsheet."""

from __future__ import annotations

import csv
import re
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..progress import Progress
from .table import Table

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_HARMLESS = re.compile(r"\s*(?:[+-]+|[+-][\d.,]+(?:[eE][+-]?\d+)?%?)\s*")
_MORE_THAN_A_NUMBER = re.compile(r"^\s*[0０]\d|^\s*\d{16,}\s*$|[<＜L%％]|\dl", re.MULTILINE)
"""Codes with leading zeros or many digits, and notations whose meaning a bare number would lose."""


def output_values(table: Table, name: str) -> list[Any]:
    """A column as Python values, None where empty. Text from a file becomes numbers if that loses nothing."""
    cells = table.columns[name]
    if name in table.untyped:
        return _typed(table, name)
    if isinstance(cells, np.ndarray):
        return _with_none(cells.tolist())
    return _with_none([cell.item() if isinstance(cell, np.generic) else cell for cell in cells])


def write_csv(table: Table, path: Path, progress: Progress) -> None:
    columns = []
    for name in table.columns:
        progress.check()
        columns.append([_guarded(cell) if isinstance(cell, str) else cell for cell in output_values(table, name)])
    rows = zip(*columns, strict=True)
    # Without the byte-order mark Excel reads the file in the system's code page.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_guarded, table.columns))
        while batch := list(islice(rows, 10_000)):
            progress.check()
            writer.writerows(batch)


def _guarded(text: str) -> str:
    return "'" + text if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else text


def _with_none(cells: list[Any]) -> list[Any]:
    return [None if cell != cell else cell for cell in cells]


def _typed(table: Table, name: str) -> list[Any]:
    cells = table.columns[name]
    try:
        values = None if _MORE_THAN_A_NUMBER.search("\n".join(cells)) else table.numbers(name)
    except InputError:
        values = None
    if values is None or np.isnan(values).all():
        return [cell or None for cell in cells]
    numbers = _with_none(values.tolist())
    if not (np.nan_to_num(values) % 1).any() and np.nanmax(np.abs(values)) < 1e15:
        return [None if number is None else int(number) for number in numbers]
    return numbers
