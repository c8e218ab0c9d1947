"""Density peaks (Rodriguez & Laio, Science 344:1492, 2014)."""
