"""Grids, rasters, tables and model files."""
