"""Ranking clusterings without labels."""
