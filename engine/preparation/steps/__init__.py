"""A file for each step. `pipeline.STEPS` puts them in order."""
