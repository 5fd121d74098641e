"""Choosing what the user left open: candidates, the number of clusters, outliers."""
