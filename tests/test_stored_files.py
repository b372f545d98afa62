"""Model files of released formats must go on giving their results. They are made from synthetic data.

Never rewrite a file in ``stored``. A new format version adds files of its own.
"""

import json
from pathlib import Path

import numpy as np
import pytest

from jobs import Jobs
from support import read_csv, read_raster

STORED = Path(__file__).with_name("stored")
APPLIED_BY = {
    "erosion": ("predicterosiontable", "predicted"),
    "network": ("assessnetwork", "p1"),
    "health": ("assesshealth", "p1"),
}


def results(run, model, folder):
    kind, jobs = model.stem.partition("-")[0], Jobs(folder, (40, 40), 8)
    if kind == "annca":
        start = {"INITIAL": jobs.study["LATER"], "FACTORS": jobs.study["FACTORS"], "START_YEAR": 2010, "END_YEAR": 2020}
        result = run("simulate", **start, MODEL=model, OUTPUT=folder / "out.tif", PROBABILITY=folder / "p.tif")
        return read_raster(result["PROBABILITY"])[1, ::10, ::5].ravel().tolist()
    tool, column = APPLIED_BY[kind]
    return [
        float(row[column])
        for row in read_csv(run(tool, MODEL=model, INPUT=jobs.table, OUTPUT=folder / "out.csv")["OUTPUT"])
    ]


@pytest.mark.parametrize(("name", "expected"), json.loads((STORED / "results.json").read_bytes()).items())
def test_a_stored_model_gives_the_results_of_its_release(run, tmp_path, name, expected):
    np.testing.assert_allclose(results(run, STORED / name, tmp_path), expected, rtol=1e-3, atol=1e-5)
