"""Solvers for sparse symmetric matrices: factorising, eigenvectors and linear systems."""
