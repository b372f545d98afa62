"""The raw rows of CSV and spreadsheet files, before anything is known about their header."""

from __future__ import annotations

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from osgeo import gdal, ogr

from ..errors import InputError
from ..language import listing, tr
from ..progress import Progress
from .gdal_calls import cannot_read, gdal_calls

_SEPARATORS = "\t;,|，"
_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
_UNCALCULATED = re.compile(rb'<c r="([A-Z]+\d+)"(?![^>]*t="str")[^>]*><f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>')
_AS_TEXT = {"HEADERS": "DISABLE", "FIELD_TYPES": "STRING"}
Row = tuple[str, ...]


class Sheet(NamedTuple):
    rows: list[Row]
    """Every record, blank ones too, so that a row's position is its number in a spreadsheet program."""
    separator: str = ""
    ends_in_mid_row: bool = False


def read_text_sheet(path: Path, encoding: str, progress: Progress) -> Sheet:
    text = decode(path, encoding)
    separator = max(_SEPARATORS, key=lambda candidate: _regularity(text, candidate))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        rows = list(_watched(map(tuple, reader), progress))
    except csv.Error as error:
        raise InputError(
            tr(
                "“{name}”, line {line}: a quotation mark is not closed or is out of place ({error}). Correct "
                "it, or save the file again from a spreadsheet program.",
                name=path.name,
                line=reader.line_num,
                error=error,
            )
        ) from error
    return Sheet(rows, separator, not text.endswith(("\n", "\r")))


def decode(path: Path, encoding: str = "") -> str:
    """A text file's content, in the given encoding or one that spreadsheets in China and Europe save."""
    from charset_normalizer import from_bytes  # Slow to import, and most tools read no text.

    content = path.read_bytes()
    try:
        if encoding:
            return content.decode(encoding).removeprefix("\ufeff")
        best = from_bytes(content, threshold=9, cp_isolation=_ENCODINGS).best()
        if best is None:
            raise UnicodeError(", ".join(_ENCODINGS))
        return str(best)
    except (UnicodeError, LookupError) as error:
        raise InputError(
            tr(
                "“{name}” cannot be read as text ({error}). Set ENCODING to the file's encoding, such as "
                "GB18030 or UTF-8, or save it as CSV UTF-8.",
                name=path.name,
                error=error,
            )
        ) from error


def read_workbook_sheet(path: Path, sheet: str, progress: Progress) -> Sheet:
    """A named sheet, or the workbook's only sheet that holds a table. Dates come as ``2027/01/03``."""
    options = {f"OGR_{kind}_{key}": value for kind in ("XLSX", "ODS", "XLS") for key, value in _AS_TEXT.items()}
    with gdal_calls(cannot_read(path.name)), gdal.config_options(options):
        workbook = gdal.OpenEx(str(path), gdal.OF_VECTOR)
        layers = [workbook.GetLayer(index) for index in range(workbook.GetLayerCount())]
        layer = _choose_sheet(path, layers, sheet, progress)
        columns = range(layer.GetLayerDefn().GetFieldCount())
        rows = list(_watched((tuple(map(row.GetFieldAsString, columns)) for row in layer), progress))
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        _refuse_uncalculated_formulas(path)
    return Sheet(rows)


def _choose_sheet(path: Path, layers: list[ogr.Layer], sheet: str, progress: Progress) -> ogr.Layer:
    named = [layer for layer in layers if layer.GetName() == sheet]
    filled = [layer for layer in layers if layer.GetFeatureCount() > 1]
    # A sheet with a single column beside a wider one holds notes.
    tables = named or [layer for layer in filled if layer.GetLayerDefn().GetFieldCount() > 1] or filled
    if len(tables) != 1 or (sheet and not named):
        raise InputError(
            tr(
                "“{name}” has {count} sheets with a table (its sheets are {sheets}). Add the sheet you mean to "
                "QGIS as a layer, or put |layername=SHEET after the path.",
                name=path.name,
                count=len(tables),
                sheets=listing(layer.GetName() for layer in layers),
            )
        )
    if len(layers) > 1:
        progress.info(tr("“{name}”: the sheet “{sheet}” is read.", name=path.name, sheet=tables[0].GetName()))
    return tables[0]


def _refuse_uncalculated_formulas(path: Path) -> None:
    """Scripts save formulas without their values, and GDAL reads those cells as empty."""
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            content = archive.read(name) if name.startswith("xl/worksheets/") else b""
            if b"<f" in content and (match := _UNCALCULATED.search(content)):
                raise InputError(
                    tr(
                        "“{name}”, cell {cell} holds a formula that was never calculated. Open the file in a "
                        "spreadsheet program and save it again.",
                        name=path.name,
                        cell=match[1].decode(),
                    )
                )


def _regularity(text: str, separator: str) -> int:
    """How many of the first rows a separator splits into the same number of cells."""
    lines = text[:100_000].splitlines()
    widths = Counter(len(row) for row in islice(csv.reader(lines, delimiter=separator), 200) if len(row) > 1)
    return max(widths.values(), default=0) if widths.total() > 1 or len(lines) < 2 else 0


def _watched(rows: Iterable[Row], progress: Progress) -> Iterator[Row]:
    rows = iter(rows)
    while batch := list(islice(rows, 5000)):
        progress.check()
        yield from batch
