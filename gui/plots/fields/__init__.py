"""The plots of particular fields of work."""
