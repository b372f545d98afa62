"""The science and its input and output. Nothing here imports QGIS."""
