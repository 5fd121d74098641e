"""Plots of the table itself, which need no result."""
