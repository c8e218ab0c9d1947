"""What clusters and rows are, in the user's own terms."""
