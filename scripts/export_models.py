"""Save each study in models/, for QGIS's model designer."""

import sys

from checkout import ROOT, algorithms

if __name__ == "__main__":
    for name, study in algorithms().items():
        if study.groupId() == "studies":
            path = ROOT / "models" / f"{name}.model3"
            if not study.toFile(str(path)):
                sys.exit(f"{path} cannot be written.")
            print(path)
