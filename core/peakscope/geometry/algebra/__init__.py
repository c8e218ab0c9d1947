"""Linear algebra on graphs: factorising, eigenvectors, spreading scores, and k-means."""
