"""The `peakscope` command."""
