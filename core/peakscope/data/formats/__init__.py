"""A module a file format. Each turns bytes into named variables and decides nothing else."""
