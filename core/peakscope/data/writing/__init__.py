"""Tables to the bytes of each format, and bytes to disk."""
