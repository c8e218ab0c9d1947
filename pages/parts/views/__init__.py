"""The tabs of a method page."""
