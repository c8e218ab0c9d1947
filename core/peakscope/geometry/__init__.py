"""Neighbours, kernel sums, graphs and bag distances: the numba kernels."""
