"""The libraries that fitting needs and stock QGIS lacks."""

from __future__ import annotations

import importlib
from types import ModuleType

from .errors import InputError
from .language import tr


def require(module: str) -> ModuleType:
    """Import a module of scikit-learn or pgmpy, or tell the user how to get it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            tr(
                "This tool needs the library {library}, which could not be loaded ({error}). Run the tool "
                "“Install libraries” (ecogauge:installlibraries) once, then try again.",
                library=module.partition(".")[0].replace("sklearn", "scikit-learn"),
                error=error,
            )
        ) from error
