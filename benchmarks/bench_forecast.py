"""The forecast's skill on real maps, and its speed and memory beside MOLUSCE.

Set MOLUSCE to the folder of that plugin (src/molusce in its repository) to time it too.
"""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np

from harness import SHAPE, qgis_setup, show, tool_megabytes, tool_seconds
from landscapes import REAL_YEARS, landscape, neighbours_only_merit, real_study


def skill(folder):
    rows = []
    for region in REAL_YEARS:
        study = real_study(qgis_setup.SHARED_DATA, region) | {"OUTPUT": folder / "forecast.tif"}
        ranked, threshold = (
            np.mean([qgis_setup.run_tool("forecast", **study, RULE=rule, SEED=seed)["FOM"] for seed in range(3)])
            for rule in ("ranked", "threshold")
        )
        rows.append([region, ranked, threshold, neighbours_only_merit(study)])
    show(
        "Figure of merit on the third date, mean of 3 seeds", ["Maps", "ranked", "threshold", "neighbours alone"], rows
    )


def molusce(study, folder):
    """Seconds and peak megabytes, or None."""
    if "MOLUSCE" not in os.environ:
        return None
    files = [folder / "molusce.tif", study["EARLIER"], study["LATER"], *study["FACTORS"]]
    command = [sys.executable, Path(__file__).with_name("molusce_peer.py"), os.environ["MOLUSCE"], *files]
    return [float(word) for word in subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.split()[-2:]]


def speed(folder):
    rows = []
    for shape in ((400, 300), SHAPE):
        study = landscape(shape, classes=4, factors=9, seed=1).write(folder) | {"OUTPUT": folder / "forecast.tif"}
        del study["OBSERVED"]
        seconds, peer = tool_seconds("forecast", **study), molusce(study, folder)
        with_report = tool_seconds("forecast", **study, REPORT=folder / "report.html")
        compared = [peer[0], peer[0] / seconds, round(peer[1])] if peer else ["not installed", "", ""]
        rows.append([f"{shape[0]} × {shape[1]}", seconds, with_report, *tool_megabytes("forecast", **study), *compared])
    header = ["Cells", "s", "s with report", "MB above idle", "MB in all", "MOLUSCE s", "Ratio", "MOLUSCE MB"]
    show("forecast: 4 classes, 9 factors, synthetic", header, rows)


def main(folder):
    if qgis_setup.SHARED_DATA.is_dir():
        skill(folder)
    speed(folder)
