"""The figures of the studies, for the Studies tab and the report."""
