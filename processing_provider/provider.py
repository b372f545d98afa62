"""The provider, which finds every tool in the group folders."""

from __future__ import annotations

import importlib
import pkgutil
from collections.abc import Iterator

from qgis.core import QgsApplication, QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from ..algorithms.io.raster_output import DRIVERS
from ..algorithms.libraries import library_folder, use_folder
from .tool import ICONS, VERSION, Tool

GROUPS = ("getting_started", "factors", "desertification", "erosion", "assessment")


class EcoGaugeProvider(QgsProcessingProvider):
    def id(self) -> str:
        return "ecogauge"

    def name(self) -> str:
        return "EcoGauge"

    def versionInfo(self) -> str:
        return VERSION

    def icon(self) -> QIcon:
        return QIcon(self.svgIconPath())

    def svgIconPath(self) -> str:
        return str(ICONS / "ecogauge.svg")

    def supportedOutputRasterLayerExtensions(self) -> list[str]:
        return list(DRIVERS)

    def loadAlgorithms(self) -> None:
        use_folder(library_folder(QgsApplication.qgisSettingsDirPath()))
        for tool in tool_classes():
            self.addAlgorithm(tool())


def tool_classes() -> Iterator[type[Tool]]:
    for group in GROUPS:
        package = importlib.import_module(f".{group}", __package__)
        for found in pkgutil.iter_modules(package.__path__):
            module = importlib.import_module(f".{found.name}", package.__name__)
            for value in vars(module).values():
                if isinstance(value, type) and issubclass(value, Tool) and value.__module__ == module.__name__:
                    yield value
