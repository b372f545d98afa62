"""A valid job for every tool, on synthetic inputs of any size, for checks and timings that span the toolbox."""

from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from landscapes import landscape, smooth_field
from qgis_setup import run_tool
from support import ORIGIN, box, read_csv, write_csv, write_layer, write_raster

TOOLS = (
    *("studygrid", "tabletemplate", "vegetationcoverage", "graderaster", "soilfertility", "idw", "kriging"),
    *("distance", "slope", "rivers", "normalize", "forecast", "changeanalysis", "trainannca", "simulate"),
    *("calibrate", "validate", "trainerosion", "predicterosion", "predicterosiontable", "ahpweights"),
    *("indicatorweights", "compositeindex", "gradeindicators", "buildnetwork", "assessnetwork", "mapnetwork"),
    *("sensitivity", "importnetwork", "exportnetwork", "trainhealth", "assesshealth"),
)
INDICATORS = ("a", "b", "c", "d", "e")
_ENDINGS = {"rasterDestination": "tif", "sink": "csv", "REPORT": "html", "MODEL": "json", "OUTPUT": "net"}


def destinations(tool, folder):
    """A file in ``folder`` for each of a tool's destinations, the required one first."""
    from qgis.core import QgsApplication

    definitions = (
        QgsApplication.processingRegistry().algorithmById(f"ecogauge:{tool}").destinationParameterDefinitions()
    )
    endings = {item.name(): _ENDINGS.get(item.type()) or _ENDINGS[item.name()] for item in definitions}
    endings |= {"OUTPUT": "gpkg"} if tool == "rivers" else {}
    return {name: Path(folder) / f"{name.lower()}.{ending}" for name, ending in endings.items()}


class Jobs:
    """``inputs(tool)`` writes what the tool needs, once: rasters of ``shape`` and tables of ``rows`` rows."""

    def __init__(self, folder, shape, rows):
        self.folder, self.shape, self.rows = Path(folder), shape, rows
        self.folder.mkdir(exist_ok=True)

    def inputs(self, tool):
        return getattr(self, tool)()

    def studygrid(self):
        return {"INPUT": write_layer(self._new("area.gpkg"), [(box(0, 0, *self.shape), {})]), "CELL_SIZE": 30}

    def tabletemplate(self):
        return {"KIND": "questionnaire", "SCHEME": self.scheme}

    def vegetationcoverage(self):
        return {"RED": self.rasters[0], "NIR": self.rasters[1]}

    def graderaster(self):
        return {"INPUT": self.rasters[0], "PRESET": "custom", "BREAKS": "4, 5, 6"}

    def soilfertility(self):
        return {"INPUT": self.table, "ORGANIC_MATTER": "a", "AVAILABLE_P": "b", "PH": "c"}

    def idw(self):
        return {"INPUT": self.samples, "FIELD": "value", "GRID": self.rasters[0]}

    kriging = idw

    def distance(self):
        ends = self._places(40).reshape(20, 4)
        lines = [("LINESTRING({} {},{} {})".format(*pair), {}) for pair in ends]
        return {"INPUT": write_layer(self._new("roads.gpkg"), lines), "GRID": self.rasters[0]}

    def slope(self):
        return {"INPUT": self.dem}

    normalize = slope

    def rivers(self):
        return {"INPUT": self.dem, "MIN_AREA": 0.1}

    def forecast(self):
        return dict(self.study)

    def changeanalysis(self):
        return {name: value for name, value in self.study.items() if name not in ("FACTORS", "OBSERVED")}

    def trainannca(self):
        return {name: value for name, value in self.study.items() if name not in ("TARGET_YEAR", "OBSERVED")}

    def simulate(self):
        start = {"INITIAL": self.study["LATER"], "PREVIOUS": self.study["EARLIER"], "FACTORS": self.study["FACTORS"]}
        return start | {"START_YEAR": 2010, "END_YEAR": 2020, "MODEL": self._model("trainannca")}

    def calibrate(self):
        return self.simulate() | {"OBSERVED": self.study["OBSERVED"], "THRESHOLDS": "0.8", "ALPHAS": "1", "STEPS": 2}

    def validate(self):
        return {"INITIAL": self.study["EARLIER"], "OBSERVED": self.study["OBSERVED"], "SIMULATED": self.study["LATER"]}

    def trainerosion(self):
        return {"INPUT": self.plots, "FIELDS": list(INDICATORS), "TARGET": "loss"}

    def predicterosion(self):
        return {"MODEL": self._model("trainerosion"), "RASTERS": self.rasters}

    def predicterosiontable(self):
        return {"MODEL": self._model("trainerosion"), "INPUT": self.table}

    def ahpweights(self):
        template = run_tool("tabletemplate", **self.tabletemplate(), OUTPUT=self._new("template.csv"))["OUTPUT"]
        pairs = [name for name in read_csv(template)[0] if " vs " in name]
        answers = np.random.default_rng(0).choice(["1/2", "1", "2", "3"], (max(3, self.rows // 1000), len(pairs)))
        return {"INPUT": write_csv(self._new("answers.csv"), [pairs, *answers]), "SCHEME": self.scheme}

    def compositeindex(self):
        return {"INPUT": self.table, "SCHEME": self.scheme}

    indicatorweights = gradeindicators = buildnetwork = compositeindex

    def assessnetwork(self):
        return {"MODEL": self._model("buildnetwork"), "INPUT": self.table}

    def mapnetwork(self):
        return {"MODEL": self._model("buildnetwork"), "RASTERS": self.rasters}

    def sensitivity(self):
        return {"MODEL": self._model("buildnetwork")}

    exportnetwork = sensitivity

    def importnetwork(self):
        return {"INPUT": run_tool("exportnetwork", **self.exportnetwork(), OUTPUT=self._new("network.net"))["OUTPUT"]}

    def trainhealth(self):
        return {"SCHEME": self.scheme, "SAMPLES": 1000, "EPOCHS": 20}

    def assesshealth(self):
        return {"MODEL": self._model("trainhealth"), "INPUT": self.table}

    @cached_property
    def rasters(self):
        return [
            write_raster(self._new(f"{name}.tif"), 5 + smooth_field(self.shape, 32, seed).clip(-3, 3), nodata=-9999)
            for seed, name in enumerate(INDICATORS)
        ]

    @cached_property
    def dem(self):
        heights = 1000 + 200 * smooth_field(self.shape, 256, 0) + 10 * smooth_field(self.shape, 16, 1)
        return write_raster(self._new("dem.tif"), heights, nodata=-9999)

    @cached_property
    def study(self):
        return landscape(self.shape, classes=4, factors=3).write(self.folder)

    @cached_property
    def table(self):
        self._observations(self.rows).to_csv(self._new("table.csv"), index=False)
        return str(self.folder / "table.csv")

    @cached_property
    def plots(self):
        plots = self._observations(25)
        plots.assign(loss=plots.a**2 * plots.b).to_csv(self._new("plots.csv"), index=False)
        return str(self.folder / "plots.csv")

    @cached_property
    def scheme(self):
        rows = [[name, "water" if name < "c" else "life", "≥6", "≥4", ""] for name in INDICATORS]
        return write_csv(self._new("scheme.csv"), [["indicator", "criterion", "good", "fair", "poor"], *rows])

    @cached_property
    def samples(self):
        points = [(f"POINT({x} {y})", {"value": float(np.sin(x / 900) + np.cos(y / 700))}) for x, y in self._places(36)]
        return write_layer(self._new("samples.gpkg"), points)

    def _observations(self, rows):
        return pd.DataFrame(np.random.default_rng(rows).uniform(2, 8, (rows, 5)).round(2), columns=INDICATORS)

    def _places(self, count):
        return ORIGIN + np.random.default_rng(0).random((count, 2)) * (30 * self.shape[1], -30 * self.shape[0])

    def _model(self, tool):
        path = self.folder / f"{tool}.json"
        return str(path) if path.exists() else run_tool(tool, **self.inputs(tool), MODEL=path)["MODEL"]

    def _new(self, name):
        (self.folder / name).unlink(missing_ok=True)
        return self.folder / name
