"""Rows that are courses over time, depth or wavelength, clustered by their shape."""
