"""Jobs of particular fields of work. Each shows itself only for a table of its kind."""
