"""The toolbox group “Getting started”: a module for each tool."""

from ...algorithms.language import tr

TITLE = tr("Getting started")
