"""The table as it was read, its cells, and the user's edits to it."""
