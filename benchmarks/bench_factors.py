"""Coverage, slope, distance and rivers beside their peers, on synthetic rasters.

SIZES picks the sizes, from small, county and large (ten counties); the first two are the default. JOBS picks jobs.
Peers get the easier task: gdal_proximity starts from features that are already a raster, the raster calculator
is told the two percentiles, and r.watershed works inside GRASS's own database and draws no lines.
"""

import os
import shutil
import subprocess
from functools import partial

import numpy as np
import scipy.ndimage
from osgeo import gdal

from harness import SHAPE, qgis_setup, seconds, show, smooth_field, tool_megabytes, tool_seconds
from support import ORIGIN, box, read_raster, write_layer, write_raster

SIZES = {"small": (500, 400), "county": SHAPE, "large": (8490, 6676)}
CELL = 60.0
MIN_AREA = 10


def terrain(shape, seed=1):
    """Hills of several sizes on a tilt, with many closed depressions."""
    hills = sum(height * smooth_field(shape, scale, seed + scale) for scale, height in ((400, 200), (60, 40), (8, 4)))
    return (1500 + hills + 0.2 * np.arange(shape[0], dtype=np.float32)[:, None]).astype(np.float32)


def roads(path, shape, count, vertices):
    """Winding lines with a vertex every five cells."""
    random, lines = np.random.default_rng(2), []
    for _ in range(count):
        heading = random.uniform(0, 7) + np.cumsum(random.normal(0, 0.15, vertices))
        start = ORIGIN + random.random(2) * (shape[1], -shape[0]) * CELL
        points = start + 5 * CELL * np.cumsum([np.cos(heading), np.sin(heading)], axis=1).T
        lines.append(("LINESTRING(" + ",".join(f"{x} {y}" for x, y in points) + ")", {"kind": 1}))
    return write_layer(path, lines)


def burnt(lines, template, path):
    with (
        gdal.Open(template) as source,
        gdal.GetDriverByName("GTiff").Create(str(path), source.RasterXSize, source.RasterYSize) as target,
    ):
        target.SetGeoTransform(source.GetGeoTransform())
        target.SetProjection(source.GetProjection())
        gdal.Rasterize(target, str(lines), burnValues=[1])
    return str(path)


def proximity(features, output):
    with (
        gdal.Open(features) as source,
        gdal.GetDriverByName("GTiff").Create(
            str(output), source.RasterXSize, source.RasterYSize, 1, gdal.GDT_Float32
        ) as target,
    ):
        target.SetGeoTransform(source.GetGeoTransform())
        gdal.ComputeProximity(source.GetRasterBand(1), target.GetRasterBand(1), ["DISTUNITS=GEO"])


def calculator(expression, output, **paths):
    from qgis.analysis import QgsRasterCalculator, QgsRasterCalculatorEntry
    from qgis.core import QgsCoordinateTransformContext, QgsRasterLayer

    layers, entries = [QgsRasterLayer(path, name) for name, path in paths.items()], []
    for layer in layers:
        entries.append(QgsRasterCalculatorEntry())
        entries[-1].ref, entries[-1].raster, entries[-1].bandNumber = f"{layer.name()}@1", layer, 1
    grid = layer.extent(), layer.crs(), layer.width(), layer.height()
    job = QgsRasterCalculator(expression, str(output), "GTiff", *grid, entries, QgsCoordinateTransformContext())
    assert not job.processCalculation()


def watershed(dem, folder, cells):
    """Seconds of r.watershed alone with single flow directions, and its river cells. None if GRASS is missing."""
    if not shutil.which("grass"):
        return None, None
    script = (
        f"r.in.gdal -o '{dem}' output=dem; g.region raster=dem; TIMEFORMAT=%R; "
        f"{{ time r.watershed -s -a elevation=dem accumulation=area --quiet; }} 2> '{folder}/seconds'; "
        f"r.out.gdal -f -c --overwrite area output='{folder}/grass.tif' type=Float32"
    )
    # GRASS has its own Python, GDAL and PROJ.
    clean = {"PATH": os.defpath, "HOME": str(folder), "LC_ALL": "C.UTF-8"}
    command = [shutil.which("grass"), "--tmp-location", str(dem), "--exec", "bash", "-c", script]
    subprocess.run(command, env=clean, capture_output=True, check=True)
    return float((folder / "seconds").read_text().split()[-1]), read_raster(folder / "grass.tif") >= cells


def agreement(ours, theirs):
    """The share of our river cells within one cell of theirs, and the reverse."""
    near = partial(scipy.ndimage.binary_dilation, structure=np.ones((3, 3)))
    return float(near(theirs)[ours].mean()), float(near(ours)[theirs].mean())


def jobs(folder, shape):
    """Each job's name, tool, parameters, peer and a function that times the peer."""
    raster, output, peer = partial(write_raster, cell=CELL), folder / "ours.tif", folder / "peer.tif"
    heights, green = terrain(shape), smooth_field(shape, 40, 3).clip(-3, 3)
    dem = raster(folder / "dem.tif", heights, nodata=-9999)
    red = raster(folder / "red.tif", (11000 - 900 * green).astype(np.uint16), nodata=0)
    nir = raster(folder / "nir.tif", (16000 + 1500 * green).astype(np.uint16), nodata=0)
    cover = raster(folder / "cover.tif", (green + 3) / 6)
    area = write_layer(folder / "area.gpkg", [(box(0, 0, *shape, CELL), {"kind": 1})])
    grid = qgis_setup.run_tool("studygrid", INPUT=area, CELL_SIZE=CELL, OUTPUT=folder / "grid.tif")["OUTPUT"]

    def calculated(expression, **paths):
        return "raster calculator", lambda: seconds(lambda: calculator(expression, peer, **paths))

    fraction = 'min(max((("nir@1" - "red@1") / ("nir@1" + "red@1") - 0.1) / 0.2, 0), 1)'
    yield "coverage", "vegetationcoverage", {"RED": red, "NIR": nir}, *calculated(fraction, red=red, nir=nir)
    yield "normalize", "normalize", {"INPUT": dem}, *calculated('("dem@1" - 900) / 1700', dem=dem)
    graded = '1 + ("c@1" < 0.6) + ("c@1" < 0.4) + ("c@1" < 0.267)'
    yield "grades", "graderaster", {"INPUT": cover, "AREAS": folder / "areas.csv"}, *calculated(graded, c=cover)
    burn = partial(gdal.Rasterize, str(peer), area, burnValues=[1], xRes=CELL, yRes=CELL, outputType=gdal.GDT_Byte)
    yield "study grid", "studygrid", {"INPUT": area, "CELL_SIZE": CELL}, "gdal_rasterize", lambda: seconds(burn)
    yield (
        "slope",
        "slope",
        {"INPUT": dem},
        "gdaldem",
        lambda: seconds(lambda: gdal.DEMProcessing(str(peer), dem, "slope")),
    )
    for count, vertices in ((20, 100), (300, 50), (2000, 50)):
        count = max(1, round(count * heights.size / np.prod(SHAPE)))
        lines = roads(folder / f"roads{count}.gpkg", shape, count, vertices)
        work = partial(proximity, burnt(lines, dem, folder / "roads.tif"), peer)
        name = f"distance, {count * vertices:,} vertices"
        yield name, "distance", {"INPUT": lines, "GRID": grid}, "gdal_proximity", partial(seconds, work)
    noise = np.random.default_rng(4).normal(0, 2, shape)
    rough = raster(folder / "rough.tif", np.round(heights + noise).astype(np.int16), nodata=-9999)
    for name, path in (("rivers", dem), ("rivers, noisy whole metres", rough)):
        parameters = {"INPUT": path, "MIN_AREA": MIN_AREA, "OUTPUT": folder / "ours.gpkg", "ACCUMULATION": output}
        yield name, "rivers", parameters, "r.watershed", lambda path=path: watershed(path, folder, 1)[0]


def compare_rivers(folder):
    """Agreement with GRASS on the real DEMs that are at hand, for catchments of 500 cells."""
    rows = []
    for name in ("swellendam/dem_utm", "zion/dem_4326", "bencat/factor_dem", "plum/factor_elevation"):
        dem, areas = qgis_setup.SHARED_DATA / f"{name}.tif", folder / "areas.tif"
        if dem.exists() and shutil.which("grass"):
            if name.startswith("swellendam"):  # GRASS must be told of the collar of zeros.
                gdal.Translate(str(folder / "dem.tif"), str(dem), noData=0)
                dem = folder / "dem.tif"
            qgis_setup.run_tool("rivers", INPUT=dem, MIN_AREA=0.1, OUTPUT="TEMPORARY_OUTPUT", ACCUMULATION=areas)
            ours = read_raster(areas)
            rows.append([name, *agreement(ours >= 499.5 * np.nanmin(ours), watershed(dem, folder, 500)[1])])
    show("River cells within one cell of the other's", ["DEM", "Ours near GRASS's", "GRASS's near ours"], rows)


def main(folder):
    wanted = tuple(os.environ.get("JOBS", "").split(","))
    for size in os.environ.get("SIZES", "small,county").split(","):
        rows, (height, width) = [], SIZES[size]
        (folder / size).mkdir()
        for name, tool, parameters, peer, time_peer in jobs(folder / size, SIZES[size]):
            if name.startswith(wanted):
                parameters = {"OUTPUT": folder / size / "ours.tif", **parameters}
                ours = tool_seconds(tool, 1 if size == "large" else 3, **parameters)
                theirs = None if size == "large" else time_peer()
                memory = "–" if size == "small" else "{} ({})".format(*tool_megabytes(tool, **parameters))
                rows.append([name, ours, peer, *([theirs, theirs / ours] if theirs else ["not run", "–"]), memory])
        header = ["Job", "Seconds", "Peer", "Peer's seconds", "Times faster", "MB above idle (in all)"]
        show(f"Factor layers, {height} × {width} cells", header, rows)
    if "agreement".startswith(wanted):
        compare_rivers(folder)
