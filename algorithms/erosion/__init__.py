"""Soil loss from plot measurements, by radial basis function networks. Predictors are arrays (predictor, case)."""
