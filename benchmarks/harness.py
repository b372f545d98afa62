"""What the benchmarks share: a running QGIS, timing, memory, synthetic inputs and the table of results."""

import json
import subprocess
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

import qgis_setup
from landscapes import smooth_field as smooth_field

SHAPE = (2685, 2111)
"""The county of the desertification study, in 60 m cells."""


def seconds(work, repeats=3):
    """The shortest of a few runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def tool_seconds(tool, repeats=3, **parameters):
    """File to file through ``processing.run`` in a running QGIS."""
    return seconds(lambda: qgis_setup.run_tool(tool, **parameters), repeats)


def tool_megabytes(tool, **parameters):
    """Peak memory of one run in a new QGIS on Linux: above idle, and in all."""
    request = json.dumps([tool, parameters], default=str)
    done = subprocess.run([sys.executable, __file__, request], capture_output=True, text=True, check=True)
    return tuple(json.loads(done.stdout.splitlines()[-1]))


def show(title, header, rows):
    """Print a Markdown table."""
    print(f"\n### {title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row) + " |")
    sys.stdout.flush()


def _megabytes(key):
    line = next(line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith(key))
    return int(line.split()[1]) // 1024


if __name__ == "__main__":
    qgis_setup.start_qgis()
    idle = _megabytes("VmRSS")
    name, inputs = json.loads(sys.argv[1])
    qgis_setup.run_tool(name, **inputs)
    print(json.dumps([_megabytes("VmHWM") - idle, _megabytes("VmHWM")]))
