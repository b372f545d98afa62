"""The sample study on disk: its files, and a styled project that holds each model with its inputs chosen."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsApplication,
    QgsFillSymbol,
    QgsHillshadeRenderer,
    QgsLayerTreeGroup,
    QgsLineSymbol,
    QgsMapLayer,
    QgsProject,
    QgsRasterLayer,
    QgsReferencedRectangle,
    QgsSingleSymbolRenderer,
    QgsVectorLayer,
    QgsXmlUtils,
)
from qgis.PyQt.QtGui import QPainter
from qgis.PyQt.QtXml import QDomDocument

from ..algorithms.io.table import Table
from ..algorithms.io.table_output import write_csv
from ..algorithms.language import tr
from ..algorithms.progress import Progress
from ..algorithms.sample.county import desertification_layers, erosion_layers
from ..algorithms.sample.landscape import YEARS, Landscape
from ..algorithms.sample.layers import Map
from ..algorithms.sample.waters import marine_layers, river_layers
from ..ui.colours import DISTINCT
from ..ui.styles import Measure, raster_qml, symbol
from .table_writing import write_vector_file

_PREDICTORS = ["flood_rain", "runoff", "bulk_density", "organic_matter", "porosity"]
_SOIL_COLUMNS = ("organic_matter", "total_p", "available_n", "available_p", "ph")
_SHOWN = ("soil_samples", "stations", "roads", "townships", "dem", "land_use")
_POINT_COLOURS = dict(zip(("stations", "soil_samples", "river_sites", "plots"), DISTINCT, strict=False))


def project_path(folder: str | Path) -> Path:
    return Path(folder) / "sample_study.qgs"


def sample_inputs(folder: Path) -> dict[str, dict[str, Any]]:
    """What each model takes to run on the sample study in ``folder``."""
    county, erosion, marine, river = (folder / name for name in ("county", "erosion", "marine", "river"))
    dates = list(enumerate(YEARS, 1))
    return {
        "desertificationstudy": {
            **{f"YEAR_{date}": year for date, year in dates},
            **{f"{b.upper()}_{date}": county / f"{b}_{year}.tif" for date, year in dates for b in ("red", "nir")},
            **{name.upper(): county / f"{name}.gpkg" for name in ("townships", "roads", "stations")},
            **{name.upper(): county / f"{name}.tif" for name in ("dem", "land_use")},
            **{name.upper(): name for name in _SOIL_COLUMNS},
            "TARGET_YEAR": 2024,
            "POPULATION": "people_km2",
            "INCOME": "income",
            "RAIN": "rain_mm",
            "SOIL": county / "soil_samples.gpkg",
        },
        "erosionstudy": {
            "PLOTS": erosion / "plots.gpkg",
            "FIELDS": _PREDICTORS,
            "TARGET": "soil_loss",
            "RASTERS": [erosion / f"{name}.tif" for name in _PREDICTORS],
            "TOLERANCE": 1000,
        },
        "marinestudy": {
            **{
                name.upper(): marine / f"marine_{name}.csv"
                for name in ("observations", "scheme", "questionnaire", "edges")
            },
            "LABEL": "bay",
            "TIME": "year",
        },
        "riverstudy": {"SITES": river / "river_sites.gpkg", "SCHEME": river / "river_scheme.csv", "LABEL": "site"},
    }


def write_sample(folder: Path, progress: Progress) -> None:
    land = Landscape()
    parts = {
        "river": (tr("River health (synthetic)"), river_layers),
        "erosion": (tr("Soil erosion (synthetic)"), erosion_layers),
        "marine": (tr("Marine assessment (synthetic)"), marine_layers),
        "county": (tr("Desertification (synthetic)"), desertification_layers),
    }
    project = QgsProject(None, Qgis.ProjectCapabilities())
    try:
        for index, (name, (title, items)) in enumerate(parts.items()):
            (folder / name).mkdir()
            group = project.layerTreeRoot().addGroup(title)
            group.setExpanded(name == "county")
            for item in items(land):
                _add(project, group, _written(item, folder / name, progress.idle))
            progress.set((index + 1) / len(parts))
        _save(project, folder)
    finally:
        project.clear()  # Windows moves no file that is open.
    note = tr(
        "This is the sample study of EcoGauge. All its data is synthetic: it describes no real place or person, and "
        "its schemes are not any standard's. Open {project} in QGIS, and run a model under “Project models” in the "
        "Processing Toolbox.",
        project=project_path(folder).name,
    )
    (folder / "SYNTHETIC.txt").write_text(note + "\n", encoding="utf-8")


def _written(item: Map | Table, folder: Path, progress: Progress) -> QgsMapLayer:
    if isinstance(item, Map):
        path = folder / f"{item.name}.tif"
        path.with_suffix(".qml").write_text(raster_qml(item.write(path, progress), Measure()), encoding="utf-8")
        return QgsRasterLayer(str(path), item.name)
    path = folder / f"{item.name}.{'gpkg' if item.shapes else 'csv'}"
    (write_vector_file if item.shapes else write_csv)(item, path, progress)
    return QgsVectorLayer(str(path), item.name, "ogr")


def _add(project: QgsProject, group: QgsLayerTreeGroup, layer: QgsMapLayer) -> None:
    name = layer.name()
    if name == "dem":
        layer.setRenderer(QgsHillshadeRenderer(layer.dataProvider(), 1, 315, 30))
        layer.setOpacity(0.55)
        layer.setBlendMode(QPainter.CompositionMode.CompositionMode_Multiply)
    elif name == "townships":
        outline = QgsFillSymbol.createSimple({"style": "no", "outline_color": "#44403c", "outline_width": "0.3"})
        layer.setRenderer(QgsSingleSymbolRenderer(outline))
    elif name == "roads":
        layer.setRenderer(QgsSingleSymbolRenderer(QgsLineSymbol.createSimple({"color": "#8a3324", "width": "0.6"})))
    elif name in _POINT_COLOURS:
        layer.setRenderer(QgsSingleSymbolRenderer(symbol(Qgis.GeometryType.Point, _POINT_COLOURS[name])))
    node = group.addLayer(project.addMapLayer(layer, False))
    node.setItemVisibilityChecked(name in _SHOWN)
    node.setExpanded(False)


def _save(project: QgsProject, folder: Path) -> None:
    county = project.mapLayersByName("dem")[0]
    project.setTitle(tr("EcoGauge sample study (synthetic data)"))
    project.setCrs(county.crs())
    project.viewSettings().setDefaultViewExtent(QgsReferencedRectangle(county.extent(), county.crs()))
    project.writeProject.connect(lambda document: _add_models(project, document))
    if not project.write(str(project_path(folder))):
        raise OSError(project.error())


def _add_models(project: QgsProject, document: QDomDocument) -> None:
    """Store the models as Processing does for its “Project models”, with the sample's layers as defaults."""

    def default(value: Any) -> Any:
        if isinstance(value, list):
            return [default(item) for item in value]
        return project.mapLayersByName(value.stem)[0].id() if isinstance(value, Path) else value

    models = document.documentElement().appendChild(document.createElement("projectModels"))
    for name, inputs in sample_inputs(Path()).items():
        model = QgsApplication.processingRegistry().createAlgorithmById(f"ecogauge:{name}")
        model.setName(tr("{study} (sample)", study=model.displayName()))
        model.setGroup("")
        for parameter, value in inputs.items():
            model.parameterDefinition(parameter).setDefaultValue(default(value))
        models.appendChild(QgsXmlUtils.writeVariant(model.toVariant(), document))
