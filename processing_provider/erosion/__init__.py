"""The toolbox group “Soil erosion (RBF)”: a module for each tool."""

from ...algorithms.language import tr

TITLE = tr("Soil erosion (RBF)")
