"""The steps of the preparation. `pipeline.STEPS` puts them in order."""
