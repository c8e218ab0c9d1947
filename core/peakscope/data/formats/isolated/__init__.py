"""The readers that run in a child process, and the way to that process."""
