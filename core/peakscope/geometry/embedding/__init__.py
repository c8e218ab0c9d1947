"""Few coordinates for each row, to draw or to cluster."""
