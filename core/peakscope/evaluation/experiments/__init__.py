"""Data sets × methods × parameter grids × seeds, ending in a table for a paper."""
