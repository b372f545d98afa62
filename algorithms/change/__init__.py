"""Change between class maps: measuring, learning, simulating and validating it."""
