"""The synthetic county as a survey would have measured it, for the desertification and erosion studies."""

from __future__ import annotations

import numpy as np
import scipy

from ..arrays import Array
from ..io.raster import LegendEntry
from ..io.table import Table
from ..language import tr
from .landscape import CELL_KM, SHAPE, TOWNS, YEARS, Landscape, cells
from .layers import Map, county_grid, lines, numbered, points, regions

_SOIL_RANGES = {
    "organic_matter": (3, 32),
    "total_p": (0.25, 1.1),
    "available_n": (20, 170),
    "available_p": (2, 22),
    "ph": (8.9, 7.3),
}
"""From the poorest soil to the best: g/kg for the first two, mg/kg for the next two."""


def desertification_layers(land: Landscape) -> list[Map | Table]:
    grid = county_grid()
    uses = {
        1: LegendEntry(tr("cropland"), "#6fae5c"),
        2: LegendEntry(tr("rangeland"), "#e9dba8"),
        3: LegendEntry(tr("mountain"), "#a39a8c"),
        4: LegendEntry(tr("settlement"), "#c8453f"),
    }
    stations = np.array([(5.0, 6.0), (25.0, 5.0), (15.5, 10.0), (7.5, 17.0), (23.0, 17.5)])
    return [
        _soil_samples(land),
        points("stations", stations, {"station": numbered("W", 5), "rain_mm": land.rain[cells(stations)].round()}),
        lines("roads", land.roads, {"road": numbered("R", len(land.roads))}),
        _townships(land),
        Map("dem", land.elevation, grid),
        Map("land_use", land.land_use, grid, uses),
        *(
            Map(f"{band}_{year}", values, grid)
            for year in YEARS
            for band, values in zip(("red", "nir"), land.bands(year), strict=True)
        ),
    ]


def erosion_layers(land: Landscape) -> list[Map | Table]:
    """Five predictors as maps, and plots whose soil loss in t/(km²·a) follows from them with 10% noise."""
    slope = np.hypot(*np.gradient(scipy.ndimage.gaussian_filter(land.elevation, 1.5), 1000 * CELL_KM))
    density = 1.62 - 0.4 * land.fertility + 0.03 * land.noise(1.5)
    predictors = {
        "flood_rain": 0.7 * land.rain + 6 * land.noise(3),
        "runoff": 0.08 + 0.42 * np.tanh(4 * slope) + 0.12 * (1 - land.coverage[YEARS[-1]]),
        "bulk_density": density,
        "organic_matter": (4 + 24 * land.fertility) * np.exp(0.12 * land.noise(1.2)),
        "porosity": 100 * (1 - density / 2.65) + land.noise(1),
    }
    # Spread over the range of runoff, as a field study would choose its plots.
    candidates = _scattered(land, 2400)
    places = candidates[np.argsort(predictors["runoff"][cells(candidates)])[_skewed_ranks(len(candidates), 80)]]
    measured = {name: values[cells(places)].round(3) for name, values in predictors.items()}
    loss = 29 * (measured["flood_rain"] * measured["runoff"]) ** 1.3 * measured["bulk_density"]
    loss *= np.exp(-measured["organic_matter"] / 22 + land.random.normal(0, 0.1, len(places)))
    plots = points("plots", places, {"plot": numbered("P", len(places)), **measured, "soil_loss": loss.round()})
    grid = county_grid()
    return [plots, *(Map(name, values, grid) for name, values in predictors.items())]


def _soil_samples(land: Landscape) -> Table:
    places = _scattered(land, 60)
    fertility = land.fertility[cells(places)]
    columns = {
        name: np.interp(fertility + land.random.normal(0, 0.04, len(places)), (0, 1), ends).round(2)
        for name, ends in _SOIL_RANGES.items()
    }
    return points("soil_samples", places, {"sample": numbered("S", len(places)), **columns})


def _townships(land: Landscape) -> Table:
    """Each town's surroundings within a rounded, ragged county boundary."""
    across, down = (2 * axis / (CELL_KM * size) - 1 for axis, size in ((land.east, SHAPE[1]), (land.south, SHAPE[0])))
    inside = (across**4 + down**4) ** 0.25 < 0.91 + 0.035 * land.noise(3.5, octaves=3)
    nearest = np.argmin([land.distance_to(town) + 0.3 * land.noise(3, octaves=2) for town in TOWNS], axis=0)
    masks = [inside & (nearest == index) for index in range(len(TOWNS))]
    density = [round(town.people / (int(mask.sum()) * CELL_KM**2)) for town, mask in zip(TOWNS, masks, strict=True)]
    income = [town.income for town in TOWNS]
    return regions("townships", masks, {"township": numbered("T", len(TOWNS)), "people_km2": density, "income": income})


def _scattered(land: Landscape, count: int) -> Array:
    """Evenly scattered places, by the additive recurrence of the plastic number."""
    shares = (land.random.random(2) + np.arange(count)[:, None] * [0.7548777, 0.5698403]) % 1
    return np.asarray((0.08 + 0.84 * shares) * SHAPE[::-1] * CELL_KM)


def _skewed_ranks(size: int, count: int) -> Array:
    """Ranks from first to last that crowd towards the last."""
    return np.asarray((size - 1) * np.linspace(0, 1, count) ** 0.6).astype(int)
