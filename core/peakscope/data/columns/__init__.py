"""The type and the role of each column."""
