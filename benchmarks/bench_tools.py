"""Every tool, small and large, through both interfaces, beside the time to read its inputs and write its outputs.

The tools that have a peer are also timed beside it in the other benchmarks.
"""

from functools import partial
from pathlib import Path

import pandas as pd
from osgeo import gdal, gdal_array

from harness import SHAPE, qgis_setup, seconds, show, tool_seconds
from jobs import TOOLS, Jobs, destinations

SIZES = {
    "small: 400 × 300 cells, 1,000 rows": ((400, 300), 1000),
    "usual: 2685 × 2111 cells, 100,000 rows": (SHAPE, 100_000),
}


def read(path):
    if path.suffix == ".tif":
        with gdal.Open(str(path)) as dataset:
            return dataset.ReadAsArray()
    return pd.read_csv(path) if path.suffix == ".csv" else path.read_bytes()


def input_and_output_seconds(inputs, output):
    """Reading each input with GDAL or pandas, and writing the finished output again."""
    values = [item for value in inputs.values() for item in (value if isinstance(value, list) else [value])]
    sources, copy = [Path(value) for value in values if Path(str(value)).is_file()], output.with_stem("copy")
    result = read(output)

    def work():
        for source in sources:
            read(source)
        if output.suffix == ".tif":
            gdal.GetDriverByName("GTiff").CreateCopy(str(copy), gdal_array.OpenArray(result)).Close()
        elif output.suffix == ".csv":
            result.to_csv(copy, index=False)
        else:
            copy.write_bytes(result)

    return seconds(work, 2)


def row(tool, jobs, folder):
    inputs, targets = jobs.inputs(tool), destinations(tool, folder)
    first = dict([next(iter(targets.items()))])
    variants = [first, first | {"REPORT": targets["REPORT"]}] if "REPORT" in targets else [first]
    running = [tool_seconds(tool, 2, **inputs, **outputs) for outputs in variants]
    started = [seconds(partial(qgis_setup.run_command_line, tool, **inputs, **outputs), 1) for outputs in variants]
    floor = input_and_output_seconds(inputs, *first.values())
    return [tool, *[*running, ""][:2], *[*started, ""][:2], floor]


def main(folder):
    qgis_setup.command_line_environment()
    header = ["Tool", "processing.run", "with report", "qgis_process", "with report", "Reading and writing"]
    for title, (shape, rows) in SIZES.items():
        jobs = Jobs(folder / str(rows), shape, rows)
        show(f"Seconds, {title}", header, [row(tool, jobs, folder) for tool in TOOLS])
