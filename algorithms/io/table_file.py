"""Finding the table in a CSV or spreadsheet file: under titles, between empty rows, above totals."""

from __future__ import annotations

import math
import re
from collections import Counter
from operator import itemgetter
from pathlib import Path

import numpy as np

from .. import limits
from ..errors import InputError
from ..language import tr
from ..names import name_key
from ..progress import Progress
from .numbers import parse_number
from .sheets import Row, Sheet, read_text_sheet, read_workbook_sheet
from .table import Table, free_name

TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".psv")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_SUMMARY_LABELS = {
    "total",
    "totals",
    "sum",
    "mean",
    "average",
    "合计",
    "总计",
    "总和",
    "平均",
    "平均值",
    "均值",
}
_GUARDED = re.compile(r"^'(?=[=+\-@\t\r])")


def read_table(path: Path, progress: Progress, *, sheet: str = "", encoding: str = "") -> Table:
    return table_in(read_sheet(path, progress, sheet=sheet, encoding=encoding), path.name, progress)


def read_sheet(path: Path, progress: Progress, *, sheet: str = "", encoding: str = "") -> Sheet:
    what = tr("Bytes in the table “{name}”", name=path.name)
    limits.check_limit(path.stat().st_size, limits.TABLE_FILE_BYTES, what, tr("Split the table into several files."))
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        return read_workbook_sheet(path, sheet, progress)
    return read_text_sheet(path, encoding, progress)


def table_in(sheet: Sheet, name: str, progress: Progress) -> Table:
    """The table in a sheet. Every cell is text; ``Table.numbers`` reads numbers."""
    numbers = [number for number, row in enumerate(sheet.rows, 1) if _has_content(row)]
    rows = [sheet.rows[number - 1] for number in numbers]
    start = _header_position(rows[:200]) if rows else 0
    if len(rows) < start + 2:
        raise InputError(tr("“{name}” has no rows of data. Give a table with a header and rows under it.", name=name))
    if start:
        progress.info(
            tr(
                "“{name}”: row {row} is the header; the rows above are skipped.",
                name=name,
                row=numbers[start],
            )
        )
    header, rows, numbers = rows[start], rows[start + 1 :], numbers[start + 1 :]
    rows = _evened(rows, numbers, len(header), name, sheet.ends_in_mid_row)
    while len(rows) > 2 and _is_summary(rows):
        progress.warn(tr("“{name}”: row {row} sums up the rows above and is skipped.", name=name, row=numbers.pop()))
        rows.pop()
    titles = [_GUARDED.sub("", title.strip()) for title in header]
    columns, taken = {}, set[str]()
    for index, title in enumerate(titles):
        progress.check()
        cells = list(map(itemgetter(index), rows))
        if title or any(map(str.strip, cells)):
            guarded = "'" in "".join(cells)
            columns[free_name(title or f"field_{index + 1}", taken)] = (
                [_GUARDED.sub("", cell) for cell in cells] if guarded else cells
            )
    repeated = frozenset(key for key, count in Counter(map(name_key, titles)).items() if key and count > 1)
    return Table(name, columns, numbers, untyped=frozenset(columns), repeated=repeated, separator=sheet.separator)


def _has_content(row: Row) -> bool:
    """False for blank rows, and for the fence that comes along when a table is copied from a chat."""
    text = "".join(row).strip()
    return bool(text) and not text.startswith("```")


def _header_position(rows: list[Row]) -> int:
    """The first row that has a cell above every column of the data. Titles and notes are narrower."""
    filled = [{index for index, cell in enumerate(row) if cell.strip()} for row in rows]
    data = filled[len(rows) // 2 :]
    uses = Counter(index for cells in data for index in cells)
    regular = {index for index, count in uses.items() if 2 * count > len(data)}
    # The corner of a matrix may be empty.
    needed = regular - {min(regular)} if len(regular) > 1 else regular
    position = next((position for position, cells in enumerate(filled) if needed <= cells), 0)
    if position and 2 * len(filled[position - 1] & regular) > len(regular):
        # A row with numbers in the same places as the next is data, under a header that leaves a column unnamed.
        above, this, below = (_numeric_columns(row) for row in [*rows, ()][position - 1 : position + 2])
        return position - bool(this and this >= below and not above)
    return position


def _numeric_columns(row: Row) -> set[int]:
    return {index for index, cell in enumerate(row) if not math.isnan(_number(cell))}


def _evened(rows: list[Row], numbers: list[int], width: int, name: str, ends_in_mid_row: bool) -> list[Row]:
    """Rows of the header's width. A longer row has had its cells shifted, as by an unquoted ``1,234``."""
    widths = set(map(len, rows))
    if widths == {width}:
        return rows
    for number, row in zip(numbers, rows, strict=True):
        if len(row) > width and (len(widths) > 1 or _has_content(row[width:])):
            raise InputError(
                tr(
                    "“{name}”, row {row} has {count} cells, but the header has {width}. A number or text in it "
                    "probably holds the separator, as in 1,234. Remove that, or put the cell in quotes.",
                    name=name,
                    row=number,
                    count=len(row),
                    width=width,
                )
            )
    if ends_in_mid_row and len(rows) > 3 and {len(row) for row in rows[:-1]} == {width} and len(rows[-1]) < width - 1:
        raise InputError(
            tr(
                "“{name}” ends in the middle of row {row}. Copy or save the file again.",
                name=name,
                row=numbers[-1],
            )
        )
    return [row + ("",) * (width - len(row)) for row in rows]


def _is_summary(rows: list[Row]) -> bool:
    """Whether the last row is labelled as a total or mean, and holds one."""
    if not any(_is_summary_label(cell) for cell in rows[-1]):
        return False
    data = [row for row in rows if not any(map(_is_summary_label, row))]
    for index, cell in enumerate(rows[-1]):
        if data and not math.isnan(claimed := _number(cell)):
            above = np.array([_number(row[index]) for row in data])
            total = np.nansum(above)
            if np.isclose(claimed, [total, total / max(1, np.isfinite(above).sum())], rtol=0.02).any():
                return True
    return False


def _is_summary_label(cell: str) -> bool:
    return name_key(cell).replace(" ", "").rstrip(":") in _SUMMARY_LABELS


def _number(cell: str) -> float:
    try:
        return parse_number(cell)
    except ValueError:
        return math.nan
