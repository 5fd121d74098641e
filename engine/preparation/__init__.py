"""From a table to the numbers that are clustered, as a list of fitted steps."""
