"""Sparse Cholesky factorisation: the order of the rows, the shape of the factor, and its values."""
