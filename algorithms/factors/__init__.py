"""Vegetation coverage and the factor layers that forecasts take."""
