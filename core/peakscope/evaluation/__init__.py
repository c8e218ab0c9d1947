"""Scores, sweeps, suggestions and experiments."""
