"""Feedback spectral clustering: the number of clusters comes from a goal."""
