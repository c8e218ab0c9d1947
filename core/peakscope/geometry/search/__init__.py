"""Nearest neighbours, through a kd-tree or through tiles of distances."""
