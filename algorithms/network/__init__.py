"""Discrete Bayesian networks: building, inference, sensitivity and other programs' files."""
