"""Tables that are written as text: from bytes to cells, and which of those are data."""
