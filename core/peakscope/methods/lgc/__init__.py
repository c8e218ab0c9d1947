"""Learning with local and global consistency."""
