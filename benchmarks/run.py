"""Run every ``bench_<name>.py`` here, or those named on the command line. Each has ``main(folder)``."""

import importlib
import sys
import tempfile
from pathlib import Path

from harness import qgis_setup

if __name__ == "__main__":
    qgis_setup.start_qgis()
    every = [path.stem.removeprefix("bench_") for path in sorted(Path(__file__).parent.glob("bench_*.py"))]
    for name in sys.argv[1:] or every:
        with tempfile.TemporaryDirectory(prefix="ecogauge-bench-") as folder:
            importlib.import_module(f"bench_{name}").main(Path(folder))
