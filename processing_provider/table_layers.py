"""QGIS vector layers as tables.

QGIS misreads many CSV and spreadsheet files without an error, so their cells come from our own reader,
and QGIS says only which rows are chosen and where they are on the map.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsFeatureRequest,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingParameterDefinition,
    QgsProcessingParameters,
    QgsProviderRegistry,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QDate, QDateTime, QTime, QVariant

from ..algorithms.errors import InputError
from ..algorithms.io.table import Shapes, Table
from ..algorithms.io.table_file import TEXT_SUFFIXES, WORKBOOK_SUFFIXES, read_sheet, table_in
from ..algorithms.language import tr
from ..algorithms.progress import Progress
from .raster_layers import crs_text

_FROM_QT = {QDate: QDate.toPyDate, QDateTime: QDateTime.toPyDateTime, QTime: QTime.toPyTime}
_QT_TYPES = {QVariant, *_FROM_QT}


def python_value(value: Any) -> Any:
    """None for NULL, and Python's dates for Qt's."""
    if type(value) not in _QT_TYPES:
        return value
    if value.isNull():
        return None
    return value.value() if isinstance(value, QVariant) else _FROM_QT[type(value)](value)


class TableLayer:
    """The layer or file that a table parameter names."""

    def __init__(
        self,
        definition: QgsProcessingParameterDefinition,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        progress: Progress,
    ) -> None:
        self._progress = progress
        self._value = value = parameters.get(definition.name())
        self.source = QgsProcessingParameters.parameterAsSource(definition, parameters, context)
        whole = value.source if isinstance(value, QgsProcessingFeatureSourceDefinition) else value
        self._layer = QgsProcessingParameters.parameterAsVectorLayer(definition, {definition.name(): whole}, context)
        provider, uri = (self._layer.providerType(), self._layer.source()) if self._layer else ("ogr", str(whole))
        self._is_ogr = provider == "ogr"
        self._uri = QgsProviderRegistry.instance().decodeUri(provider, uri)
        path = Path(self._uri.get("path") or "")
        self.path = path if path.is_file() else None

    def read(self, encoding: str) -> Table:
        if self.path and self._is_sheet(self.path):
            table = self._read_file(self.path, encoding)
        elif self.source is None:
            raise InputError(tr("“{name}” is not a table or vector layer. Give CSV, xlsx or a layer.", name=self.path))
        else:
            with self._decoded(encoding):
                table = self._read_features()
            _refuse_garbled(table)
        if not len(table):
            raise InputError(tr("“{name}” has no rows. Check its selection and filter.", name=table.name))
        return table

    def _is_sheet(self, path: Path) -> bool:
        """Whether the file holds all that the layer shows: no unsaved edits, joins or virtual fields."""
        layer = self._layer
        altered = layer is not None and (
            layer.isModified() or len(layer.fields()) != len(layer.dataProvider().fields())
        )
        return self._is_ogr and path.suffix.lower() in TEXT_SUFFIXES + WORKBOOK_SUFFIXES and not altered

    def _is_restricted(self) -> bool:
        value = self._value
        by_dialog = isinstance(value, QgsProcessingFeatureSourceDefinition) and (
            value.selectedFeaturesOnly or value.featureLimit >= 0 or value.filterExpression
        )
        return self.source is not None and bool(by_dialog or self._layer.subsetString())

    def _read_file(self, path: Path, encoding: str) -> Table:
        sheet = read_sheet(path, self._progress, sheet=self._uri.get("layerName") or "", encoding=encoding)
        table = table_in(sheet, path.name, self._progress)
        if not self._is_restricted() and not (self._layer and self._layer.isSpatial()):
            return table
        # QGIS may take other rows for the header, but both readers end on the same row.
        records = [number for number, row in enumerate(sheet.rows, 1) if row]
        ids = self._unfiltered_ids()
        if not len(table) <= len(ids) <= len(records):
            raise InputError(
                tr(
                    "QGIS shows other rows of “{name}” than the file holds, so its selection or filter cannot "
                    "be trusted. Use the whole file, or save it as CSV UTF-8 with the header in row 1.",
                    name=path.name,
                )
            )
        position = {number: index for index, number in enumerate(table.rows)}
        index_of = {id_: position[row] for id_, row in zip(ids[::-1], records[::-1], strict=False) if row in position}
        chosen = {index_of[feature.id()]: _wkb(feature) for feature in self._features() if feature.id() in index_of}
        indices = sorted(chosen)
        return replace(table.take(indices), shapes=self._shapes([chosen[index] for index in indices]))

    def _unfiltered_ids(self) -> list[int]:
        uri = QgsProviderRegistry.instance().encodeUri("ogr", {**self._uri, "subset": ""})
        return sorted(QgsVectorLayer(uri, "", "ogr", QgsVectorLayer.LayerOptions(False)).allFeatureIds())

    def _read_features(self) -> Table:
        ids, rows, wkb = [], [], []
        for feature in self._features():
            ids.append(feature.id())
            rows.append(tuple(feature.attributes()))
            wkb.append(_wkb(feature))
        fields = {field.name(): field for field in self.source.fields()}
        columns = {}
        for index, name in enumerate(fields):
            self._progress.check()
            cells = [row[index] for row in rows]
            columns[name] = cells if _QT_TYPES.isdisjoint(map(type, cells)) else list(map(python_value, cells))
        table = Table(self.source.sourceName(), columns, shapes=self._shapes(wkb), fields=fields)
        # A selection arrives in no fixed order.
        return (
            table if ids == sorted(ids) else replace(table.take(sorted(range(len(ids)), key=ids.__getitem__)), rows=())
        )

    def _features(self) -> Iterator[Any]:
        # An invalid polygon can still be burnt, sampled and passed through.
        unchecked = Qgis.ProcessingFeatureSourceFlag.SkipGeometryValidityChecks
        for count, feature in enumerate(self.source.getFeatures(QgsFeatureRequest(), unchecked)):
            if not count % 2000:
                self._progress.check()
            yield feature

    def _shapes(self, wkb: list[bytes | None]) -> Shapes | None:
        kind = self.source.wkbType()
        return None if kind == Qgis.WkbType.NoGeometry else Shapes(wkb, int(kind), crs_text(self.source.sourceCrs()))

    @contextmanager
    def _decoded(self, encoding: str) -> Iterator[None]:
        """Read a shapefile in the given encoding, and leave the user's layer as it was."""
        if not (encoding and self.path and self.path.suffix.lower() in (".shp", ".dbf")):
            yield
            return
        before = self._layer.dataProvider().encoding()
        self._layer.setProviderEncoding(encoding)
        try:
            yield
        finally:
            self._layer.setProviderEncoding(before)


def _wkb(feature: Any) -> bytes | None:
    geometry = feature.geometry()
    return None if geometry.isEmpty() else geometry.asWkb().data()


def _refuse_garbled(table: Table) -> None:
    for name, cells in table.columns.items():
        if "\ufffd" in name or any("\ufffd" in cell for cell in cells if isinstance(cell, str)):
            raise InputError(
                tr(
                    "The text of “{table}” is garbled in column “{name}”. Set the layer's encoding in its "
                    "properties, or set ENCODING, for example to GB18030.",
                    table=table.name,
                    name=name,
                )
            )
