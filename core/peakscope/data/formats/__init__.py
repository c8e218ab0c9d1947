"""From a file's bytes, or a frame, to its variables, and to the one that is the data."""
