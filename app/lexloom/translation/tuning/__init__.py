"""Optimization of the log-linear model's weights."""
