"""Every form in which people bring a raster gives the plain GeoTIFF's result, through a real tool."""

import numpy as np
import pytest
from osgeo import gdal

from support import ORIGIN, UTM, read_raster, write_raster

LEFT, TOP = ORIGIN
VALUES = np.arange(20, dtype=np.float32).reshape(4, 5) + 1
GAP = VALUES == 8
EXPECTED = np.where(GAP, np.nan, (VALUES - 1) / 19)


def plain(folder, fill=-9999, name="plain.tif", **settings):
    return write_raster(folder / name, np.where(GAP, np.float32(fill), VALUES), **{"nodata": fill, **settings})


def translated(name, **options):
    def write(folder):
        gdal.Translate(str(folder / name), plain(folder), **options).Close()
        return str(folder / name)

    return write


def netcdf_subdataset(folder):
    both = write_raster(folder / "both.tif", [VALUES * 0, np.where(GAP, np.float32(-9), VALUES)], nodata=-9)
    gdal.Translate(str(folder / "two.nc"), both, format="netCDF").Close()
    return f'NETCDF:"{folder / "two.nc"}":Band2'


def geopackage_subdataset(folder):
    for table, source in (("other", write_raster(folder / "other.tif", VALUES**2)), ("wanted", plain(folder))):
        options = [f"RASTER_TABLE={table}", "APPEND_SUBDATASET=YES"]
        gdal.Translate(str(folder / "two.gpkg"), source, format="GPKG", creationOptions=options).Close()
    return f"GPKG:{folder / 'two.gpkg'}:wanted"


def mask_band(folder):
    path = plain(folder, 500, nodata=None)
    with gdal.Open(path, gdal.GA_Update) as dataset:
        dataset.CreateMaskBand(gdal.GMF_PER_DATASET)
        dataset.GetRasterBand(1).GetMaskBand().WriteArray(np.uint8(~GAP) * 255)
    return path


def alpha_band(folder):
    return write_raster(folder / "alpha.tif", np.uint8([VALUES, ~GAP * 255]), options=["ALPHA=YES"])


def band_scale(folder):
    path = write_raster(folder / "scaled.tif", np.int16(np.where(GAP, 99, (VALUES - 5) * -10)), nodata=99)
    with gdal.Open(path, gdal.GA_Update) as dataset:
        dataset.GetRasterBand(1).SetScale(-0.1), dataset.GetRasterBand(1).SetOffset(5)
    return path


def turned(turn, transform):
    return lambda folder: write_raster(folder / "t.tif", turn(np.where(GAP, np.nan, VALUES)), transform=transform)


def layer_with(fill, change, **settings):
    def write(folder):
        from qgis.core import QgsRasterLayer

        layer = QgsRasterLayer(plain(folder, fill, **settings), "layer")
        change(layer)
        return layer

    return write


def own_crs(layer):
    layer.setCrs(type(layer.crs())(UTM))


def own_nodata(value):
    def change(layer):
        from qgis.core import QgsRasterRange

        layer.dataProvider().setUseSourceNoDataValue(1, False)
        layer.dataProvider().setUserNoDataValue(1, [QgsRasterRange(value, value)])

    return change


FORMS = {
    "IMG": translated("r.img"),
    "VRT": translated("r.vrt"),
    "ASCII grid": translated("r.asc"),
    "NetCDF": translated("r.nc", format="netCDF"),
    "NetCDF subdataset": netcdf_subdataset,
    "GeoPackage subdataset": geopackage_subdataset,
    "mask band": mask_band,
    "alpha band": alpha_band,
    "NaN": lambda folder: plain(folder, np.nan, nodata=None),
    "nodata that lost digits": lambda folder: plain(folder, np.finfo(np.float32).min, nodata=-3.40282e38),
    "band scale": band_scale,
    "south-up": turned(np.flipud, (LEFT, 30, 0, TOP - 120, 0, 30)),
    "east to west": turned(np.fliplr, (LEFT + 150, -30, 0, TOP, 0, -30)),
    "rotated": turned(np.transpose, (LEFT, 0, 30, TOP, -30, 0)),
    "layer's CRS": layer_with(-9999, own_crs, crs="EPSG:32633"),
    "layer's nodata": layer_with(-99.9, own_nodata(-99.9), nodata=20),
}


@pytest.mark.parametrize("with_grid", [False, True])
@pytest.mark.parametrize("form", FORMS)
def test_form_gives_the_plain_result(run, tmp_path, form, with_grid):
    folder = tmp_path / "精河 县"
    folder.mkdir()
    grid = write_raster(folder / "grid.tif", np.ones(VALUES.shape, np.uint8)) if with_grid else None
    results = run("normalize", INPUT=FORMS[form](folder), GRID=grid, OUTPUT=folder / "结果 1.tif")
    np.testing.assert_allclose(read_raster(results["OUTPUT"]), EXPECTED, atol=1e-6)
    assert (results["MIN_VALUE"], results["MAX_VALUE"]) == pytest.approx((1, 20))
    with gdal.Open(results["OUTPUT"]) as dataset:
        assert dataset.GetGeoTransform() == pytest.approx((LEFT, 30, 0, TOP, 0, -30))
        assert dataset.GetSpatialRef().GetUTMZone() == 44
        assert dataset.GetRasterBand(1).GetDescription() not in ("", "Layer_1", "Height")


def test_obliquely_rotated_plane_keeps_its_slope(run, tmp_path):
    rows, columns = np.indices((40, 50))
    dem = write_raster(tmp_path / "dem.tif", 18.0 * rows + 24 * columns + 1, transform=(LEFT, 24, 18, TOP, 18, -24))
    slope = read_raster(run("slope", INPUT=dem, OUTPUT=tmp_path / "slope.tif")["OUTPUT"])
    assert np.count_nonzero(~np.isnan(slope)) == pytest.approx(2000, rel=0.02)
    np.testing.assert_allclose(slope[~np.isnan(slope)], 45, atol=0.01)


@pytest.mark.parametrize("extension", ["img", "asc", "nc", "gpkg"])
def test_output_formats_keep_values_and_gaps(run, tmp_path, extension):
    results = run("normalize", INPUT=plain(tmp_path), OUTPUT=tmp_path / f"结果 1.{extension}")
    np.testing.assert_allclose(read_raster(results["OUTPUT"]), EXPECTED, atol=1e-6)


def test_container_of_several_rasters_is_refused(refused, tmp_path):
    netcdf_subdataset(tmp_path)
    assert "two" in refused("normalize", INPUT=tmp_path / "two.nc", OUTPUT=tmp_path / "n.tif")


def test_subdataset_cannot_be_overwritten(refused, tmp_path):
    for source, name in ((geopackage_subdataset(tmp_path), "two.gpkg"), (netcdf_subdataset(tmp_path), "two.nc")):
        assert "also an input" in refused("normalize", INPUT=source, OUTPUT=tmp_path / name)


def test_layer_that_gdal_cannot_open_is_refused(refused, tmp_path):
    from qgis.core import QgsRasterLayer

    tiles = QgsRasterLayer(f"type=xyz&url={tmp_path.as_uri()}/{{z}}/{{x}}/{{y}}.png", "tiles", "wms")
    assert "Export it as a GeoTIFF" in refused("normalize", INPUT=tiles, OUTPUT=tmp_path / "n.tif")
