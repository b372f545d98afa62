"""Tables as they are written: plain Python values, and CSV that is safe to open in a spreadsheet."""

from __future__ import annotations

import csv
import datetime
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..progress import Progress
from .sheets import watched
from .table import Cells, Table
from .xlsx import write_workbook

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_HARMLESS = re.compile(r"\s*(?:[+-]+|[+-][\d.,]+(?:[eE][+-]?\d+)?%?)\s*")
_MORE_THAN_A_NUMBER = re.compile(r"\n\s*(?:[0０]\d|\d{16,}\s*\n|\d+[eE]\d+\s*\n)")
"""Codes with leading zeros, with many digits, or that only look like an exponent."""
_NOTATIONS = "<＜Ll%％"
"""Signs whose meaning a bare number would lose."""
_DATE = re.compile(r"(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[ T](\d\d?):(\d\d)(?::(\d\d))?)?")


def output_values(table: Table, name: str, progress: Progress | None = None) -> list[Any]:
    """A column as Python values, None where empty. Text from a file becomes numbers or dates if that loses nothing."""
    cells = table.columns[name]
    if name in table.untyped:
        return _typed(table, name, progress or Progress())
    if isinstance(cells, np.ndarray):
        return _with_none(cells.tolist())
    return _with_none([cell.item() if isinstance(cell, np.generic) else cell for cell in cells])


def write_csv(table: Table, path: Path, progress: Progress) -> None:
    # Without the byte-order mark Excel reads the file in the system's code page.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_guarded, table.columns))
        for columns in _batches(table, progress):
            writer.writerows(zip(*map(_guarded_column, columns), strict=True))


def write_xlsx(table: Table, path: Path, progress: Progress) -> None:
    write_workbook(path, list(table.columns), (zip(*columns, strict=True) for columns in _batches(table, progress)))


def _batches(table: Table, progress: Progress) -> Iterator[list[list[Any]]]:
    """The columns of a few thousand rows at a time."""
    columns = []
    for name in table.columns:
        progress.check()
        columns.append(output_values(table, name, progress))
    rows = 1 + 100_000 // len(columns)
    for start in range(0, len(table), rows):
        progress.check()
        yield [values[start : start + rows] for values in columns]


def _guarded_column(values: list[Any]) -> list[Any]:
    return (
        [_guarded(cell) if isinstance(cell, str) else cell for cell in values] if str in map(type, values) else values
    )


def _guarded(text: str) -> str:
    return "'" + text if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else text


def _with_none(cells: list[Any]) -> list[Any]:
    return [None if cell != cell else cell for cell in cells]


def _typed(table: Table, name: str, progress: Progress) -> list[Any]:
    cells = table.columns[name]
    return _as_numbers(table, name, progress) or _as_dates(cells, progress) or [cell or None for cell in cells]


def _as_numbers(table: Table, name: str, progress: Progress) -> list[Any] | None:
    lines = "\n".join(["", *table.columns[name], ""]).replace("NULL", "").replace("null", "")
    if any(sign in lines for sign in _NOTATIONS) or _MORE_THAN_A_NUMBER.search(lines):
        return None
    try:
        values = table.numbers(name, progress, quiet=True)
    except InputError:
        return None
    missing = np.isnan(values)
    if missing.all():
        return None
    values[missing] = 0
    whole = not (values % 1).any() and np.abs(values).max() < 1e15
    numbers = (values.astype(np.int64) if whole else values).astype(object)
    numbers[missing] = None
    return list(numbers.tolist())


def _as_dates(cells: Cells, progress: Progress) -> list[Any] | None:
    """Only dates that begin with the year, since the order of day and month is otherwise unknown."""
    moments = {}
    for text in watched(filter(None, dict.fromkeys(cells)), progress):
        if not (match := _DATE.fullmatch(text.strip())):
            return None
        year, month, day, hour, minute, second = map(int, match.groups("0"))
        try:
            moments[text] = datetime.datetime(year, month, day, hour, minute, second)
        except ValueError:
            return None
    dates = moments if any(":" in text for text in moments) else {text: at.date() for text, at in moments.items()}
    return list(map(dates.get, cells))
