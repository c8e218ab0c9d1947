"""Semi-supervised multi-instance learning with density peaks."""
