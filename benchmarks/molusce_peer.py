"""MOLUSCE's forecast with its dialog's defaults, driven without the dialog.

python molusce_peer.py PLUGIN_FOLDER OUTPUT EARLIER LATER FACTOR...   prints seconds and peak megabytes
"""

import resource
import sys
import time
from pathlib import Path


def forecast(output, earlier_path, later_path, *factor_paths):
    from molusce.algorithms.dataprovider import Raster
    from molusce.algorithms.models.area_analysis.manager import AreaAnalyst
    from molusce.algorithms.models.crosstabs.manager import CrossTableManager
    from molusce.algorithms.models.mlp.manager import MlpManager
    from molusce.algorithms.models.simulator.sim import Simulator

    start = time.perf_counter()
    earlier, later = Raster(earlier_path, {1: [255]}), Raster(later_path, {1: [255]})
    factors = [Raster(path) for path in factor_paths]
    table = CrossTableManager(earlier, later)
    table.computeCrosstable()
    changes = AreaAnalyst(earlier, later).getChangeMap()
    model = MlpManager(ns=1)
    model.createMlp(earlier, factors, changes, [10])
    model.setTrainingData(earlier, factors, changes, mode="Random", samples=1000)
    model.train(1000, valPercent=20, lrate=0.1, momentum=0.05)
    simulator = Simulator(later, factors, model, table)
    simulator.setIterationCount(1)
    simulator.simN()
    simulator.getState().save(output, nodata=255)
    return time.perf_counter() - start


if __name__ == "__main__":
    sys.path.insert(0, str(Path(sys.argv[1]).parent))
    print(forecast(*sys.argv[2:]), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)
