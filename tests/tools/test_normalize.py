import numpy as np
import pytest
from osgeo import gdal

from support import read_raster, write_raster

nan = np.nan


@pytest.fixture
def rain(tmp_path):
    return write_raster(tmp_path / "a.tif", np.int16([[10, 20, -1, 50, 90]]), nodata=-1, descriptions=["rain"])


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ({}, [0, 0.125, nan, 0.5, 1]),
        ({"INVERT": True}, [1, 0.875, nan, 0.5, 0]),
        ({"MIN": 0}, [1 / 9, 2 / 9, nan, 5 / 9, 1]),
        ({"MIN": 20, "MAX": 60}, [0, 0, nan, 0.75, 1]),
    ],
)
def test_ends(run, tmp_path, rain, parameters, expected):
    results = run("normalize", INPUT=rain, OUTPUT=tmp_path / "n.tif", **parameters)
    np.testing.assert_allclose(read_raster(results["OUTPUT"]), [expected], rtol=1e-6)


def test_ends_come_from_the_study_area(run, tmp_path, rain):
    grid = write_raster(tmp_path / "grid.tif", np.uint8([[1, 1, 1, 1, 0]]), nodata=0)
    results = run("normalize", INPUT=rain, GRID=grid, OUTPUT=tmp_path / "n.tif")
    np.testing.assert_array_equal(read_raster(results["OUTPUT"]), [[0, 0.25, nan, 1, nan]])
    assert (results["MIN_VALUE"], results["MAX_VALUE"]) == (10, 50)


@pytest.mark.parametrize(("name", "expected"), [(None, "rain"), ("降水", "降水")])
def test_band_description_is_passed_on(run, tmp_path, rain, name, expected):
    with gdal.Open(run("normalize", INPUT=rain, NAME=name, OUTPUT=tmp_path / "n.tif")["OUTPUT"]) as dataset:
        assert dataset.GetRasterBand(1).GetDescription() == expected


@pytest.mark.parametrize(("values", "expected"), [([7, 7, nan], [0, 0, nan]), ([1e9, 1e9 + 1, 1e9 + 4], [0, 0.25, 1])])
def test_constant_and_nearly_constant_rasters(run, tmp_path, values, expected):
    results = run("normalize", INPUT=write_raster(tmp_path / "a.tif", [values]), OUTPUT=tmp_path / "n.tif")
    np.testing.assert_array_equal(read_raster(results["OUTPUT"]), [expected])


def test_reversed_ends_are_refused(refused, tmp_path, rain):
    assert "95 is not below the maximum 90" in refused("normalize", INPUT=rain, MIN=95, OUTPUT=tmp_path / "n.tif")


def test_resampling_gives_a_constant_raster_no_range(run, tmp_path):
    constant = write_raster(tmp_path / "c.tif", np.full((50, 50), 0.6))
    grid = write_raster(tmp_path / "g.tif", np.ones((40, 50)), cell=17, origin=(500_011, 4_899_980))
    assert not read_raster(run("normalize", INPUT=constant, GRID=grid, OUTPUT=tmp_path / "o.tif")["OUTPUT"]).any()
