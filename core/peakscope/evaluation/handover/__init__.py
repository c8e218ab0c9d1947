"""Results for others to use: new rows put into the clusters, and a report."""
