"""Gestures in from the browser, pictures and controls out to it."""
