"""The toolbox group “Desertification (ANN-CA)”: a module for each tool."""

from ...algorithms.language import tr

TITLE = tr("Desertification (ANN-CA)")
