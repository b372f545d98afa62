"""Write the zip that QGIS installs: python scripts/package.py FOLDER. Needs Python 3.11, and no QGIS."""

import sys
import zipfile
from configparser import ConfigParser
from pathlib import Path

import tomllib

ROOT = Path(__file__).resolve().parent.parent


def shipped_files():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    patterns = settings["tool"]["setuptools"]["package-data"]["ecogauge"]
    return sorted({path.relative_to(ROOT) for pattern in patterns for path in ROOT.glob(pattern)})


def write_zip(folder):
    metadata = ConfigParser(interpolation=None)
    metadata.read(ROOT / "metadata.txt", encoding="utf-8")
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"ecogauge-{metadata['general']['version']}.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in shipped_files():
            archive.write(ROOT / file, "ecogauge" / file)
    return path


if __name__ == "__main__":
    print(write_zip(Path(sys.argv[1])))
