"""The toolbox group “Assessment”: a module for each tool."""

from ...algorithms.language import tr

TITLE = tr("Assessment")
