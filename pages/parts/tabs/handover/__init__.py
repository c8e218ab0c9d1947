"""What leaves the app: tables of labels, new rows in their clusters, and the Save tab."""
