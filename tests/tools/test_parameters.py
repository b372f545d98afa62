"""What QGIS lets through unchecked from scripts and the command line."""

import numpy as np
import pytest

from support import box, read_raster, write_layer, write_raster


@pytest.fixture
def job(tmp_path):
    return {"INPUT": write_raster(tmp_path / "in.tif", np.float32([[0, 1, 2]])), "OUTPUT": tmp_path / "out.tif"}


def test_numbers_and_switches_typed_as_text(run, job):
    result = run("normalize", **job, MAX="2,5", INVERT="No")
    np.testing.assert_allclose(read_raster(result["OUTPUT"]), [[0, 0.4, 0.8]], rtol=1e-6)


@pytest.mark.parametrize(("name", "value"), [("MAX", "two"), ("MAX", 1e300), ("MAX", np.nan), ("INVERT", "maybe")])
def test_unreadable_values_do_not_become_the_default(refused, job, name, value):
    assert name in refused("normalize", **job, **{name: value})


def test_a_misspelt_parameter_is_pointed_out(run, job):
    assert "no parameters “INVERSE”" in run("normalize", **job, INVERSE=True).log


def test_rasters_that_are_no_maps_of_numbers(refused, job, tmp_path):
    write_raster(job["INPUT"], np.ones((2, 2), np.complex64))
    assert "complex numbers" in refused("normalize", **job)
    write_raster(job["INPUT"], np.ones((2, 2)), transform=(5, 0, 0, 5, 0, 0))
    assert "have no size" in refused("normalize", **job)


def test_an_absurd_cell_size_is_refused_at_once(refused, job, tmp_path):
    area = write_layer(tmp_path / "area.gpkg", [(box(0, 0, 100, 100), {})])
    for size in (0.001, 1e-300):
        assert "more than the limit" in refused("studygrid", INPUT=area, CELL_SIZE=size, OUTPUT=job["OUTPUT"])
    assert "may be degrees" in refused("studygrid", INPUT=area, CELL_SIZE=30, CRS="EPSG:4326", OUTPUT=job["OUTPUT"])


def test_a_nodata_code_that_the_file_does_not_declare_is_missing(run, job):
    write_raster(job["INPUT"], np.int16([[0, -9999, 4, -32768]]))
    np.testing.assert_array_equal(read_raster(run("normalize", **job)["OUTPUT"]), [[0, np.nan, 1, np.nan]])


def test_an_empty_table_file_is_called_empty(refused, tmp_path):
    (tmp_path / "empty.csv").touch()
    assert "no rows" in refused("ahpweights", INPUT=tmp_path / "empty.csv", OUTPUT=tmp_path / "out.csv")
