"""The similarity graph and its spectrum."""
