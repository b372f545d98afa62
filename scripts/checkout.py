"""Gives the scripts here the headless QGIS of the tests."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "tests"))

from qgis_setup import run_tool, start_qgis  # noqa: E402

__all__ = ["ROOT", "algorithms", "run_tool"]


def algorithms():
    """Every tool and study by its id, in the order of the toolbox's groups."""
    registry = start_qgis().processingRegistry()
    from ecogauge.processing_provider.provider import study_classes, tool_classes

    names = [kind().name() for kind in (*tool_classes(), *study_classes())]
    return {name: registry.algorithmById(f"ecogauge:{name}") for name in names}
