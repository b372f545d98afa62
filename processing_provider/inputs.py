"""A run's parameters as plain values that the science can take."""

from __future__ import annotations

import math
import re
from pathlib import Path
from typing import Any, TypeVar

from qgis.core import QgsProcessingAlgorithm, QgsProcessingContext, QgsProcessingParameters, QgsProperty

from ..algorithms.errors import InputError
from ..algorithms.io.alignment import study_grid
from ..algorithms.io.grid import Grid
from ..algorithms.io.model_file import ModelFormat
from ..algorithms.io.numbers import parse_number, plain
from ..algorithms.io.raster import Raster
from ..algorithms.io.staging import Staging
from ..algorithms.io.table import Table, cell_text
from ..algorithms.language import listing, tr
from ..algorithms.progress import Progress
from .raster_layers import crs_text, raster_of
from .table_layers import TableLayer, python_value

Model = TypeVar("Model")
_LARGEST_NUMBER = 1e18
"""Its square still fits a float32."""
_SWITCHES = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class Inputs:
    """Getters expect a value, so ask ``given`` first for an optional parameter."""

    def __init__(
        self,
        tool: QgsProcessingAlgorithm,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        progress: Progress,
        staging: Staging,
    ) -> None:
        self._tool, self._parameters, self._context = tool, parameters, context
        self._progress, self._staging = progress, staging
        self.used: dict[str, str] = {}
        """What each parameter that was read came to, for the report."""
        if unknown := [name for name in parameters if tool.parameterDefinition(name) is None]:
            progress.warn(
                tr("This tool has no parameters {names}; they are ignored. Check the spelling.", names=listing(unknown))
            )

    def given(self, name: str) -> bool:
        declared = self._tool.parameterDefinition(name) is not None
        value = python_value(self._parameters.get(name)) if declared else None
        return value is not None and not (isinstance(value, str | list | tuple) and not value)

    def label(self, name: str) -> str:
        """A parameter as messages name it, for users of the dialog and of scripts alike."""
        return f"{self._tool.parameterDefinition(name).description()} ({name})"

    def number(self, name: str) -> float:
        typed = self._parameters.get(name)
        # In place of text that it cannot read, QGIS would put the default or 0.
        if isinstance(typed, str) and typed:
            value = self.parse(name, typed)
        else:
            value = float(self._tool.parameterAsDouble(self._parameters, name, self._context))
        if not abs(value) <= _LARGEST_NUMBER:
            raise InputError(
                tr("{parameter} is {value}. Give a number of ordinary size.", parameter=self.label(name), value=value)
            )
        self.used[name] = cell_text(value)
        return value

    def integer(self, name: str) -> int:
        value = self.number(name)
        if not value.is_integer():
            raise InputError(
                tr("{parameter} is {value}. Give a whole number.", parameter=self.label(name), value=value)
            )
        return int(value)

    def optional_number(self, name: str) -> float | None:
        return self.number(name) if self.given(name) else None

    def optional_integer(self, name: str) -> int | None:
        return self.integer(name) if self.given(name) else None

    def flag(self, name: str) -> bool:
        typed = self._parameters.get(name)
        # QGIS takes any text but "false" and "0" for true.
        if isinstance(typed, str) and typed:
            value = _SWITCHES[self._one_of(name, typed.strip().lower(), list(_SWITCHES))]
        else:
            value = bool(self._tool.parameterAsBoolean(self._parameters, name, self._context))
        self.used[name] = tr("yes") if value else tr("no")
        return value

    def text(self, name: str) -> str:
        """Text or a field's name; empty if not given."""
        self.used[name] = self._tool.parameterAsString(self._parameters, name, self._context).strip()
        return self.used[name]

    def choice(self, name: str) -> str:
        # QGIS would put the default in place of a word it does not know.
        options = self._tool.parameterDefinition(name).options()
        return self._one_of(name, self.text(name) or options[0], options)

    def fields(self, name: str) -> list[str]:
        values = [str(value) for value in self._tool.parameterAsStrings(self._parameters, name, self._context)]
        self.used[name] = ", ".join(values)
        return values

    def words(self, name: str) -> list[str]:
        """A list typed with commas or semicolons, Latin or Chinese."""
        return [word.strip() for word in re.split("[,;，；、]", self._list_text(name)) if word.strip()]

    def numbers(self, name: str) -> list[float]:
        """A list of numbers. Where semicolons separate them, a comma is a decimal mark."""
        text = plain(self._list_text(name))
        words = [word for word in re.split(r"[;\s]+" if ";" in text else r"[,、\s]+", text) if word]
        if ";" not in text and any(re.match(r"0\d", word) for word in words):
            raise InputError(
                tr(
                    "{parameter} is “{value}”. Use decimal points, and no thousands separators.",
                    parameter=self.label(name),
                    value=text,
                )
            )
        return [self.parse(name, word) for word in words]

    def parse(self, name: str, text: str) -> float:
        """A number typed into a list or a matrix cell of the parameter ``name``."""
        try:
            value = parse_number(text, "" if "," in text else ".")
            if math.isnan(value):
                raise ValueError(tr("a number is needed here."))
        except ValueError as error:
            raise InputError(
                tr(
                    "{parameter} holds “{value}”: {reason}",
                    parameter=self.label(name),
                    value=text,
                    reason=error,
                )
            ) from error
        return value

    def matrix(self, name: str) -> list[list[str]]:
        """The filled rows of a matrix parameter, as text."""
        values = self._tool.parameterAsMatrix(self._parameters, name, self._context) if self.given(name) else []
        nested = [value if isinstance(value, list) else [value] for value in values]
        cells = [cell_text(python_value(cell)) for row in nested for cell in row]
        header = self._tool.parameterDefinition(name).headers()
        rows = [cells[start : start + len(header)] for start in range(0, len(cells), len(header))]
        rows = [row for row in rows if any(row)]
        for row in rows:
            if len(row) < len(header) or not all(row):
                raise InputError(
                    tr(
                        "{parameter} has the row {row}. Each row needs {columns}.",
                        parameter=self.label(name),
                        row=listing(row),
                        columns=listing(header),
                    )
                )
        self.used[name] = "; ".join(" → ".join(row) for row in rows)
        return rows

    def crs(self, name: str) -> str:
        crs = self._tool.parameterAsCrs(self._parameters, name, self._context)
        if not crs.isValid():
            raise self._unreadable(name)
        self.used[name] = crs.userFriendlyIdentifier()
        return crs_text(crs)

    def file(self, name: str) -> Path:
        path = Path(self._tool.parameterAsFile(self._parameters, name, self._context))
        if not path.is_file():
            raise self._unreadable(name)
        self._staging.protect([path])
        self.used[name] = path.name
        return path

    def model(self, model_format: ModelFormat[Model]) -> Model:
        return model_format.load(self.file("MODEL"))

    def raster(self, name: str, band: str | None = None) -> Raster:
        """A single-band raster, or the band that the parameter ``band`` chooses."""
        raster = self._raster(name, self.integer(band) if band and self.given(band) else 1)
        if band is None and len(raster.data_bands) > 1:
            raise InputError(
                tr(
                    "{parameter}: “{name}” has {count} bands, and one is needed. Save the band you mean with "
                    "the GDAL tool “Rearrange bands”.",
                    parameter=self.label(name),
                    name=raster.name,
                    count=len(raster.data_bands),
                )
            )
        return raster

    def rasters(self, name: str) -> list[Raster]:
        """Every band of every layer in a list, which may be empty."""
        value = self._parameters.get(name) if self.given(name) else []
        rasters: list[Raster] = []
        # One at a time, because QGIS leaves out of a list whatever it cannot open.
        for item in value if isinstance(value, list | tuple) else [value]:
            layers = self._tool.parameterAsLayerList(
                {name: [item] if not isinstance(item, QgsProperty) else item}, name, self._context
            )
            if not layers:
                raise self._unreadable(name, item)
            for layer in layers:
                rasters += self._bands(layer)
        self._staging.protect(file for raster in rasters for file in raster.files)
        self.used[name] = ", ".join(raster.label for raster in rasters)
        return rasters

    def grid(self, first: Raster) -> Grid:
        """The study grid if one is given, otherwise the cells of the tool's first raster."""
        return study_grid(self._raster("GRID", 1), self._progress) if self.given("GRID") else first.grid

    def grid_or_extent(self, crs: str) -> Grid:
        """The study grid, or square cells over the extent. An extent that names no CRS is in ``crs``."""
        if self.given("GRID"):
            return study_grid(self._raster("GRID", 1), self._progress)
        if not (self.given("EXTENT") and self.given("CELL_SIZE")):
            raise InputError(tr("Give a study grid (GRID), or both an extent (EXTENT) and a cell size (CELL_SIZE)."))
        box = self._tool.parameterAsExtent(self._parameters, "EXTENT", self._context)
        typed = self._parameters["EXTENT"]
        # For bare numbers QGIS would answer with the project's CRS.
        bare = (isinstance(typed, str) and re.fullmatch(r"[-+\d.,eE\s]+", typed)) or (
            not isinstance(typed, str) and not hasattr(typed, "crs")
        )
        own = "" if bare else crs_text(self._tool.parameterAsExtentCrs(self._parameters, "EXTENT", self._context))
        self.used["EXTENT"] = box.toString(3)
        bounds = box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum()
        return Grid.covering(bounds, self.number("CELL_SIZE"), own or crs)

    def table(self, name: str) -> Table:
        """A layer with its selection and filter, or a CSV or spreadsheet file."""
        progress = self._progress if name == "INPUT" else self._progress.idle
        layer = TableLayer(self._tool.parameterDefinition(name), self._parameters, self._context, progress)
        if layer.source is None and layer.path is None:
            raise self._unreadable(name)
        self._staging.protect([layer.path] if layer.path else [])
        table = layer.read(self.text("ENCODING") if self.given("ENCODING") else "")
        self.used[name] = table.name
        return table

    def band_name(self, default: str) -> str:
        return self.text("NAME") or default

    def _raster(self, name: str, band: int) -> Raster:
        layer = QgsProcessingParameters.parameterAsRasterLayer(
            self._tool.parameterDefinition(name), self._parameters, self._context
        )
        if layer is None:
            raise self._unreadable(name)
        raster = raster_of(layer, band)
        self._staging.protect(raster.files)
        self.used[name] = raster.label
        return raster

    def _bands(self, layer: Any) -> list[Raster]:
        first = raster_of(layer, 1)
        if len(first.data_bands) == 1:
            return [first]
        bands = {number: raster_of(layer, number) for number in first.data_bands}
        for number, raster in bands.items():
            raster.name = raster.description or f"{raster.name}_{number}"
        return list(bands.values())

    def _one_of(self, name: str, value: str, options: list[str]) -> str:
        if value not in options:
            raise InputError(
                tr(
                    "{parameter} is “{value}”. Choose one of {options}.",
                    parameter=self.label(name),
                    value=value,
                    options=listing(options),
                )
            )
        return value

    def _list_text(self, name: str) -> str:
        value = self._parameters.get(name)
        if isinstance(value, list | tuple):
            self.used[name] = "; ".join(map(cell_text, value))
            return self.used[name]
        return self.text(name)

    def _unreadable(self, name: str, value: object = None) -> InputError:
        return InputError(
            tr(
                "{parameter}: “{value}” cannot be opened. Check that it exists and is of the right kind.",
                parameter=self.label(name),
                value=value or self._parameters.get(name) or "",
            )
        )
