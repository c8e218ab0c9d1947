"""Kernel sums over all pairs of points."""
