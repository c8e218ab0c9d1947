"""The lessons: what they say and ask, how one is opened, and its banner."""
