"""EcoGauge: QGIS Processing tools that assess and forecast the state of land and water."""


def classFactory(iface: object) -> object:
    """Create the plugin. Importing here keeps the package usable without QGIS."""
    from .plugin import EcoGaugePlugin

    return EcoGaugePlugin(iface)
