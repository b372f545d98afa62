"""Assessment of monitoring tables by an indicator scheme: weights, grades, indices and river health."""
